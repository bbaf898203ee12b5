# The tests and the static checks.

# tests/unit/PART/NAME.c and tests/fuzz/PART/NAME.c link with that part: lib or a command.
UNIT_TESTS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*/*.c))
FUZZ_TARGETS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/*/*.c))
# Without libFuzzer, a fuzz target replays the files that it is given.
FUZZ_MAIN = $(if $(findstring fuzzer,$(SANITIZE)),,$(BUILD)/obj/tests/fuzz/replay.o)

define TEST_PART
$(BUILD)/tests/unit/$(1)/%: $(BUILD)/obj/tests/unit/$(1)/%.o $(BUILD)/obj/$(1).a $(BUILD)/obj/lib.a
	$$(call SHOW,LD)
	$(Q)$$(LINK) $$(LIBS_$(1)) -lcmocka
$(BUILD)/tests/fuzz/$(1)/%: $(BUILD)/obj/tests/fuzz/$(1)/%.o $(FUZZ_MAIN) $(BUILD)/obj/$(1).a \
		$(BUILD)/obj/lib.a
	$$(call SHOW,LD)
	$(Q)$$(LINK) $$(LIBS_$(1)) $(if $(FUZZ_MAIN),,-fsanitize=fuzzer)
endef
$(foreach part,lib $(COMMANDS),$(eval $(call TEST_PART,$(part))))

# The system's Python has the packaged modules, and may not be the first on PATH.
python_with = $(firstword $(foreach python,/usr/bin/python3 python3, \
	$(shell $(python) -c 'import $(1)' 2>/dev/null && echo $(python))) python3)
PYTHON ?= $(call python_with,pytest)
# One worker more than there are cores fills the time in which tests sleep or wait.
PYTEST_JOBS = $(shell $(PYTHON) -c 'import xdist' 2>/dev/null && \
	echo --numprocesses=$$(($(JOBS) + 1)))

CAN_MEASURE = $(BUILD)/tests/can_measure
$(CAN_MEASURE): $(BUILD)/guest/tests/probe/can_measure.o
	$(call SHOW,LD)
	$(Q)$(CC) $(ALL_LDFLAGS) -o $@ $< $(PAPI_LIBS) -ldl

.PHONY: check test-programs fuzz fuzz-targets lint lint-text format
test-programs: all $(UNIT_TESTS) $(FUZZ_TARGETS) $(CAN_MEASURE)

# TESTS='tests/cli/test_psinv.py -k json' runs a part.
check: test-programs
	PSPROF_BUILD=$(abspath $(BUILD)) PSPROF_SANITIZE=$(SANITIZE) \
		$(PYTHON) -B -m pytest -c tests/pytest.ini $(PYTEST_JOBS) $(or $(TESTS),tests/cli)
	@cause=$$($(CAN_MEASURE) papi user) || echo "Class PAPI did not run. $$cause"

include tests/lanes/rules.mk

fuzz-targets: $(FUZZ_TARGETS)
fuzz:
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang SANITIZE=fuzzer-no-link,address,undefined fuzz-targets

project_files = $(sort $(shell find . -path ./.git -prune -o -path ./build -prune -o \
	-path ./tests/data -prune -o -type f \( $(1) \) -printf '%P\n'))
C_FILES = $(call project_files,-name '*.[ch]' -o -name '*.cc')
JS_FILES = $(call project_files,-name '*.js')
# The analyser's default depth would take a third of CI's time.
TIDY_FLAGS = -Xclang -analyzer-config -Xclang max-nodes=12000 \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags mpi-c))

$(BUILD)/lint/%.tidy: %.c .clang-tidy $(filter %.h,$(C_FILES))
	$(call SHOW,TIDY)
	$(Q)clang-tidy --quiet $< -- -std=gnu11 $(ALL_CPPFLAGS) $(TIDY_FLAGS) >$@ 2>&1 || { cat $@; false; }

lint-text:
	$(Q)clang-format --dry-run -Werror $(C_FILES)
	$(call python_with,flake8) -m flake8
	$(call python_with,mypy) -m mypy --strict --cache-dir=$(BUILD)/lint/mypy bench
	shellcheck $(call project_files,-name '*.sh' -o -name '*.bash') .ci/run
	NODE_PATH=/usr/share/nodejs eslint -f unix $(JS_FILES)
	tsc -p psprocess/format/html

lint: lint-text $(patsubst %.c,$(BUILD)/lint/%.tidy,$(filter %.c,$(C_FILES)))

format:
	$(Q)clang-format -i $(C_FILES)
