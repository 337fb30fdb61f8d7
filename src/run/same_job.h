/*
 * Compares what the ranks of a launch were asked to do. Digests travel in place of the whole.
 * Each function is collective.
 */
#ifndef RUN_SAME_JOB_H
#define RUN_SAME_JOB_H

#include "pnsim/same_job.h"
#include "transport/transport.h"

#define DIFFERENT(format, ...)                                                                  \
    INVALID("the ranks were given different jobs: " format ". The ranks of one launch share a " \
            "job; to give each rank its own job, add --no-mpi",                                 \
            __VA_ARGS__)

/* Tells whether the ranks that have a digest all have the same. */
bool ranks_share_digest(Transport *world, bool has_digest, uint64_t digest);

Status ranks_compare_text(Transport *world, const char *what, const char *text);
Status ranks_compare_config(Transport *world, const void *given);

/* Calls `compare` where the communicator has more than one rank. */
Status ranks_compare(MPI_Comm comm, Status (*compare)(Transport *world, const void *subject),
                     const void *subject);

#endif
