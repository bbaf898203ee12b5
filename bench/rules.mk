# The benchmarks. BENCH='startup merging --rounds 3' runs a part.

$(BUILD)/bench/%: bench/%.c $(BUILD)/config.mk
	$(call SHOW,CC)
	$(Q)$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $< $(BENCH_LIBS_$*)
BENCH_LIBS_spin_papi = $(PAPI_LIBS)
BENCH_LIBS_sax = $(XML_LIBS)
$(BUILD)/bench/spin $(BUILD)/bench/spin_papi: bench/spin.h

.PHONY: bench
bench: all $(patsubst %.c,$(BUILD)/%,$(wildcard bench/*.c))
	PATH=$(abspath $(BUILD))/bin:$(abspath $(BUILD))/bench:$$PATH $(PYTHON) -B bench/run.py $(BENCH)
