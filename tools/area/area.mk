# `make area` synthesises the two designs of tools/area/lwta with Yosys, and compares their sizes.
.PHONY: area
area:
	$(Q)python3 tools/area/area.py $(filter-out %/bench.v,$(sort $(wildcard tools/area/lwta/*.v)))
