# make            the command and the libraries, in build/
# make test       the Check suites, then the end-to-end tests
# make lint       format check, clang-tidy, flake8, mypy, shellcheck
# make install    into PREFIX, under DESTDIR; also uninstall and dist
# Further targets live beside their tools, in tools/*.mk and tools/*/*.mk.
# DOWNLOAD=1 fetches the small libraries that are missing; docs/install.md has every variable.
# V=1 shows commands; WERROR=1 makes warnings errors; SANITIZE=1 builds with ASan and UBSan.
# BASELINE_ONLY=1 leaves out the wider vector kernels, for a quick build that runs more slowly.

VERSION := 0.3.0
SONAME := libpnsim.so.0
# Not from the environment, where conda's compilers use this name for something else.
BUILD := build$(if $(SANITIZE),/sanitize)
CFLAGS ?= $(if $(SANITIZE),-O1 -g1,-O2 -g)
# A module that sets CFLAGS for its include folder does not mean to turn optimization off.
override CFLAGS := $(if $(filter -O%,$(CFLAGS)),,-O2 )$(CFLAGS)

# The compiler's own tools understand its objects, which an older system's may not.
$(foreach tool,LD AR,$(if $(filter default,$(origin $(tool))),$(eval undefine $(tool))))
LD ?= $(shell $(CC) -print-prog-name=ld)
AR ?= $(shell $(CC) -print-prog-name=ar)
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)

Q := $(if $(V),,@)
say = $(if $(V),,@printf '  %-5s %s\n' $(1) $(2))

include tools/libraries.mk

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion \
            -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2 $(if $(WERROR),-Werror)
SANITIZERS := $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)
SOURCE_FLAGS := -std=c11 -D_GNU_SOURCE -DPNSIM_VERSION='"$(VERSION)"' -Iinclude -Isrc \
                -DPNSIM_BUILD_PYTHON='"$(shell command -v python3)"' $(LIBRARY_FLAGS) $(CPPFLAGS)
# Contraction would fuse multiplies and adds on some processors only, and move float results.
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(CFLAGS) $(SANITIZERS) -ffp-contract=off \
          -fno-math-errno -fPIC -fvisibility=hidden -MMD -MP
LINK = $(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS)

ISAS := baseline $(if $(findstring x86_64,$(shell $(CC) -dumpmachine)),avx2 avx512 avx512icl)
ifdef BASELINE_ONLY
ISAS := baseline
SOURCE_FLAGS += -DBASELINE_ONLY
endif
FLAGS_baseline := -DVECTOR_BYTES=16
FLAGS_avx2 := -DVECTOR_BYTES=32 -mavx2 -mbmi2 -mpopcnt
FLAGS_avx512 := -DVECTOR_BYTES=64 -mbmi2 -mpopcnt -mavx512f -mavx512bw -mavx512dq -mavx512vl
FLAGS_avx512icl := $(FLAGS_avx512) -mavx512vnni -mavx512vpopcntdq -DVECTOR_ICE_LAKE

SOURCES := $(sort $(shell find src -name '*.c'))
VECTOR_SOURCES := $(filter src/kernels/vector/%,$(SOURCES))
CLI_SOURCES := $(filter src/cli/%,$(SOURCES))
LIBRARY_SOURCES := $(filter-out $(VECTOR_SOURCES) $(CLI_SOURCES),$(SOURCES))
EMBEDDED := src/data/characters/characters.csv $(sort $(wildcard configs/machines/*.yaml configs/technologies/*.yaml)) \
            $(sort $(shell find tools/verilog -type f ! -name '*.pyc'))

VECTOR_OBJECTS := $(foreach isa,$(ISAS),$(VECTOR_SOURCES:%.c=$(BUILD)/obj/%.$(isa).o))
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(BUILD)/obj/%.o) $(VECTOR_OBJECTS) $(BUILD)/obj/embedded.o
CLI_OBJECTS := $(CLI_SOURCES:%.c=$(BUILD)/obj/%.o)
# The library with its inner symbols in reach, for tests, fuzzers and benchmarks.
INTERNAL := $(BUILD)/obj/internal.a

.PHONY: all clean
.DELETE_ON_ERROR:
.SECONDARY:
.DEFAULT_GOAL := all
all: libraries $(BUILD)/pnsim $(BUILD)/libpnsim.a $(BUILD)/$(SONAME)

$(BUILD)/pnsim: $(CLI_OBJECTS) $(BUILD)/libpnsim.a
	$(call say,LINK,$@)
	$(Q)$(LINK) -o $@ $^ $(LIBS)

# One object with its inner symbols made local, so that they cannot clash with a program's own.
$(BUILD)/libpnsim.a: $(LIBRARY_OBJECTS)
	$(call say,AR,$@)
	$(Q)$(LD) -r -o $(BUILD)/obj/pnsim.o $^ $(SUPPLIED_OBJECTS)
	$(Q)$(OBJCOPY) --localize-hidden $(BUILD)/obj/pnsim.o
	$(Q)rm -f $@ && $(AR) qcs $@ $(BUILD)/obj/pnsim.o

$(BUILD)/$(SONAME): $(LIBRARY_OBJECTS)
	$(call say,LINK,$@)
	$(Q)$(LINK) -shared -Wl,-soname,$(SONAME) -o $@ $^ $(SUPPLIED_OBJECTS) $(LIBS)
	$(Q)ln -sf $(SONAME) $(BUILD)/libpnsim.so

$(INTERNAL): $(LIBRARY_OBJECTS)
	$(Q)rm -f $@ && $(AR) qcs $@ $^ $(SUPPLIED_OBJECTS)

$(BUILD)/obj/%.o: %.c | libraries
	$(call say,CC,$<)
	$(Q)mkdir -p $(@D) && $(COMPILE) -c $< -o $@

define vector_rule
$(BUILD)/obj/%.$(1).o: %.c | libraries
	$$(call say,CC,"$$< ($(1))")
	$(Q)mkdir -p $$(@D) && $$(COMPILE) $(FLAGS_$(1)) -c $$< -o $$@
endef
$(foreach isa,$(ISAS),$(eval $(call vector_rule,$(isa))))

$(BUILD)/obj/embedded.o: tools/embed $(EMBEDDED) | libraries
	$(Q)tools/embed $(EMBEDDED) >$(@:.o=.c) && $(COMPILE) -c $(@:.o=.c) -o $@

clean:
	rm -rf $(BUILD)

include tests/tests.mk $(filter-out $(MAKEFILE_LIST),$(sort $(wildcard tools/*.mk tools/*/*.mk)))
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
