/* A pattern turns a fixed transfer into packets, within one group of the machine. */
#ifndef MACHINE_PATTERNS_PATTERN_H
#define MACHINE_PATTERNS_PATTERN_H

#include "machine/flow.h"
#include "machine/pricer.h"

/* An exchange is a transfer among some PNs, which lie within one group. */
typedef struct {
    const Fabric *fabric;
    const Transfer *transfer;
    int level;
    int32_t group;
    Party members; /* one node on each PN that takes part */
    int32_t head;  /* the sequencer, or the PN that stands in for it */
    bool fills_group;
} Exchange;

typedef struct {
    int64_t weight, *per_pn;
} SenderCount;

typedef struct {
    /* `passage` starts as {0}. */
    Status (*price)(const Exchange *exchange, Pricer *pricer, Passage *passage);
    /* Adds every packet to a burst. */
    Status (*list)(const Exchange *exchange, Burst *burst);
    /* Adds `weight` for each message, or address, that each PN sends. The sequencer's go to PN 0.
     */
    void (*count)(const Exchange *exchange, Part part, int64_t weight, int64_t *per_pn);
} PatternKind;

extern const PatternKind feed_pattern, all_to_all_pattern, all_reduce_pattern, relay_pattern;

/* Adds the packets of a SEND_SUMS: each PN's part for a receiver, then each station's sum. */
Status sums_list(const Exchange *exchange, Party senders, Party receiving_nodes, Burst *burst);

/* Gives a SEND_REPORTS the cycles and the queues that it has without limit to its buffers. */
Status gather_time(const Exchange *exchange, Passage *passage);

#endif
