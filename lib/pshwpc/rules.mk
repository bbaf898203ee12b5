# libpshwpc, with its headers, its pkg-config file and PerfSuite's other names for it.

PSHWPC_SONAME = libpshwpc.so.1
PSHWPC = $(BUILD)/lib/$(PSHWPC_SONAME).0.0
PSHWPC_LINKS = $(addprefix $(BUILD)/lib/,$(PSHWPC_SONAME) libpshwpc.so libpshwpc_r.so \
	libperfsuite.so libperfsuite_r.so)
PSHWPC_HEADERS = $(patsubst %,$(BUILD)/include/%.h,pshwpc perfsuite fperfsuite)
PRODUCTS += $(PSHWPC) $(PSHWPC_LINKS) $(PSHWPC_HEADERS) $(BUILD)/lib/pkgconfig/pshwpc.pc

# It is never unloaded, since threads call into it when they end.
$(PSHWPC): $(call guest_objects,lib/pshwpc) lib/pshwpc/exports.map
	$(call SHOW,LD)
	$(Q)$(LINK_GUEST) -Wl,-soname,$(PSHWPC_SONAME),-z,nodelete -ldl

$(PSHWPC_LINKS): $(PSHWPC)
	$(Q)ln -sf $(<F) $@

$(PSHWPC_HEADERS): $(BUILD)/%: %
	$(Q)install -D -m 644 $< $@

$(BUILD)/lib/pkgconfig/pshwpc.pc: lib/pshwpc/pshwpc.pc.in include/psprof/version.h
	$(call SHOW,GEN)
	$(Q)sed 's/@VERSION@/$(VERSION)/' $< >$@
