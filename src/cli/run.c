#include "cli/cli.h"
#include "cli/progress.h"

static PnsimStatus run(const Arguments *arguments) {
    PnsimConfig *config = NULL;
    PnsimSummary *summary = NULL;
    const PnsimJob job = arguments_job(arguments, "presentations");
    PnsimStatus status = pnsim_same_job(&job, pnsim_world());
    if (status == PNSIM_OK)
        status = pnsim_agree(pnsim_world(), arguments_config(arguments, &config));
    if (status == PNSIM_OK)
        status = pnsim_same_config(config, pnsim_world());
    if (status == PNSIM_OK)
        status = pnsim_run(config, &job, pnsim_world(), &summary);
    progress_clear();
    if (summary && cli_speaks())
        pnsim_summary_write(summary, "", PNSIM_BRIEF, stdout);
    if (status == PNSIM_INTERRUPTED)
        cli_fail(status, "stopped by a signal, with a checkpoint in %s; --resume continues it",
                 job.output);
    pnsim_summary_destroy(summary);
    pnsim_config_destroy(config);
    return status;
}

const Command run_command = {
    .name = "run",
    .synopsis = "CONFIG -o RUN.h5 [--set KEY=VALUE]... [--force | --resume] [--no-mpi]",
    .purpose = "Train a network, and record its weights, traffic and cost.",
    .least_operands = 1,
    .most_operands = 1,
    .options = TAKES(OUTPUT) | TAKES(SET) | TAKES(FORCE) | TAKES(RESUME) | TAKES(NO_MPI),
    .required = TAKES(OUTPUT),
    .main = run,
};
