# The agent that psrun preloads, and the module in which it keeps PAPI.

AGENT = $(BUILD)/lib/psprof/agent.so
AGENT_HEAP = $(BUILD)/lib/psprof/agent-heap.so
AGENT_PAPI = $(BUILD)/lib/psprof/agent-papi.so
PRODUCTS += $(AGENT) $(AGENT_HEAP) $(AGENT_PAPI)

guest_objects = $(patsubst %.c,$(BUILD)/guest/%.o,$(sort $(wildcard $(1)/*.c)))
# Binding at load time keeps the dynamic linker out of signal handlers.
LINK_GUEST = $(CC) $(GUEST_CFLAGS) -shared -Wl,-z,now,-z,defs,--version-script=$(filter %.map,$^) \
	$(ALL_LDFLAGS) -o $@ $(filter %.o,$^)

# Only with --heap does a program's malloc go through the agent, so that takes a second build of it.
$(AGENT): psrun/agent/exports.map
$(AGENT_HEAP): $(call guest_objects,psrun/agent/heap) psrun/agent/heap/exports.map
$(AGENT) $(AGENT_HEAP): $(call guest_objects,psrun/agent)
	$(call SHOW,LD)
	$(Q)$(LINK_GUEST) -ldl -Wl,--no-as-needed -lrt

# Before glibc 2.34, -pthread would bring a second libpthread into programs. DT_RPATH outranks
# LD_LIBRARY_PATH, so every process gets the PAPI that psrun has tried, whatever a script loads.
# papi/encodings.c explains the soname.
$(AGENT_PAPI): $(call guest_objects,psrun/agent/papi) $(BUILD)/guest/lib/event/papi_start.o \
		psrun/agent/papi/exports.map
	$(call SHOW,LD)
	$(Q)$(filter-out -pthread,$(LINK_GUEST)) -Wl,--disable-new-dtags,-rpath,$(PAPI_FOLDER) \
		-Wl,-soname,libpfm.so.4 $(filter-out -lpfm,$(PAPI_LIBS))

$(BUILD)/obj/psrun.a: $(call objects,psrun/agent/preload_check.c)
