# make            the command and the libraries, in build/
# make test       the Check suites, then the end-to-end tests
# make lint       format check, clang-tidy, flake8, mypy, shellcheck
# make install    into PREFIX, under DESTDIR; also uninstall and dist
# Further targets live beside their tools, in tools/*.mk and tools/*/*.mk.
# V=1 shows commands; WERROR=1 makes warnings errors; SANITIZE=1 builds with ASan and UBSan.

VERSION := 0.2.0
SONAME := libpnsim.so.0
BUILD ?= build$(if $(SANITIZE),/sanitize)
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
OBJCOPY ?= objcopy
# The pkg-config names of MPI and HDF5. With CC=mpicc, set MPI_PACKAGE to nothing.
MPI_PACKAGE ?= ompi-c
HDF5_PACKAGE ?= hdf5

Q := $(if $(V),,@)
say = $(if $(V),,@printf '  %-5s %s\n' $(1) $(2))

PACKAGES := $(MPI_PACKAGE) $(HDF5_PACKAGE) yaml-0.1 zlib
package_flags = $(foreach package,$(2),$(shell $(PKG_CONFIG) $(1) $(package) 2>/dev/null))
INCLUDES := -Iinclude -Isrc $(patsubst -I%,-isystem %,$(call package_flags,--cflags,$(PACKAGES)))
LIBS := $(call package_flags,--libs,$(PACKAGES)) -lcsv -lm -pthread

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion \
            -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2 $(if $(WERROR),-Werror)
SANITIZERS := $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)
SOURCE_FLAGS := -std=c11 -D_GNU_SOURCE -DPNSIM_VERSION='"$(VERSION)"' $(INCLUDES) $(CPPFLAGS)
# Contraction would fuse multiplies and adds on some processors only, and move float results.
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(CFLAGS) $(SANITIZERS) -ffp-contract=off \
          -fno-math-errno -fPIC -fvisibility=hidden -MMD -MP
LINK = $(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS)

ISAS := baseline $(if $(findstring x86_64,$(shell $(CC) -dumpmachine)),avx2 avx512 avx512icl)
FLAGS_baseline := -DVECTOR_BYTES=16
FLAGS_avx2 := -DVECTOR_BYTES=32 -mavx2 -mbmi2 -mpopcnt
FLAGS_avx512 := -DVECTOR_BYTES=64 -mbmi2 -mpopcnt -mavx512f -mavx512bw -mavx512dq -mavx512vl
FLAGS_avx512icl := $(FLAGS_avx512) -mavx512vnni -mavx512vpopcntdq -DVECTOR_ICE_LAKE

SOURCES := $(sort $(shell find src -name '*.c'))
VECTOR_SOURCES := $(filter src/kernels/vector/%,$(SOURCES))
CLI_SOURCES := $(filter src/cli/%,$(SOURCES))
LIBRARY_SOURCES := $(filter-out $(VECTOR_SOURCES) $(CLI_SOURCES),$(SOURCES))
EMBEDDED := src/data/characters/characters.csv $(sort $(wildcard configs/machines/*.yaml))

VECTOR_OBJECTS := $(foreach isa,$(ISAS),$(VECTOR_SOURCES:%.c=$(BUILD)/obj/%.$(isa).o))
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(BUILD)/obj/%.o) $(VECTOR_OBJECTS) $(BUILD)/obj/embedded.o
CLI_OBJECTS := $(CLI_SOURCES:%.c=$(BUILD)/obj/%.o)
# The library with its inner symbols in reach, for tests, fuzzers and benchmarks.
INTERNAL := $(BUILD)/obj/internal.a

.PHONY: all clean
.DELETE_ON_ERROR:
.SECONDARY:
all: $(BUILD)/pnsim $(BUILD)/libpnsim.a $(BUILD)/$(SONAME)

$(BUILD)/pnsim: $(CLI_OBJECTS) $(BUILD)/libpnsim.a
	$(call say,LINK,$@)
	$(Q)$(LINK) -o $@ $^ $(LIBS)

# One object with its inner symbols made local, so that they cannot clash with a program's own.
$(BUILD)/libpnsim.a: $(LIBRARY_OBJECTS)
	$(call say,AR,$@)
	$(Q)$(LD) -r -o $(BUILD)/obj/pnsim.o $^
	$(Q)$(OBJCOPY) --localize-hidden $(BUILD)/obj/pnsim.o
	$(Q)rm -f $@ && $(AR) qcs $@ $(BUILD)/obj/pnsim.o

$(BUILD)/$(SONAME): $(LIBRARY_OBJECTS)
	$(call say,LINK,$@)
	$(Q)$(LINK) -shared -Wl,-soname,$(SONAME) -o $@ $^ $(LIBS)
	$(Q)ln -sf $(SONAME) $(BUILD)/libpnsim.so

$(INTERNAL): $(LIBRARY_OBJECTS)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/obj/%.o: %.c | $(BUILD)/obj/libraries-found
	$(call say,CC,$<)
	$(Q)mkdir -p $(@D) && $(COMPILE) -c $< -o $@

define vector_rule
$(BUILD)/obj/%.$(1).o: %.c | $(BUILD)/obj/libraries-found
	$$(call say,CC,"$$< ($(1))")
	$(Q)mkdir -p $$(@D) && $$(COMPILE) $(FLAGS_$(1)) -c $$< -o $$@
endef
$(foreach isa,$(ISAS),$(eval $(call vector_rule,$(isa))))

$(BUILD)/obj/embedded.o: tools/embed $(EMBEDDED) | $(BUILD)/obj/libraries-found
	$(Q)tools/embed $(EMBEDDED) >$(@:.o=.c) && $(COMPILE) -c $(@:.o=.c) -o $@

# $(call need,HEADER,DEBIAN PACKAGE) stops with one line, in place of a page of compiler errors.
HASH := \#
need = echo '$(HASH)include <$(1)>' | $(CC) $(SOURCE_FLAGS) -E -x c - >/dev/null 2>&1 || \
       { echo 'pnsim needs <$(1)>: install $(2), or run tools/setup' >&2; exit 1; }

$(BUILD)/obj/libraries-found:
	@$(call need,mpi.h,libopenmpi-dev and pkg-config)
	@$(call need,hdf5.h,libhdf5-dev and pkg-config)
	@$(call need,yaml.h,libyaml-dev)
	@$(call need,csv.h,libcsv-dev)
	@$(call need,zlib.h,zlib1g-dev)
	@$(call need,Random123/philox.h,librandom123-dev)
	@$(call need,simde/x86/sse2.h,libsimde-dev)
	@mkdir -p $(@D) && touch $@

clean:
	rm -rf $(BUILD)

include tests/tests.mk $(sort $(wildcard tools/*.mk tools/*/*.mk))
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
