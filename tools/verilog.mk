# `make lint` exports a few machines that take different branches, and lints each with Verilator.
.PHONY: lint-verilog
lint: lint-verilog

LINTED_map-chain := lwta-band --set machine.pns=7 --set machine.pns_per_chip=3 --set kohonen.stretch=2
LINTED_map-tree := thesis-map-8x8 --set machine.pns=10 --set machine.pns_per_chip=4 \
                   --set kohonen.winner=tree --set kohonen.delay=2 --set machine.lanes=4 \
                   --set machine.clock_mhz=2000
LINTED_MACHINES := $(patsubst LINTED_%,%,$(filter LINTED_%,$(.VARIABLES)))

lint-verilog: $(LINTED_MACHINES:%=lint-verilog-%)

lint-verilog-%: all
	$(call say,LINT,$*)
	$(Q)mkdir -p $(BUILD)/verilog && $(BUILD)/pnsim run $(LINTED_$*) --set machine.fused=true \
	    --set presentations=0 --set record.snapshots=null -o $(BUILD)/verilog/$*.h5 --force >/dev/null
	$(Q)$(BUILD)/pnsim export $(BUILD)/verilog/$*.h5 --verilog -o $(BUILD)/verilog/$* --force
	$(Q)$(MAKE) -s -C $(BUILD)/verilog/$* lint
