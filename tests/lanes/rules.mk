# Lanes: the tests on other machines than this one. Each keeps its machine under $(LANES).

LANES = $(abspath $(BUILD))/lanes
LANE_PYTEST = $(PYTHON) -B -m pytest -c tests/pytest.ini
CONDA_CREATE = micromamba create --yes --override-channels --channel conda-forge --prefix
# A lane's make must not inherit the settings of this machine's build. -g1 is quicker to compile.
FRESH_MAKE = env -u MAKEFLAGS -u CC -u CPPFLAGS -u LDFLAGS -u PKG_CONFIG_PATH -u PAPI_DIR \
	make --no-print-directory -j$(JOBS) WERROR=$(WERROR) CFLAGS='-O2 -g1'

.PHONY: check-arm check-old check-slurm check-papi check-release check-browser check-speedscope \
	check-field lane-machines old-programs

# Makes ahead of time the machines that take long to download or to build on.
lane-machines:

# An emulated Arm machine, whose kernel drives an emulated PMU.
ARM_ROOT = $(LANES)/arm/root
ARM_LIB = $(ARM_ROOT)/usr/lib/aarch64-linux-gnu

$(ARM_ROOT)/.complete: tests/lanes/arm/equip.sh mk/fetch_debs.sh
	$(Q)rm -rf $(@D) && sh $< $(@D) && touch $@

check-arm: $(ARM_ROOT)/.complete
	$(Q)PKG_CONFIG_LIBDIR=$(ARM_LIB)/pkgconfig PKG_CONFIG_SYSROOT_DIR=$(ARM_ROOT) $(FRESH_MAKE) \
		BUILD=$(LANES)/arm/build CC='aarch64-linux-gnu-gcc --sysroot=$(ARM_ROOT)' \
		CPPFLAGS='-isystem $(ARM_ROOT)/usr/include/aarch64-linux-gnu' \
		LDFLAGS='-L$(ARM_LIB) -Wl,-rpath-link,$(ARM_LIB):$(ARM_ROOT)/lib/aarch64-linux-gnu'
	PSPROF_BUILD=$(LANES)/arm/build PSPROF_ARM_ROOT=$(ARM_ROOT) \
		$(LANE_PYTEST) $(or $(TESTS),tests/lanes/arm)

# A system with RHEL 8's C library and compiler, and the oldest libraries that psprof claims.
OLD_TESTS = $(addprefix tests/cli/test_,guest_unharmed.py guest_accounted.py guest_limits.py \
	input.py format_1.py stacks.py units.py guest_reach.py) \
	$(addprefix tests/cli/test_heap.py::test_,malloc_its_relatives_and_mappings_are_exact \
	each_form_of_new_counts_once_for_its_caller a_c_programs_plugin_keeps_its_own_operator_new \
	each_process_has_its_own_heap_through_fork_and_exec)

$(LANES)/old/root/.complete: tests/lanes/old/equip.sh mk/fetch_debs.sh
	$(Q)rm -rf $(@D) && CONDA_CREATE='$(CONDA_CREATE)' sh $< $(@D) && touch $@

ifeq ($(shell uname -m; command -v micromamba >/dev/null && echo found),x86_64 found)
OLD_MAKE = sh tests/lanes/old/enter.sh $(LANES)/old/root $(FRESH_MAKE) BUILD=$(LANES)/old/build \
	PYTHON=python3
lane-machines: old-programs
old-programs: $(LANES)/old/root/.complete
	$(Q)$(OLD_MAKE) test-programs
check-old: $(LANES)/old/root/.complete
	$(Q)$(OLD_MAKE) check TESTS='$(or $(TESTS),$(OLD_TESTS))'
else
check-old:
	@echo 'check-old is skipped: it needs micromamba, on x86-64.'
endif

# Slurm's daemons and MPICH's launcher, in namespaces that have only loopback.
check-slurm: test-programs
	PSPROF_BUILD=$(abspath $(BUILD)) unshare $(if $(filter 0,$(shell id -u)),,--map-root-user) \
		--net --uts --pid --fork --kill-child --mount-proc \
		$(LANE_PYTEST) $(or $(TESTS),tests/lanes/slurm)

# The promises to the last release, which is built from git's history. It gets today's version
# number, since reports state that.
RELEASE_COMMIT = dc0bddd
RELEASED = $(LANES)/release

$(RELEASED)/.complete:
	$(Q)rm -rf $(@D) && mkdir -p $(@D) && git archive $(RELEASE_COMMIT) | tar -x -C $(@D)
	$(Q)sed -i '/PSPROF_VERSION/s/".*"/"$(VERSION)"/' $(@D)/include/psprof/version.h
	$(Q)$(FRESH_MAKE) WERROR= CFLAGS=-O1 -C $(@D) >/dev/null && touch $@

ifeq ($(shell git cat-file -t $(RELEASE_COMMIT) 2>/dev/null),commit)
check-release: test-programs $(RELEASED)/.complete
	PSPROF_BUILD=$(abspath $(BUILD)) PSPROF_RELEASED=$(RELEASED)/build \
		$(LANE_PYTEST) $(PYTEST_JOBS) $(or $(TESTS),tests/lanes/release)
else
check-release:
	@echo "check-release is skipped: it needs git's history, with commit $(RELEASE_COMMIT)."
endif

# The HTML report's address, views and timeline, at more length than make check has time for.
check-browser: test-programs
	PSPROF_BUILD=$(abspath $(BUILD)) PSPROF_SANITIZE=$(SANITIZE) \
		$(LANE_PYTEST) $(PYTEST_JOBS) $(or $(TESTS),tests/lanes/browser)

# Real libraries and run-times, whose packages are too big for make check.
FIELD_TESTS = $(or $(TESTS),$(wildcard tests/lanes/field/test_*.py))

# The first Python that names its functions, and the newest. Without micromamba their tests skip.
PYTHONS = $(LANES)/pythons

$(PYTHONS)/.complete:
	$(Q)rm -rf $(@D) && $(CONDA_CREATE) $(@D)/3.12 python=3.12 >/dev/null && \
		$(CONDA_CREATE) $(@D)/newest python >/dev/null && touch $@

ifneq ($(shell command -v micromamba),)
lane-machines check-field: $(PYTHONS)/.complete
endif

check-field: test-programs
	$(if $(FIELD_TESTS),PSPROF_BUILD=$(abspath $(BUILD)) PSPROF_SANITIZE=$(SANITIZE) \
		PSPROF_PYTHONS=$(PYTHONS) \
		$(LANE_PYTEST) $(PYTEST_JOBS) $(FIELD_TESTS))

# A real importer of --format perf-script: speedscope's own build, from npm.
SPEEDSCOPE = $(LANES)/speedscope

$(SPEEDSCOPE)/.complete:
	$(Q)rm -rf $(@D) && mkdir -p $(@D) && cd $(@D) && \
		tar -xzf "$$(npm pack --silent speedscope@1.25.0)" && touch $@

ifneq ($(shell command -v npm),)
check-speedscope: test-programs $(SPEEDSCOPE)/.complete
	PSPROF_BUILD=$(abspath $(BUILD)) PSPROF_SPEEDSCOPE=$(SPEEDSCOPE)/package/dist/release \
		$(LANE_PYTEST) $(or $(TESTS),tests/lanes/speedscope)
else
check-speedscope:
	@echo 'check-speedscope is skipped: it needs npm.'
endif

# Class PAPI through conda-forge's PAPI, where this machine's does not know the CPU.
NEWER_PAPI = $(LANES)/papi/root

$(NEWER_PAPI)/.complete:
	$(Q)rm -rf $(@D) && $(CONDA_CREATE) $(@D) papi >/dev/null && touch $@

check-papi: $(CAN_MEASURE)
	@if $(CAN_MEASURE) papi user; then \
		echo "check-papi is not needed: this machine's PAPI works."; \
	elif ! command -v micromamba >/dev/null; then \
		echo 'check-papi is skipped: it needs micromamba.'; \
	else \
		set -e; $(MAKE) --no-print-directory $(NEWER_PAPI)/.complete; \
		lane() { $(FRESH_MAKE) BUILD=$(LANES)/papi/build PAPI_DIR=$(NEWER_PAPI) "$$@"; }; \
		lane $(LANES)/papi/build/tests/can_measure; \
		if $(LANES)/papi/build/tests/can_measure papi user; then \
			lane check TESTS='tests/cli -m papi'; \
		else \
			echo "check-papi is skipped: conda-forge's PAPI does not work here either."; \
		fi; \
	fi
