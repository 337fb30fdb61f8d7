PREFIX ?= /usr/local
# Installed files record the prefix, so it must be absolute. Some shells leave ~ in an argument.
override PREFIX := $(patsubst ~/%,$(HOME)/%,$(PREFIX))
override PREFIX := $(if $(filter-out /%,$(firstword $(PREFIX))),$(CURDIR)/)$(PREFIX)
ROOT := $(DESTDIR)$(PREFIX)
DIST := pnsim-$(VERSION)

# For the installed job scripts: the launcher beside MPI's wrapper, and how Slurm starts that MPI.
MPIRUN ?= $(or $(wildcard $(dir $(shell command -v $(MPICC)))mpirun),mpirun)
SLURM_MPI ?= $(if $(findstring Open MPI,$(shell $(MPIRUN) --version 2>&1)),pmix,pmi2)

EXAMPLES := $(patsubst tools/%.c,$(BUILD)/%,$(wildcard tools/examples/*.c))

.PHONY: examples install uninstall dist
examples: $(EXAMPLES)

# A built pnsim finds the example configs beside itself, as an installed one does under its prefix.
all: $(BUILD)/share/pnsim/configs
$(BUILD)/share/pnsim/configs:
	$(Q)mkdir -p $(@D) && ln -sfnr configs $@

$(EXAMPLES): $(BUILD)/%: $(BUILD)/obj/tools/%.o $(BUILD)/libpnsim.a
	$(call say,LINK,$@)
	$(Q)mkdir -p $(@D) && $(LINK) -o $@ $^ $(LIBS)

# $(call install_tree,FROM,TO) copies a folder, keeping only whether each file can be run.
install_tree = mkdir -p '$(2)' && tar -C $(1) --exclude=__pycache__ --exclude='*.mk' \
               --mode=a+rX,go-w -cf - . | tar -C '$(2)' --no-same-owner -xpf -

install: all
	$(call say,COPY,'$(ROOT)')
	$(Q)install -D -m 755 -t '$(ROOT)/bin' $(BUILD)/pnsim
	$(Q)install -D -m 644 -t '$(ROOT)/lib' $(BUILD)/libpnsim.a $(BUILD)/$(SONAME)
	$(Q)ln -sf $(SONAME) '$(ROOT)/lib/libpnsim.so'
	$(Q)install -D -m 644 -t '$(ROOT)/include/pnsim' include/pnsim/*.h
	$(Q)install -D -m 644 -t '$(ROOT)/share/man/man1' docs/pnsim.1
	$(Q)install -D -m 644 -t '$(ROOT)/share/doc/pnsim' README.md CHANGELOG.md LICENSE
	$(Q)$(call install_tree,docs,$(ROOT)/share/doc/pnsim/docs)
	$(Q)$(call install_tree,src/data/characters,$(ROOT)/share/doc/pnsim/characters)
	$(Q)$(call install_tree,tools/examples,$(ROOT)/share/doc/pnsim/examples)
	$(Q)$(call install_tree,configs,$(ROOT)/share/pnsim/configs)
	$(Q)mkdir -p '$(ROOT)/share/pnsim' && cp -R tools/verilog '$(ROOT)/share/pnsim' && \
	    chmod -R a+rX '$(ROOT)/share/pnsim/verilog'
	$(Q)$(call install_tree,jobs,$(ROOT)/share/pnsim/jobs)
	$(Q)sed -i -e 's|$$PNSIM_JOBS/../build/pnsim|$(PREFIX)/bin/pnsim|' \
	    -e 's|^mpirun=.*|mpirun=$(MPIRUN)|' -e 's|^slurm_mpi=.*|slurm_mpi=$(SLURM_MPI)|' \
	    '$(ROOT)/share/pnsim/jobs/site.sh'
	$(Q)$(call install_tree,tools/python/pnsim/plot,$(ROOT)/share/pnsim/plot)
	$(Q)sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@VERSION@|$(VERSION)|' -e 's|@LIBS@|$(LIBS)|' \
	    -e 's|@RPATH@|$(call rpath_flags,$(PREFIX)/lib)|' \
	    -e 's|@MPI_CFLAGS@|$(call compile_flags,$(MPI_FLAGS))|' \
	    -e 's|@MPI_LIBS@|$(call link_flags,$(MPI_FLAGS)) $(RPATH_FLAGS)|' tools/pnsim.pc.in | \
	    install -D -m 644 /dev/stdin '$(ROOT)/lib/pkgconfig/pnsim.pc'

uninstall:
	$(Q)rm -rf '$(ROOT)/include/pnsim' '$(ROOT)/share/pnsim' '$(ROOT)/share/doc/pnsim'
	$(Q)rm -f '$(ROOT)/bin/pnsim' '$(ROOT)/share/man/man1/pnsim.1' \
	    $(foreach name,libpnsim.a libpnsim.so $(SONAME) pkgconfig/pnsim.pc,'$(ROOT)/lib/$(name)')

dist:
	$(call say,TAR,$(BUILD)/$(DIST).tar.gz)
	$(Q)mkdir -p $(BUILD) && tar --sort=name --owner=0 --group=0 --exclude=__pycache__ \
	    --transform 's|^|$(DIST)/|S' -czf $(BUILD)/$(DIST).tar.gz Makefile README.md CHANGELOG.md \
	    LICENSE .ci .clang-format .clang-tidy .flake8 configs docs include jobs src tests tools
