# Builds psprof into build/, which has the layout of an installed tree. See README.

BUILD = build
CFLAGS ?= -O2 -g
VERSION := $(shell sed -n 's/.*PSPROF_VERSION "\(.*\)"/\1/p' include/psprof/version.h)
JOBS := $(shell nproc)
export CC CPPFLAGS LDFLAGS PKG_CONFIG_PATH PAPI_DIR

ifneq ($(filter setup,$(MAKECMDGOALS)),)
# The libraries can be looked for only once they are installed, so the other goals get a new make.
LATER_GOALS = $(filter-out setup,$(MAKECMDGOALS))
.PHONY: $(MAKECMDGOALS)
.NOTPARALLEL:
setup:
	@sh mk/setup.sh $(or $(LATER_GOALS),check)
$(LATER_GOALS): setup
	@$(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS)) $@
else

# WERROR=1 turns warnings into errors. SANITIZE=address,undefined instruments the commands;
# code that runs inside users' programs is built with GUEST_CFLAGS instead.
WARNINGS = -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wno-missing-field-initializers $(if $(WERROR),-Werror)
SANITIZE_FLAGS = $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all \
	-fno-omit-frame-pointer)
# bfd.h refuses to be included unless PACKAGE is defined.
ALL_CPPFLAGS = -D_GNU_SOURCE -DPACKAGE=psprof -I. -Iinclude $(CONFIG_CPPFLAGS) $(CPPFLAGS)
ALL_CFLAGS = -std=gnu11 -pthread $(WARNINGS) $(SANITIZE_FLAGS) $(CFLAGS)
GUEST_CFLAGS = -std=gnu11 -pthread -fPIC -fvisibility=hidden $(WARNINGS) $(CFLAGS)
ALL_LDFLAGS = -Wl,--as-needed $(CONFIG_LDFLAGS) $(LDFLAGS)
LINK = $(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $(filter %.o %.a,$^)
Q = $(if $(V),,@)
SHOW = @mkdir -p $(@D); $(if $(V),:,echo "  $(1) $@")

COMMANDS = psrun psprocess psinv
GUEST_FOLDERS = psrun/agent lib/pshwpc
sources = $(filter-out $(GUEST_FOLDERS:%=%/%),$(sort $(shell find $(1) -name '*.c')))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

SHARED_DATA = $(patsubst data/%,$(BUILD)/share/psprof/%,$(shell find data -type f)) \
	$(patsubst %,$(BUILD)/share/psprof/%,$(wildcard schemas/*.xsd))
# The rules.mk of each guest folder adds to this.
PRODUCTS = $(COMMANDS:%=$(BUILD)/bin/%) $(SHARED_DATA)

.PHONY: all demo clean distclean
.DELETE_ON_ERROR:
.SECONDARY:
all:

# All is rebuilt when a setting changes. Installing, which sudo may do without the user's
# environment, keeps the settings of the build unless it is given others.
SETTINGS = CC CPPFLAGS CFLAGS LDFLAGS PKG_CONFIG_PATH PAPI_DIR SANITIZE WERROR
define REMEMBER
ifneq ($(and $(filter install%,$(MAKECMDGOALS)),$(wildcard $(BUILD)/set/$(1))),)
ifneq ($(filter undefined default file,$(origin $(1))),)
$(1) := $$(file <$(BUILD)/set/$(1))
endif
endif
ifneq ($(wildcard $(BUILD)/set/$(1)) $$(file <$(BUILD)/set/$(1)),$(BUILD)/set/$(1) $$($(1)))
$$(shell mkdir -p $(BUILD)/set)
$$(file >$(BUILD)/set/$(1),$$($(1)))
endif
endef
ifneq ($(filter-out clean distclean dist uninstall,$(or $(MAKECMDGOALS),all)),)
$(foreach setting,$(SETTINGS),$(eval $(call REMEMBER,$(setting))))
include $(BUILD)/config.mk
endif

$(BUILD)/config.mk: mk/configure.sh $(SETTINGS:%=$(BUILD)/set/%)
	$(Q)sh mk/configure.sh >$@

$(BUILD)/obj/%.o: %.c $(BUILD)/config.mk
	$(call SHOW,CC)
	$(Q)$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/guest/%.o: %.c $(BUILD)/config.mk
	$(call SHOW,CC)
	$(Q)$(CC) $(ALL_CPPFLAGS) $(GUEST_CFLAGS) -MMD -MP -c -o $@ $<

$(call objects,$(shell grep -rl --include='*.c' '^EMBED' lib $(COMMANDS))): \
	$(wildcard schemas/*.xsd) data/activities.txt \
	$(shell find psprocess -name '*.js' -o -name '*.css' -o -name '*.html')

LIBS_lib = $(PAPI_LIBS) $(HWLOC_LIBS) $(XML_LIBS) -ldl -lm
LIBS_psrun = $(BFD_LIBS) $(DW_LIBS) $(IBERTY_LIBS) $(LIBS_lib)
LIBS_psprocess = $(BFD_LIBS) $(DW_LIBS) $(LIBS_lib)
LIBS_psinv = $(LIBS_lib)

# Each part but its main is an archive, so that tests can link it.
define PART
$(BUILD)/obj/$(1).a: $(call objects,$(filter-out $(1)/main.c,$(call sources,$(1))))
	$$(call SHOW,AR)
	$(Q)rm -f $$@ && $(AR) qcsTP $$@ $$^
endef
$(foreach part,lib $(COMMANDS),$(eval $(call PART,$(part))))

$(COMMANDS:%=$(BUILD)/bin/%): $(BUILD)/bin/%: $(BUILD)/obj/%/main.o $(BUILD)/obj/%.a $(BUILD)/obj/lib.a
	$(call SHOW,LD)
	$(Q)$(LINK) $(LIBS_$*)

$(BUILD)/share/psprof/schemas/%: schemas/%
	$(Q)install -D -m 644 $< $@
$(BUILD)/share/psprof/%: data/%
	$(Q)install -D -m 644 $< $@

include $(wildcard $(GUEST_FOLDERS:%=%/rules.mk) tests/rules.mk bench/rules.mk) mk/install.mk
-include $(shell find $(BUILD)/obj $(BUILD)/guest -name '*.d' 2>/dev/null)

all: $(PRODUCTS)

demo: all
	@mkdir -p $(BUILD)/demo
	$(CC) -O2 -g -o $(BUILD)/demo/heat docs/examples/heat.c -lm
	$(BUILD)/bin/psrun -g -o $(BUILD)/demo/heat.xml $(BUILD)/demo/heat
	$(BUILD)/bin/psprocess --overview $(BUILD)/demo/heat.xml

clean distclean:
	rm -rf $(BUILD)
endif
