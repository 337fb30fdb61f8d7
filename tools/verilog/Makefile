# The machine of one pnsim run. The manual's page hardware.md describes this folder.
#
# make simulate                      replays the run, and writes out/cycles and out/weights*.hex
# make simulate SIMULATOR=verilator  the same with Verilator, or with icarus
# make synthesize LIBERTY=CELLS.lib  writes out/figures.json
# make lint                          checks the design with Verilator

# It gives RTL, CLOCK_MHZ, and the SIMULATOR that is quicker for a run of this size.
include settings.mk

SOURCES := bench.v $(RTL)
HEADERS := parameters.vh $(wildcard rtl/*.vh)
# On a large machine, compiling takes longer than all that more optimization would save.
VERILATOR_FLAGS ?= -MAKEFLAGS 'OPT_FAST=-O1 OPT_GLOBAL=-O0'

.PHONY: simulate lint clean
.DELETE_ON_ERROR:

simulate: out/bench.$(SIMULATOR)
	@rm -f out/cycles out/weights*.hex
	$<
	@test -s out/cycles

out/bench.icarus: $(SOURCES) $(HEADERS)
	@mkdir -p out
	iverilog -g2005 -I. -s bench -o $@ $(SOURCES)

out/bench.verilator: $(SOURCES) $(HEADERS)
	@mkdir -p out
	verilator --binary -Wno-fatal -Wno-lint -I. --top-module bench --Mdir out/verilator \
	    $(VERILATOR_FLAGS) -o ../$(@F) $(SOURCES) >out/verilator.log

lint:
	verilator --lint-only -Wall -I. --top-module machine $(RTL)

clean:
	rm -rf out

-include synthesis/synthesize.mk
