# `make smpi` builds the command for SimGrid, which runs its ranks on a simulated cluster.
# Needs `tools/setup install smpi`.
SMPICC ?= smpicc

.PHONY: smpi
# The vector kernels call nothing that SimGrid replaces, so they are not compiled again.
smpi: $(VECTOR_OBJECTS)
	$(Q)$(MAKE) --no-print-directory FOR_SMPI=1 BUILD=$(BUILD)/smpi CC='$(SMPICC)' MPI_PACKAGE= \
	    VECTOR_OBJECTS='$^' $(BUILD)/smpi/pnsim

bench-cluster: smpi $(BUILD)/smpi/cluster_limit $(BUILD)/bench/cluster_slices

$(BUILD)/bench/cluster_slices: $(BUILD)/obj/tools/bench/cluster_slices.o $(INTERNAL)
	$(call say,LINK,$@)
	$(Q)mkdir -p $(@D) && $(LINK) -Wl,--wrap=partition_map,--wrap=neighbourhood_move -o $@ $^ $(LIBS)

$(BUILD)/smpi/cluster_limit: tools/bench/cluster_limit.c
	$(Q)mkdir -p $(@D) && $(SMPICC) -O2 $< -o $@

ifdef FOR_SMPI
# SimGrid loads the command as a library, and looks `main` up in it.
$(BUILD)/obj/src/cli/main.o: COMPILE += -fvisibility=default
# It also makes a copy for each rank.
$(BUILD)/pnsim: LINK += -Wl,--strip-debug
endif
