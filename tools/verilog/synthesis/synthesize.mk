# make synthesize LIBERTY=CELLS.lib writes out/figures.json, and beside it the netlist and the logs.
PYTHON ?= python3

.PHONY: synthesize

synthesize: out/toggles
	@test -n '$(LIBERTY)' || { echo 'name a cell library: make synthesize LIBERTY=CELLS.lib' >&2; exit 2; }
	@rm -f out/figures.json
	$(PYTHON) -B synthesis/synthesize.py '$(LIBERTY)' $(filter %.v,$(RTL))

out/toggles: synthesis/toggles.c
	@mkdir -p out
	$(CC) -O2 -o $@ $<
