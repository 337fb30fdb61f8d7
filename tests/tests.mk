# Each tests/*/test_*.c is one Check program; tests/e2e drives the built command with pytest.

# The first Python that has the test packages: a pyenv or conda one does not see Debian's.
PYTHON ?= $(shell for python in python3 /usr/bin/python3; do \
            $$python -c 'import h5py, pytest, xdist' 2>/dev/null && echo $$python && break; done)

TEST_SOURCES := $(sort $(shell find tests -name 'test_*.c'))
TEST_PROGRAMS := $(TEST_SOURCES:%.c=$(BUILD)/%)
TEST_SUPPORT := $(BUILD)/obj/tests/support.a
CHECK_LIBS := $(call package_flags,--libs,check)

$(BUILD)/obj/tests/%.o: SOURCE_FLAGS += -Itests
# Check's macros pass a spare argument to their formats.
$(BUILD)/obj/tests/%.o: WARNINGS += -Wno-format-extra-args -Wno-gnu-zero-variadic-macro-arguments
$(TEST_SOURCES:%.c=$(BUILD)/obj/%.o): | check-found

$(TEST_SUPPORT): $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/support/*.c))
	$(Q)rm -f $@ && $(AR) qcs $@ $^

$(TEST_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $(TEST_SUPPORT) $(INTERNAL)
	$(Q)mkdir -p $(@D) && $(LINK) -o $@ $^ $(LIBS) $(CHECK_LIBS)

# The command, with allocations and writes that can be made to fail, and a steady clock.
$(BUILD)/tests/pnsim-faulty: $(BUILD)/obj/tests/faults/inject.o $(CLI_OBJECTS) $(BUILD)/libpnsim.a
	$(Q)mkdir -p $(@D) && $(LINK) -Wl,--wrap=calloc,--wrap=realloc,--wrap=clock_gettime \
	    -o $@ $^ $(LIBS)

.PHONY: test test-unit test-e2e test-cluster test-smpi test-neon check-found
check-found:
	@$(call need,check.h,check)

test: test-unit test-e2e

# Two at a time, each printing all of its lines together.
test-unit: $(TEST_PROGRAMS)
	$(Q)echo $^ | xargs -n 1 -P 2 sh -c 'lines=$$($$0 2>&1); status=$$?; echo "$$lines"; exit $$status'

# More workers than a small machine has cores, since tests often wait for mpirun or the disk.
TEST_WORKERS ?= 3

# SLOW=1 adds the cases that are marked slow, and all seeds of the kernels' suites.
PYTEST_MARKS = $(if $(SLOW)$(TESTS),,-m 'not slow')

# TESTS narrows the run, as in TESTS=tests/e2e/test_resume.py or TESTS='-k chain'.
test-e2e: all examples $(BUILD)/tests/pnsim-faulty | $(filter test-unit,$(MAKECMDGOALS:test=test-unit))
	@test -n '$(PYTHON)' || { echo 'the tests need python3-h5py, python3-pytest and' \
	    'python3-pytest-xdist: install them, or run tools/setup test' >&2; exit 1; }
	$(Q)PNSIM_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -c tests/pytest.ini -n $(TEST_WORKERS) \
	    $(PYTEST_MARKS) $(or $(TESTS),tests/e2e)

# Needs root, and `tools/setup install cluster`.
test-cluster: all
	$(Q)PNSIM_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -c tests/pytest.ini -s \
	    $(or $(TESTS),tests/cluster)

# On 64 simulated hosts. Needs `tools/setup install smpi`.
test-smpi: all smpi
	$(Q)PNSIM_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -c tests/pytest.ini -n 2 \
	    $(or $(TESTS),tests/smpi)

# The kernels' suites on NEON, under qemu. Needs `tools/setup install neon`.
NEON_CC ?= aarch64-linux-gnu-gcc
NEON_SOURCES := $(filter src/base/% src/kernels/%,$(SOURCES))
NEON_PROGRAMS := $(patsubst %.c,$(BUILD)/neon/%,$(wildcard tests/kernels/test_*.c))

$(BUILD)/neon/%.o: %.c $(shell find src/base src/kernels tests/neon -name '*.h')
	$(call say,CC,"$< (neon)")
	$(Q)mkdir -p $(@D) && $(NEON_CC) -std=c11 -D_GNU_SOURCE -O2 -ffp-contract=off -Iinclude -Isrc \
	    -Itests -Itests/neon $(FLAGS_baseline) -c $< -o $@

$(NEON_PROGRAMS): %: %.o $(patsubst %.c,$(BUILD)/neon/%.o,$(NEON_SOURCES) tests/neon/main.c)
	$(Q)$(NEON_CC) -static -o $@ $^ -lm

test-neon: $(NEON_PROGRAMS)
	$(Q)echo $^ | xargs -n 1 -P 2 qemu-aarch64
