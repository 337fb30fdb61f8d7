#include "verilog/hardware.h"

#include <inttypes.h>

void write_parameter(FILE *file, const char *name, int64_t value, const char *meaning) {
    fprintf(file, "localparam %s = %" PRId64 "; // %s\n", name, value, meaning);
}

void write_word(FILE *file, int64_t value, int bits) {
    fprintf(file, "%0*" PRIx64 "\n", (bits + 3) / 4, (uint64_t)value & UINT64_MAX >> (64 - bits));
}

Status hardware_needs(const Config *config, const void *field, bool has_it, const char *instead) {
    return has_it ? PNSIM_OK : CONFIG_INVALID(config, field, "the Verilog needs %s", instead);
}
