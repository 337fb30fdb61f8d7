/* This starts and ends MPI, for programs that ask. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "pnsim/launch.h"
#include "transport/ancestors.h"
#include "transport/communicator.h"
#include "transport/transport.h"

/* The variables in which a launcher tells a task about itself. */
typedef struct {
    const char *sign;         /* set in every task */
    const char *rank, *tasks; /* `tasks` is NULL where the launcher does not say */
} Launcher;

/* The first that matches counts. Slurm is last, since the others inherit its variables. */
static const Launcher launchers[] = {
    {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_RANK", "PMI_SIZE"}, /* MPICH, Intel MPI, and srun --mpi=pmi2 */
    {"PMI_PORT", "PMI_ID", "PMI_SIZE"},
    {"PALS_RANKID", "PALS_RANKID", NULL},
    {"ALPS_APP_PE", "ALPS_APP_PE", NULL},
    {"PMIX_RANK", "PMIX_RANK", NULL},
    {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
};

typedef struct {
    const Launcher *launcher; /* NULL without one */
    long rank, tasks;         /* 0 where unknown */
} Task;

static long number_in(const char *variable) {
    const char *text = variable ? getenv(variable) : NULL;
    return text ? strtol(text, NULL, 10) : 0;
}

/* PMIx gives no count, but under srun --mpi=pmix Slurm's own is the right one. */
static bool defers_to_slurm(const Launcher *launcher) {
    const char *job = getenv("PMIX_NAMESPACE");
    return strcmp(launcher->sign, "PMIX_RANK") == 0 && getenv("SLURM_STEP_NUM_TASKS") &&
           (!job || strstr(job, "slurm.") == job);
}

/* Without --mpi, srun gives its tasks no way to find each other. */
static bool is_plain_srun(const Launcher *launcher) {
    return launcher == &launchers[COUNT_OF(launchers) - 1] && !getenv("PMIX_RANK");
}

/*
 * `srun --pty` gives its first task a terminal, and a command in that shell is no task. Where srun
 * offers MPI, it may be a task's script instead, unless job control shows that it was typed.
 */
static bool is_in_srun_shell(const Launcher *launcher) {
    if (!getenv("SLURM_PTY_PORT") || number_in(launcher->rank) != 0 ||
        number_in("SLURM_TASK_PID") == getpid())
        return false;
    return is_plain_srun(launcher) || (isatty(STDIN_FILENO) && getpgrp() != getsid(0));
}

/* A process that has only inherited a task's variables has no launcher. */
static Task this_task(void) {
    for (const Launcher *one = launchers; one < launchers + COUNT_OF(launchers); one++) {
        if (!getenv(one->sign) || defers_to_slurm(one))
            continue;
        if (is_in_srun_shell(one) || ancestor_runs_mpi(one->sign))
            break;
        return (Task){one, number_in(one->rank), number_in(one->tasks)};
    }
    return (Task){0};
}

/* A plain srun of one task has no MPI to offer. */
bool pnsim_launched(void) {
    const Task task = this_task();
    return task.launcher && !(is_plain_srun(task.launcher) && task.tasks == 1);
}

/* Alone, MPI_Init takes 0.3 s; and its quick mode fails when two processes start together. */
int pnsim_start_mpi(void) {
    int rank = 0;
    if (pnsim_launched()) {
        MPI_Init(NULL, NULL);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    }
    return rank;
}

/* MPI_Init aborts without a way to the launcher. A parent process may have closed MPICH's. */
static bool can_reach_launcher(const Launcher *launcher) {
    const bool is_closed = strcmp(launcher->sign, "PMI_RANK") == 0 && getenv("PMI_FD") &&
                           fcntl((int)number_in("PMI_FD"), F_GETFD) < 0;
    return !is_closed && !is_plain_srun(launcher);
}

PnsimStatus pnsim_join_tasks(int *rank) {
    const Task task = this_task();
    *rank = 0;
    if (!task.launcher || task.tasks == 1)
        return PNSIM_OK;
    int ranks = 1;
    if (can_reach_launcher(task.launcher)) {
        MPI_Init(NULL, NULL);
        MPI_Comm_rank(MPI_COMM_WORLD, rank);
        MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    }
    /* An MPI that does not know the launcher makes each task a world of its own, in silence. */
    const char *evidence = task.tasks > 1  ? task.launcher->tasks
                           : task.rank > 0 ? task.launcher->rank
                                           : NULL;
    if (ranks > 1 || !evidence)
        return PNSIM_OK;
    return INVALID("this is one of several tasks (%s=%ld), but MPI finds no others, so each would "
                   "run the whole job. Launch with the mpirun of the MPI that pnsim was built "
                   "with, or with srun --mpi=pmix (--mpi=pmi2 for MPICH); or, if each task has a "
                   "job of its own, add --no-mpi",
                   evidence, number_in(evidence));
}

MPI_Comm pnsim_world(void) {
    int started = 0;
    MPI_Initialized(&started);
    return started ? MPI_COMM_WORLD : MPI_COMM_NULL;
}

void pnsim_end_mpi(void) {
    if (pnsim_world() == MPI_COMM_NULL)
        return;
    /* A launcher kills the job when one rank exits with a failure, perhaps before rank 0 speaks. */
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}

PnsimStatus pnsim_agree(MPI_Comm comm, PnsimStatus status) {
    Communicator borrowed = {.comm = comm};
    Transport transport = {.ranks = 1, .communicator = &borrowed};
    if (comm != MPI_COMM_NULL) {
        MPI_Comm_size(comm, &transport.ranks);
        MPI_Comm_rank(comm, &transport.rank);
    }
    return transport_agree(&transport, status);
}
