/* A step sends a transfer, which is a pattern of messages. */
#ifndef MACHINE_MESSAGE_H
#define MACHINE_MESSAGE_H

#include "machine/selection.h"

enum {
    SEQUENCER = -1, /* in place of a PN; it shares the router of PN 0 */
    UNICAST = -1,
};

/* This is one packet's worth of bits, as a row of a message trace has it. */
typedef struct {
    int32_t source, destination; /* PNs, or the sequencer; a broadcast has no destination */
    int scope;                   /* UNICAST, or the level whose group a broadcast fills */
    int64_t bits;
} Message;

/* These runs of PNs, which may overlap, use a broadcast. With none, it fills its group. */
typedef struct {
    const Range *runs;
    int64_t count;
} Users;

typedef enum {
    SEND_NOTHING,
    SEND_SEARCH, /* the least of one value from each node of `from` becomes known to all PNs */
    /*
     * Each node of `from` has `count` values for its twins in all other replicas.
     * If it is logged, an event is for node `from` / R of replica `from` % R, with `to` values.
     */
    SEND_ALL_REDUCE,
    SEND_FEED,       /* the sequencer sends `count` values to the PNs of `to` */
    SEND_BROADCASTS, /* each node of `from` sends a value to the PNs of `to` */
    SEND_PAIRS,      /* each node of `from` to each node of `to` */
    SEND_SUMS,       /* each PN of `from` to each node of `to`, added up at stations on the way */
    SEND_REPORTS,    /* each PN to the sequencer */
    /* The machine builds its searches from the rest. A model asks only for the slices' relay. */
    SEND_WIRED, /* all PNs drive one value, which settles bit by bit */
    /* In a relay, a PN passes a value on once its own has arrived. */
    SEND_ALONG_LINE,
    SEND_ALONG_SLICES, /* a value for each node of `from`, along the PNs of its cluster */
    SEND_ALONG_TREE,
    SEND_ALONG_ROWS, /* of a grid, but not those with empty places */
    SEND_ALONG_COLUMNS,
    SEND_INTO_SHORT_ROWS, /* along the columns, from the last full row on */
} Pattern;

static inline bool is_relay(Pattern pattern) {
    return pattern >= SEND_ALONG_LINE;
}

/* This says what becomes of the values of an all-reduce. */
typedef enum {
    ADD_ON_THE_WAY,
    PASS_ALL_ON,  /* they are compressed, so each must reach every replica */
    TO_STRIPES,   /* those of node i go only to its owner, which is replica i mod R */
    FROM_STRIPES, /* only the owner has them, and they reach every replica */
} Combining;

typedef struct {
    Pattern pattern;
    const char *kind;
    int bits; /* of one message */
    int64_t count;
    NodeSet from, to;       /* with no `to`, a feed or a broadcast is for every PN */
    const NodeSet *also_to; /* further nodes that use a feed */
    int also_count;
    bool is_sliced; /* a feed of inputs, of which each PN of a cluster uses only its slice */
    bool enters;    /* a feed comes from outside the machine, so replicas may share its sequencer */
    Combining combining;
    bool is_unpacked;     /* each logged message of a pair is a packet of its own */
    bool outward, inward; /* a relay's directions: away from its first PN, and back */
    /*
     * Each group of `level` does this by itself, with the first PN of each station taking part.
     * Below the top level, and in a replica, the first PN stands in for the sequencer.
     */
    bool per_level;
    int level;
    /*
     * A feed, the slices' relay or a search may be among these nodes' PNs alone. Such a search
     * brings the best `count` values to the sequencer, by the machine's kinds of `searches`.
     */
    const Selection *among;
    const ChoiceList *searches;
    int header_bits; /* by which such a feed finds its PNs, and tells them what to do */
} Transfer;

/* Counts the bits of a feed that reach one PN. */
static inline int64_t feed_bits_per_pn(const Transfer *feed) {
    return divide_up(feed->count, feed->is_sliced ? nodes_slices(feed->to) : 1) * feed->bits;
}

#endif
