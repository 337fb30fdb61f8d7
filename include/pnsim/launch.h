/* These are conveniences for a program's main. The library never calls them itself. */
#ifndef PNSIM_LAUNCH_H
#define PNSIM_LAUNCH_H

#include <mpi.h>
#include <stdbool.h>

#include "pnsim/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Whether mpirun or srun started this process. Not collective. */
PNSIM_API bool pnsim_launched(void);

/*
 * Starts MPI if the launcher started several tasks, and gives the rank in MPI_COMM_WORLD. Fails if
 * MPI cannot find the other tasks, as happens under the launcher of another MPI. Collective.
 */
PNSIM_API PnsimStatus pnsim_join_tasks(int *rank);

/*
 * Calls MPI_Init if a launcher started this process, even as a single task. Returns the rank in
 * MPI_COMM_WORLD, and does not check that MPI found the other tasks. Collective.
 */
PNSIM_API int pnsim_start_mpi(void);

/* MPI_COMM_WORLD once MPI has been started, else MPI_COMM_NULL. Not collective. */
PNSIM_API MPI_Comm pnsim_world(void);

/* Waits for every rank, and then calls MPI_Finalize. Collective. */
PNSIM_API void pnsim_end_mpi(void);

/* Gives every rank the status and message of the lowest rank that failed. Collective. */
PNSIM_API PnsimStatus pnsim_agree(MPI_Comm comm, PnsimStatus status);

#ifdef __cplusplus
}
#endif

#endif
