# The built command finds its drawing code beside itself, as an installed one does under its prefix.
all: $(BUILD)/share/pnsim/plot

$(BUILD)/share/pnsim/plot:
	$(Q)mkdir -p $(@D) && ln -sfnr tools/python/pnsim/plot $@
