/* This is the inside of a ledger. Its state is whole numbers, so no cut into batches changes it. */
#ifndef MACHINE_LEDGER_ACCOUNT_H
#define MACHINE_LEDGER_ACCOUNT_H

#include "machine/lanes.h"
#include "machine/ledger.h"
#include "machine/ledger/entry.h"
#include "machine/search.h"
#include "machine/silicon/datapath.h"

/* These are the cycles for which the fixed steps of a row occupy the busiest of each resource. */
typedef struct {
    Wide lanes;
    Wide links, links_with_update; /* or ports; too many only where that changes nothing */
    Wide search_links;             /* where the search has its own */
    Wide *flits;                   /* of a row and an update on each link and port; or NULL */
    Tally more;                    /* the flits of one step, or of one presentation's events */
    /* Where partial sums pass once for each node that a cluster has grown; or else NULL and 0. */
    Wide *row_flits, *relay_flits;
    int64_t further_relays; /* which `links` counts, but the flits do not */
} Loads;

typedef struct {
    double joules, seconds;
} Use;

/* A window's samples each stand for so many turns, from the first on: see samples.h. */
typedef struct {
    int64_t first, each;
} Window;

/* This is how far the samples have been charged. */
typedef struct {
    Window window;
    int64_t sample, until; /* the one in hand, and the turn at which the next begins */
    bool has_loads;        /* of this window, and no longer of the one before */
    bool takes_ring;       /* in inference, rather than even rows */
    RowPace all;           /* added up over the turns */
    int64_t metered;       /* the presentations whose power has been found, */
    Use use;               /* and what they took */
    double peak_watts;
} Sampling;

struct Ledger {
    const Config *config;
    const Plan *plan; /* with its search built */
    Search search;
    Fabric fabric;
    Lanes lanes;
    int64_t stages; /* of a lane */
    Entry *entries;
    int count;
    struct {
        int64_t presentations;
        int64_t nodes; /* that events have created */
    } so_far;
    struct {
        double presentation, earlier_peak_watts;
    } last_change;        /* of a live key; zero if there was none */
    bool has_last_change; /* whether a file held it */
    int64_t rows_in_flight;
    const Entry *update; /* the first step with a period, or NULL */
    int64_t reuse;       /* rows that take each step together */
    Loads loads;
    Loads *era_loads;        /* NULL unless the entries have eras */
    int64_t fullest_pn;      /* in memory */
    int64_t most_nodes;      /* that a growing network has room for */
    Meter **meters;          /* by stream; NULL for the one that creates nodes */
    struct Samples *samples; /* NULL unless the plan has a selector */
    Sampling sampling;
};

#define FOR_EACH_ENTRY(entry, ledger)                                                        \
    for (Entry * (entry) = (ledger)->entries; (entry) < (ledger)->entries + (ledger)->count; \
         (entry)++)

/* The replicas take a row each at once, and those count as one. */
static inline bool is_in_every_row(const Ledger *ledger, const Entry *entry) {
    return entry->step->when == WHEN_PRESENTED && entry->period == ledger->fabric.replicas;
}

static inline bool is_sent_ahead(const Ledger *ledger, const PlanStep *step) {
    return step->waits.only_to_work && ledger->config->machine.prefetch;
}

static inline int64_t update_period(const Ledger *ledger) {
    return ledger->update ? ledger->update->period : 1;
}

/* Counts a fixed step's times at its price before the faults, if it has another now. */
static inline Wide sound_times(const Ledger *ledger, const Entry *entry) {
    return entry->eras && ledger->fabric.faults ? entry->when_sound.times : 0;
}

/* Counts the tasks of those times. */
static inline double sound_tasks(const Ledger *ledger, const Entry *entry) {
    return sound_times(ledger, entry) ? (double)entry->when_sound.node_parts / NODE_PARTS : 0;
}

static inline double ledger_seconds(const Ledger *ledger, Wide cycles) {
    return (double)cycles / (ledger->config->machine.clock_mhz * 1e6);
}

#endif
