/* The inside of a ledger. Its state is whole numbers, so no cut into batches can change a result.
 */
#ifndef MACHINE_LEDGER_ACCOUNT_H
#define MACHINE_LEDGER_ACCOUNT_H

#include "machine/ledger.h"
#include "machine/meters/meter.h"
#include "machine/processor.h"

/* What a step has cost. */
typedef struct {
    Wide times; /* of a fixed step */
    Wide tasks; /* its work: once each time, or once a node where the nodes vary */
    Wide messages, hops[LEVELS];
    Wide busiest;         /* messages on the busiest link between chips, summed over its times */
    Wide cycles;          /* that the array spent on it */
    Wide work_cycles;     /* of those, on the busiest PN; the rest is exposed communication */
    Wide transfer_cycles; /* exposed or hidden */
} Bill;

enum { MOST_STORED = 16 }; /* tensors of one step in a checkpoint */

/* One step of the plan on this machine. */
typedef struct {
    const PlanStep *step;
    Passage passage;  /* of one time, where its traffic is fixed */
    Wide work_cycles; /* of one task, on the busiest PN */
    Wide overlapped;  /* cycles of one time that pass during later presentations */
    double picojoules, pn_cycles, connections; /* of one task, over all PNs */
    Bill bill;
    Meter *meter;  /* of a logged step */
    Wide unpriced; /* presentations whose events a checkpoint did not hold the price of */
    bool found[MOST_STORED];
    int found_count;
} Entry;

struct Ledger {
    const Config *config;
    const Plan *plan;
    Fabric fabric;
    Entry *entries;
    int count;
    struct {
        int64_t presentations;
        int64_t nodes; /* that events have created */
    } so_far;

    int64_t fullest_pn; /* in memory */
    int64_t most_nodes; /* that a growing network has room for */
    Meter **meters;     /* by stream; NULL for the one that creates nodes */
};

#define FOR_EACH_ENTRY(entry, ledger)                                                        \
    for (Entry * (entry) = (ledger)->entries; (entry) < (ledger)->entries + (ledger)->count; \
         (entry)++)

static inline Wide wide_max(Wide a, Wide b) {
    return a > b ? a : b;
}

static inline Wide step_cycles(const Passage *passage, Wide work) {
    return passage->latency + wide_max(passage->busy, work);
}

void entry_charge(Entry *entry, int64_t times, Reading each);
/* Charges the step as often as these presentations have it, events aside, with so many tasks. */
void entry_charge_fixed(const Ledger *ledger, Entry *entry, Range presentations, int64_t tasks);

/* memory.c */
Status memory_check(Ledger *ledger, Arena *arena);
Status memory_refuse_growth(const Ledger *ledger);
/* Of the holdings with this name, or of all for NULL. */
Wide memory_bytes_on(const Ledger *ledger, const char *name, int64_t pn);
bool memory_is_first_of_name(const Plan *plan, const Holding *holding);

/* Whether no earlier step sends this entry's kind of message; false if it sends none. */
bool entry_opens_kind(const Ledger *ledger, const Entry *entry);
bool entry_sends(const Entry *entry, const char *kind);

#endif
