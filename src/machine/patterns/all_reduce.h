/* What the twins of one PN, one in each replica, send to each other. */
#ifndef MACHINE_PATTERNS_ALL_REDUCE_H
#define MACHINE_PATTERNS_ALL_REDUCE_H

#include "machine/pricer.h"

typedef struct {
    int32_t pn;             /* the twin in the first replica */
    int64_t each;           /* the values of every twin; */
    const int64_t *through; /* or, for each replica, its own and those of the replicas before it */
} Twins;

/* Adds a packet for all that a twin sends to another, over all rounds. */
Status all_reduce_list(const Transfer *transfer, Twins twins, Burst *burst);

/* Adds up the latencies on the longest way of a value, whose rounds follow one another. */
int64_t all_reduce_latency(const Fabric *fabric, const Transfer *transfer);

/* Calls pricer_run, for packets that take at least so long to pass all their rounds. */
Status all_reduce_run(Pricer *pricer, int64_t latency, Passage *passage);

#endif
