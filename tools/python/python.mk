# `make python` builds the Python package for use in place, with PYTHONPATH=build/python.
# setup.py builds the same extension module for pip.
PYTHON_PACKAGE := $(BUILD)/python/pnsim
PYTHON_EXTENSION := $(PYTHON_PACKAGE)/_library.abi3.so
# PYTHON is empty on a machine without the test packages.
BINDING_PYTHON = $(or $(PYTHON),$(firstword $(wildcard /usr/bin/python3) python3))
PYTHON_HEADERS = $(shell $(BINDING_PYTHON) -c 'import sysconfig as s; print(s.get_path("include"))')

.PHONY: python
python: $(PYTHON_EXTENSION)
	$(Q)find $(PYTHON_PACKAGE) -xtype l -delete
	$(Q)ln -sfr -t $(PYTHON_PACKAGE) $(filter-out %/__pycache__,$(wildcard tools/python/pnsim/*))

$(BUILD)/obj/python/library.c: tools/python/binding.py tools/python/glue.h \
                               $(wildcard include/pnsim/*.h) | $(BUILD)/libpnsim.a
	$(call say,CFFI,$@)
	@$(BINDING_PYTHON) -c 'import cffi' 2>/dev/null || { echo 'the Python package needs' \
	    'python3-cffi and python3-dev: run tools/setup install python, or set PYTHON' >&2; exit 1; }
	$(Q)mkdir -p $(@D) && $(CC) $(SOURCE_FLAGS) $(CFLAGS) -E tools/python/glue.h -o $(@:.c=.i)
	$(Q)$(BINDING_PYTHON) $< $(@:.c=.i) $@ >/dev/null && touch $@

# The library's symbols stay inside, so that another libpnsim in the process cannot replace them.
$(PYTHON_EXTENSION): $(BUILD)/obj/python/library.c tools/python/glue.c $(BUILD)/libpnsim.a
	$(call say,LINK,$@)
	$(Q)mkdir -p $(@D) && $(LINK) $(SOURCE_FLAGS) -Itools/python -isystem $(PYTHON_HEADERS) -fPIC \
	    -fvisibility=hidden -shared -Wl,--exclude-libs,ALL -o $@ $^ $(LIBS)

bench-python: python

print-%:
	@echo '$($*)'

# ASan must be the first library of a process, and it needs the C++ runtime to see exceptions.
PYTHON_PRELOAD = $(foreach name,libasan.so libstdc++.so,$(shell $(CC) -print-file-name=$(name)))

.PHONY: test-python
test: test-python
test-python: all python | $(filter test-e2e,$(MAKECMDGOALS:test=test-e2e))
	$(Q)$(if $(SANITIZE),LD_PRELOAD='$(PYTHON_PRELOAD)' ASAN_OPTIONS=detect_leaks=0) \
	    PNSIM_BUILD=$(abspath $(BUILD)) PYTHONPATH=$(abspath $(BUILD))/python \
	    OPENBLAS_NUM_THREADS=1 $(PYTHON) -m pytest -c tests/pytest.ini $(PYTEST_MARKS) \
	    $(or $(TESTS),tests/python)
