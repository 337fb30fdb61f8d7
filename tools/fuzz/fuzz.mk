# `make fuzz` runs libFuzzer on each reader in turn, under ASan and UBSan; `make fuzz-npy` on one.
# A finding stops it, and is left in build/fuzz/READER/.
FUZZ_SECONDS ?= 180
FUZZ_CC ?= clang
FUZZERS := $(addprefix fuzz-,delimited sompak esom fann npy idx)
FUZZ_SOURCES := tools/fuzz/readers.c src/transport/cancel.c \
                $(wildcard src/base/*.c src/data/readers/*.c) \
                $(addprefix src/data/,$(addsuffix .c,cells dictionary encode fill input lookalikes \
                                                     number raw_table roles scale_choice scaling \
                                                     text_column text_inputs))

.PHONY: fuzz $(FUZZERS)
fuzz:
	$(Q)for fuzzer in $(FUZZERS); do $(MAKE) --no-print-directory $$fuzzer || exit 1; done

$(FUZZERS): fuzz-%: build/fuzz/readers
	$(Q)tools/fuzz/run $< $* $(FUZZ_SECONDS)

build/fuzz/readers: $(FUZZ_SOURCES) $(wildcard src/base/*.h src/data/*.h src/data/readers/*.h)
	$(call say,CC,$@)
	$(Q)mkdir -p $(@D) && $(FUZZ_CC) $(SOURCE_FLAGS) -O1 -g -fsanitize=fuzzer,address,undefined \
	    -fno-sanitize-recover=all $(FUZZ_SOURCES) -o $@ $(LIBS)
