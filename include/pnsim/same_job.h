/*
 * These functions check that all ranks were given the same job, which the other collective
 * functions assume. Each is collective, and fails on every rank with a message that names a
 * difference.
 */
#ifndef PNSIM_SAME_JOB_H
#define PNSIM_SAME_JOB_H

#include "pnsim/pnsim.h"

#ifdef __cplusplus
extern "C" {
#endif

/* `what` names the text in the message. NULL means that it was not given. */
PNSIM_API PnsimStatus pnsim_same_text(const char *what, const char *text, MPI_Comm comm);

/* The output path must be the same text on every rank, or lead to the same file. */
PNSIM_API PnsimStatus pnsim_same_job(const PnsimJob *job, MPI_Comm comm);

/*
 * Compares every key except host.isa. A file may be in a different folder on each rank, if its name
 * is the same and all copies that exist have the same contents.
 */
PNSIM_API PnsimStatus pnsim_same_config(const PnsimConfig *config, MPI_Comm comm);

/* Compares the sweep's config as above, and also its variants, seeds and groups. */
PNSIM_API PnsimStatus pnsim_same_sweep(const PnsimSweep *sweep, MPI_Comm comm);

#ifdef __cplusplus
}
#endif

#endif
