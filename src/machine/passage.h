/* A passage is what a step's messages cost on the links, once or summed over many times. */
#ifndef MACHINE_PASSAGE_H
#define MACHINE_PASSAGE_H

#include "machine/fabric.h"
#include "machine/tally.h"

/* A packet has two parts, which are reported as two kinds of traffic. */
typedef enum { PAYLOAD, ADDRESS, PARTS } Part;

typedef struct {
    Wide messages, bits;
    Wide level_bits[MOST_LEVELS]; /* once for each link that they cross */
    Wide wire_bits[MOST_LEVELS];  /* the same, with a long link counted as several */
    Wide busiest_bits;            /* on the busiest link between chips */
} Traffic;

typedef struct {
    Traffic traffic[PARTS];
    Wide cycles;
    Wide latency; /* of the longest route; work that uses the messages cannot start sooner */
    Wide busy;    /* cycles of the busiest link or port */
    Wide deepest[MOST_LEVELS + 1]; /* the most flits that waited for one link, or port */
    Wide slowest, bottleneck;      /* the cycles of the slowest time, and its busiest link */
    bool is_bound;                 /* `cycles` is a lower bound */
} Passage;

static inline void traffic_count(Traffic *traffic, int64_t messages, int64_t bits_each) {
    traffic->messages += messages;
    traffic->bits += (Wide)messages * bits_each;
}

/* So many bits cross so many links of one length. */
static inline void traffic_cross(Traffic *traffic, int level, int64_t bits, int64_t links,
                                 int64_t wire) {
    traffic->level_bits[level] += (Wide)bits * links;
    traffic->wire_bits[level] += (Wide)bits * (int64_t)(links * wire);
}

/* Adds so many times of `traffic`, one after another. */
void traffic_add(const Fabric *fabric, Traffic *sum, const Traffic *traffic, Wide times);

/* Adds so many copies of `each` that pass at the same time, on links of their own. */
void passage_join(const Fabric *fabric, Passage *all, const Passage *each, int64_t copies);

static inline void passage_note_bottleneck(Passage *passage, Wide cycles, Wide link) {
    if (cycles > passage->slowest) {
        passage->slowest = cycles;
        passage->bottleneck = link;
    }
}

/* The first `links` links have totals. All but `queues` hold a total less the one before. */
typedef struct {
    int32_t links;
    int64_t *bits[PARTS], *flits;
    int64_t *queues; /* the most flits that have waited */
    Tally *occupied; /* takes the flits of every link and port as well; or NULL */
    int64_t repeats; /* further times that all is added */
} LinkTotals;

/* Counts the links with totals: those between chips, and those within them unless they are many. */
int32_t links_recorded(const Fabric *fabric);

Status link_totals_create(const Fabric *fabric, Arena *arena, LinkTotals *totals);
void link_totals_clear(LinkTotals *totals);
void link_totals_join(LinkTotals *totals, const LinkTotals *more);

/* A total beyond 2^63 wraps, as it would in no real run. */
static inline void add_to_run(int64_t *changes, Range run, int64_t amount, int64_t repeats) {
    const uint64_t all = (uint64_t)amount * (uint64_t)(1 + repeats);
    changes[run.first] = (int64_t)((uint64_t)changes[run.first] + all);
    changes[range_end(run)] = (int64_t)((uint64_t)changes[range_end(run)] - all);
}

/* `totals` may be NULL, or have only queues. */
static inline void link_totals_add(LinkTotals *totals, Range run, int64_t bits,
                                   int64_t address_bits, int64_t flits) {
    if (totals && totals->occupied && flits > 0)
        tally_add(totals->occupied, run, flits * (1 + totals->repeats));
    if (!totals || !totals->flits || run.first >= totals->links)
        return;
    add_to_run(totals->bits[PAYLOAD], run, bits, totals->repeats);
    add_to_run(totals->flits, run, flits, totals->repeats);
    if (address_bits > 0)
        add_to_run(totals->bits[ADDRESS], run, address_bits, totals->repeats);
}

#endif
