.PHONY: lint format format-check tidy lint-scripts

C_FILES = $(sort $(shell find include src tests tools -name '*.[ch]'))
PYTHON_SOURCES = $(shell find tools -name '*.py') tools/characterize
SHELL_SCRIPTS = $(shell grep -rlE '^$(HASH)!.*\b(ba)?sh\b' .ci $(wildcard jobs) tests tools)
TIDY_SOURCE_FLAGS = $(SOURCE_FLAGS) -Itests $(FLAGS_$(lastword $(ISAS))) $(TIDY_FLAGS)
TIDY_STAMPS = $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

lint: format-check tidy lint-scripts

format:
	$(Q)clang-format -i $(C_FILES)

format-check:
	$(Q)clang-format --dry-run -Werror $(C_FILES)

tidy: $(TIDY_STAMPS)

# One file is checked by naming its stamp: make build/tidy/src/base/arena.ok
$(BUILD)/tidy/%.ok: %.c .clang-tidy tools/lint.mk
	$(call say,TIDY,$<)
	$(Q)mkdir -p $(@D) && $(CC) $(TIDY_SOURCE_FLAGS) -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	$(Q)clang-tidy --quiet $< -- $(TIDY_SOURCE_FLAGS) >$@ 2>&1 || { cat $@; exit 1; }
-include $(wildcard $(TIDY_STAMPS:.ok=.d))

lint-scripts:
	$(Q)flake8
	$(Q)mypy --strict --ignore-missing-imports --cache-dir $(BUILD)/mypy $(PYTHON_SOURCES)
	$(Q)shellcheck -x $(SHELL_SCRIPTS)

.PHONY: keys manual
keys: all
	$(Q)$(BUILD)/pnsim keys --markdown >docs/keys.md

# Rewrites the output that the pages show. PAGES narrows it, as in PAGES=docs/cost.md.
manual: keys
	$(Q)PNSIM_BUILD=$(abspath $(BUILD)) $(PYTHON) tests/e2e/manual.py $(PAGES)
