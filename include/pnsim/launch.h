/* Conveniences for a program's main. The library never calls these itself. */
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
 * Joins the other tasks of this launch, and gives the world rank. A task that has none does not
 * start MPI. Fails if MPI cannot find them, as under another MPI's launcher. Collective.
 */
PNSIM_API PnsimStatus pnsim_join_tasks(int *rank);

/*
 * MPI_Init, if a launcher started this process, for a program that needs MPI even as a single task.
 * Returns the world rank, and checks nothing. Collective.
 */
PNSIM_API int pnsim_start_mpi(void);

/* MPI_COMM_WORLD once MPI has been started, else MPI_COMM_NULL. Not collective. */
PNSIM_API MPI_Comm pnsim_world(void);

/* MPI_Finalize, once every rank is here. Collective. */
PNSIM_API void pnsim_end_mpi(void);

/* Gives every rank the status and message of the lowest rank that failed. Collective. */
PNSIM_API PnsimStatus pnsim_agree(MPI_Comm comm, PnsimStatus status);

#ifdef __cplusplus
}
#endif

#endif
