#include "pnsim/apply.h"

#include "cli/cli.h"

/* Only rank 0's data and settings would count, so another task's must not be lost in silence. */
static PnsimStatus check_same_data(const Arguments *arguments) {
    PnsimStatus status = pnsim_same_text("the data", arguments->operands[1], pnsim_world());
    for (const char **setting = arguments->values[OPTION_SET]; status == PNSIM_OK; setting++) {
        status = pnsim_same_text("--set", *setting, pnsim_world());
        if (!*setting)
            break;
    }
    return status;
}

static PnsimStatus apply(const Arguments *arguments) {
    const PnsimStatus status = check_same_data(arguments);
    return status != PNSIM_OK
               ? status
               : pnsim_apply_on(arguments->operands[0], arguments->operands[1],
                                arguments->values[OPTION_SET], stdout, pnsim_world());
}

const Command apply_command = {
    .name = "apply",
    .synopsis = "RUN.h5 DATA [--set data.key=value]... [--no-mpi]",
    .purpose = "Apply a trained network to data, and print one CSV row of results per input row.",
    .least_operands = 2,
    .most_operands = 2,
    .options = TAKES(SET) | TAKES(NO_MPI),
    .main = apply,
};
