# make reproduce          both papers' tables and figures, and the verdicts, in build/reproduce/
# make reproduce-studies  the further studies; two need Debian's dataset-fashion-mnist
# make reproduce-docs     all of those, and brings their manual pages up to date
# ONLY=papers, shortlists, propagation, winner-search, splits or faults runs that part alone.
.PHONY: reproduce reproduce-studies reproduce-docs
reproduce-studies: REPRODUCE_OPTIONS = --studies
reproduce-docs: REPRODUCE_OPTIONS = --docs docs/studies
reproduce reproduce-studies reproduce-docs: all
	$(Q)PNSIM_BUILD=$(abspath $(BUILD)) PYTHONPATH=tools:tools/bench \
	    $(or $(PYTHON),python3) -m reproduce $(BUILD)/reproduce $(REPRODUCE_OPTIONS) \
	    $(if $(ONLY),--only $(ONLY))
