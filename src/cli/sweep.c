#include "cli/cli.h"
#include "cli/progress.h"
#include "cli/resources.h"

static PnsimStatus sweep(const Arguments *arguments) {
    char example[PATH_MAX];
    PnsimSweep asked = {.path = resource_config(arguments->operands[0], example),
                        .sets = arguments->values[OPTION_SET],
                        .varies = arguments->values[OPTION_VARY]};
    const PnsimJob job = arguments_job(arguments, "runs");
    PnsimStudy *study = NULL;
    PnsimStatus status = pnsim_same_job(&job, pnsim_world());
    if (status == PNSIM_OK)
        status = option_same_count(arguments, OPTION_SEEDS, &asked.seeds);
    if (status == PNSIM_OK)
        status = option_same_count(arguments, OPTION_GROUP, &asked.group);
    if (status == PNSIM_OK)
        status = pnsim_same_sweep(&asked, pnsim_world());
    if (status == PNSIM_OK)
        status = pnsim_sweep(&asked, &job, pnsim_world(), &study);
    progress_clear();
    const PnsimStatus shown = study ? pnsim_study_write(study, PNSIM_TEXT, stdout) : PNSIM_OK;
    pnsim_study_destroy(study);
    return status != PNSIM_OK ? status : shown;
}

const Command sweep_command = {
    .name = "sweep",
    .synopsis = "CONFIG -o STUDY.h5 [--vary KEY=A,B,C]... [--seeds N] [--group N] "
                "[--set KEY=VALUE]... [--force | --resume] [--no-mpi]",
    .purpose = "Run every variant of a config with several seeds, and compare their costs.",
    .least_operands = 1,
    .most_operands = 1,
    .options = TAKES(OUTPUT) | TAKES(VARY) | TAKES(SEEDS) | TAKES(GROUP) | TAKES(SET) |
               TAKES(FORCE) | TAKES(RESUME) | TAKES(NO_MPI),
    .required = TAKES(OUTPUT),
    .main = sweep,
};
