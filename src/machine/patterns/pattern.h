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
    Range pns;
    /* These two are for a feed or broadcasts. */
    bool floods; /* they fill the group, and so are no multicasts */
    Party users; /* one node on each PN of the transfer's `to` */
} Exchange;

/* Sets `floods` and `users` from the rest. A group with only some of the users is not filled. */
void exchange_find_users(Exchange *exchange);
bool exchange_has_users(const Exchange *exchange);
Status exchange_list_users(const Exchange *exchange, Arena *arena, Users *users);

/* A multicast may come from outside the exchange's group. */
static inline int exchange_scope(const Exchange *exchange) {
    return exchange->floods ? exchange->level : exchange->fabric->count - 1;
}

/* Gives the work of one broadcast beside its links, in hops. A multicast needs a route per user. */
static inline double broadcast_effort(const Exchange *exchange) {
    return (exchange->floods ? 1 : 4) * (double)exchange->users.nodes.count;
}

typedef struct {
    int64_t weight, *per_pn;
} SenderCount;

typedef struct {
    /* `passage` starts as {0}. */
    Status (*price)(const Exchange *exchange, Pricer *pricer, Passage *passage);
    /* Adds every packet to a burst. */
    Status (*list)(const Exchange *exchange, Burst *burst);
    /* Does what transfer_count does, for one exchange. */
    void (*count)(const Exchange *exchange, Part part, int64_t weight, int64_t *per_pn);
} PatternKind;

extern const PatternKind feed_pattern, all_to_all_pattern, all_reduce_pattern, relay_pattern,
    selected_pattern;

/* Adds the hand-overs of one replica's search among selected PNs. */
Status selected_search_list(const Transfer *transfer, int32_t replica, int32_t sequencer,
                            Arena *scratch, Burst *burst);

/* Adds the packets of a SEND_SUMS: each PN's part for a receiver, then each station's sum. */
Status sums_list(const Exchange *exchange, Party senders, Party receiving_nodes, Burst *burst);

/* Gives a SEND_REPORTS the cycles and the queues that it has without limit to its buffers. */
Status gather_time(const Exchange *exchange, Passage *passage);

/*
 * Adds a packet for all that a twin of `pn` sends to another in an all-reduce. `through` has, for
 * each replica, its values and those of the replicas before it.
 */
Status all_reduce_list(const Transfer *transfer, int32_t pn, const int64_t *through, Burst *burst);

/* Adds up the latencies on the longest way of a value, whose rounds follow one another. */
int64_t all_reduce_latency(const Fabric *fabric, const Transfer *transfer);

/* Calls pricer_run, for packets that take at least so long to pass all their rounds. */
Status all_reduce_run(Pricer *pricer, int64_t latency, Passage *passage);

/* A relay hands values over along the line, each cluster, a tree, or a grid's rows or columns. */
typedef struct {
    int32_t source, destination; /* PNs */
    int32_t count;               /* of hand-overs in a straight run, which load the links as one */
    int32_t from, to;            /* in a tree, the members; on a line, 0 */
    int64_t values;              /* that each carries */
    bool starts_line;
    bool crosses;  /* between chips */
    int32_t delay; /* cycles that the ripple through the comparators, and its lag, add */
    Route route;
} HandOver;

typedef Status TakeHandOver(void *context, const HandOver *hand_over);

/* Each hand-over is visited after those that it waits for. `may_join` allows runs. */
Status hand_overs_visit(const Exchange *exchange, bool outward, bool may_join, TakeHandOver *take,
                        void *context);

#endif
