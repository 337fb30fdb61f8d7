/*
 * Checks that the ranks of a launch were all given one job, which the collective functions take on
 * trust. Each is collective, and fails on every rank with a message that names a difference.
 */
#ifndef PNSIM_SAME_JOB_H
#define PNSIM_SAME_JOB_H

#include "pnsim/pnsim.h"

#ifdef __cplusplus
extern "C" {
#endif

/* `what` names the text in the message. NULL means that it was not given. */
PNSIM_API PnsimStatus pnsim_same_text(const char *what, const char *text, MPI_Comm comm);

/* The output must be written alike, or name one place. */
PNSIM_API PnsimStatus pnsim_same_job(const PnsimJob *job, MPI_Comm comm);

/*
 * Every key but host.isa. A file may lie in another folder on each rank, if its name is the same
 * and so are the contents of the copies that exist.
 */
PNSIM_API PnsimStatus pnsim_same_config(const PnsimConfig *config, MPI_Comm comm);

/* Its config as above, and its variants, seeds and groups. */
PNSIM_API PnsimStatus pnsim_same_sweep(const PnsimSweep *sweep, MPI_Comm comm);

#ifdef __cplusplus
}
#endif

#endif
