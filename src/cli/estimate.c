#include "cli/query.h"
#include "cli/resources.h"
#include "pnsim/price.h"

static PnsimStatus estimate(const Arguments *arguments) {
    char example[PATH_MAX];
    const PnsimSweep sweep = {.path = resource_config(arguments->operands[0], example),
                              .sets = arguments->values[OPTION_SET],
                              .varies = arguments->values[OPTION_VARY]};
    PnsimTable *table = NULL;
    const PnsimStatus status = pnsim_estimate_sweep(&sweep, &table);
    return print_answer(arguments, status, table);
}

const Command estimate_command = {
    .name = "estimate",
    .synopsis = "CONFIG [--set KEY=VALUE]... [--vary KEY=A,B,C]... [QUERY] [--json | --csv]",
    .purpose = "Estimate the memory, traffic, cycles and energy of designs, without training.",
    .least_operands = 1,
    .most_operands = 1,
    .options = TAKES(SET) | TAKES(VARY) | TAKES_QUERY | TAKES(JSON) | TAKES(CSV),
    .main = estimate,
};
