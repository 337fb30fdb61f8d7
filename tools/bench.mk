# `make bench` runs each tools/bench/bench_NAME.py in turn; `make bench-NAME` runs one.
# PARTS names the parts to run, in a benchmark that has some.
BENCHMARKS := $(patsubst tools/bench/bench_%.py,bench-%,$(sort $(wildcard tools/bench/bench_*.py)))

.PHONY: bench $(BENCHMARKS)
bench:
	$(Q)for benchmark in $(BENCHMARKS); do $(MAKE) --no-print-directory $$benchmark || exit 1; done

$(BENCHMARKS): bench-%: all
	$(Q)PNSIM_BUILD=$(abspath $(BUILD)) $(or $(PYTHON),python3) tools/bench/bench_$*.py $(PARTS)
