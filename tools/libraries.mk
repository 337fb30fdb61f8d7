# Finds the site's libraries, and supplies the small ones that it lacks. See docs/install.md.
PKG_CONFIG ?= pkg-config
MPICC ?= mpicc
HDF5_PACKAGE ?= hdf5
ARCHIVES ?= archives

# Conda's pkg-config would search in PREFIX, which Make 4.4 passes on to it.
package_flags = $(foreach package,$(2),$(shell PREFIX= $(PKG_CONFIG) $(1) $(package) 2>/dev/null))
# $(call library,PACKAGE,FLAGS): the package's flags, or FLAGS where pkg-config does not know it.
library = $(or $(strip $(call package_flags,--cflags --libs,$(1))),$(2))
compile_flags = $(filter -I% -D%,$(1))
link_flags = $(filter-out -I% -D%,$(1))

# The wrapper on the PATH belongs to the mpirun on the PATH, which pkg-config's choice may not.
ifeq ($(origin MPI_PACKAGE),undefined)
MPI_FLAGS := $(wordlist 2,999,$(shell $(MPICC) -show 2>/dev/null))
else
MPI_FLAGS := $(call library,$(MPI_PACKAGE))
endif
ifneq ($(and $(HDF5_DIR),$(wildcard $(HDF5_DIR)/include/hdf5.h)),)
HDF5_FLAGS := -I$(HDF5_DIR)/include $(addprefix -L,$(wildcard $(HDF5_DIR)/lib $(HDF5_DIR)/lib64)) -lhdf5
else
HDF5_FLAGS := $(call library,$(HDF5_PACKAGE),-lhdf5)
endif
SITE_FLAGS := $(strip $(MPI_FLAGS) $(HDF5_FLAGS) $(call library,yaml-0.1,-lyaml) \
                      $(call library,zlib,-lz) -lcsv)

# Supplied libraries become part of libpnsim. They appear while make runs, too late for `wildcard`.
SUPPLIED := $(BUILD)/supplied
SUPPLIED_OBJECTS = $(shell ls $(SUPPLIED)/*.o 2>/dev/null)
SITE_LIBS = $(filter-out $(SUPPLIED_OBJECTS:$(SUPPLIED)/lib%.o=-l%),$(call link_flags,$(SITE_FLAGS)))

# Conda and Spack hide the C library's iconv.h behind GNU libiconv's, which renames the functions.
# This undoes that, since the two libraries spell accented letters differently in ASCII.
LIBC_ICONV := $(foreach name,iconv iconv_open iconv_close,-Dlib$(name)=$(name))
LIBRARY_FLAGS := $(patsubst -I%,-isystem %,$(call compile_flags,$(SITE_FLAGS))) \
                 -isystem $(SUPPLIED)/include $(LIBC_ICONV)

# Programs record where their libraries are, so that they run with no module loaded. The older kind
# of record also serves the libraries' own dependencies. CUDA's stubs are only for linking.
RPATH ?= 1
COMMA := ,
rpath_flags = $(if $(RPATH),$(patsubst %,-Wl$(COMMA)-rpath$(COMMA)%, \
                $(filter-out /usr/lib% /lib% %/stubs,$(abspath $(1)))))
LINKED_FOLDERS := $(patsubst -L%,%,$(filter -L%,$(subst ",,$(LDFLAGS) $(SITE_FLAGS) $(LDLIBS))))
RPATH_FLAGS := $(call rpath_flags,$(LINKED_FOLDERS) $(subst :, ,$(LIBRARY_PATH)))
RPATH_FLAGS += $(if $(RPATH_FLAGS),-Wl$(COMMA)--disable-new-dtags)
LIBS = $(SITE_LIBS) $(LDLIBS) $(RPATH_FLAGS) -lm -pthread

HASH := \#
has_header = echo '$(HASH)include <$(1)>' | $(CC) $(SOURCE_FLAGS) $(CFLAGS) -E -x c - >/dev/null 2>&1
# $(call need,HEADER,DEBIAN PACKAGE) stops with one line, in place of a page of compiler errors.
need = $(call has_header,$(1)) || { echo 'pnsim needs <$(1)>: install $(2) (tools/setup does, on' \
       'Debian), or see docs/install.md for modules, conda and Spack' >&2; exit 1; }
supply = $(call has_header,$(1)) || tools/supply build $(2) $(SUPPLIED)

LIBRARIES_USED := $(BUILD)/obj/libraries-used
$(LIBRARIES_USED): export ARCHIVES := $(ARCHIVES)
$(LIBRARIES_USED): export COMPILE_SUPPLIED = $(CC) $(CPPFLAGS) $(CFLAGS) -fPIC -fvisibility=hidden
$(LIBRARIES_USED):
	@$(call need,mpi.h,libopenmpi-dev)
	@$(call need,hdf5.h,libhdf5-dev and pkg-config)
	@$(call need,zlib.h,zlib1g-dev)
	@$(call supply,csv.h,libcsv)
	@$(call supply,yaml.h,libyaml)
	@$(call supply,Random123/philox.h,random123)
	@$(call supply,simde/x86/sse2.h,simde)
	@mkdir -p $(@D) && echo '$(SITE_FLAGS)' >$@

# Objects that were compiled for one MPI can link with another, and then crash.
.PHONY: libraries
libraries: $(LIBRARIES_USED)
	@echo '$(SITE_FLAGS)' | cmp -s - $< || { echo '$(BUILD) was compiled for other libraries: use' \
	    'the same modules, environment and make variables as before, or run make clean' >&2; exit 1; }
