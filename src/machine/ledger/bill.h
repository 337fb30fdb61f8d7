/* These work out what a ledger has cost so far, and report it. */
#ifndef MACHINE_LEDGER_BILL_H
#define MACHINE_LEDGER_BILL_H

#include "machine/ledger/area.h"

/* A bill is what a step has cost so far. */
typedef struct {
    Wide times;       /* that its passage counts */
    double tasks;     /* its work: once each time, or once per node where the nodes vary */
    Wide cycles;      /* that the array spent on it */
    Wide work_cycles; /* of those, on the busiest PN; the rest is exposed communication */
    Wide lead;        /* of those, before the first presentation */
    Wide transfer_cycles, busy_cycles; /* of its messages, and of their busiest link or port */
} Bill;

typedef struct {
    Traffic traffic;
    Wide cycles, exposed, hidden;
    Task work;
    double kept_bits;    /* that PNs have received as operands */
    double awake_cycles; /* of the mean PN */
} Totals;

/* A filter picks the steps to total. NULL stands for any phase or kind. */
typedef struct {
    const char *phase, *kind;
    bool without_reset, without_events;
} Filter;

/* bill.c */
Bill entry_bill(const Ledger *ledger, const Entry *entry);
Wide ledger_cycles(const Ledger *ledger);
Totals totals_of(const Ledger *ledger, Filter filter);

/* Says how often a step occurs in these presentations, events aside. */
int64_t entry_times(const Entry *entry, Range presentations);

/* Returns the kind of traffic that a part of its packets counts as, or NULL if it has none. */
const char *entry_kind(const Ledger *ledger, const Entry *entry, Part part);

/* Says whether it has such a part, and no earlier step sends that kind. */
bool entry_opens_kind(const Ledger *ledger, const Entry *entry, Part part);
bool entry_sends(const Ledger *ledger, const Entry *entry, Part part, const char *kind);

/* energy.c */
double task_joules(const Ledger *ledger, const Footprint *area, Task task);
double level_joules(const Footprint *area, const Traffic *traffic, int level);
double links_joules(const Ledger *ledger, const Footprint *area, const Traffic *traffic);
double totals_joules(const Ledger *ledger, const Footprint *area, const Totals *totals);
void components_describe(const Ledger *ledger, const Footprint *area, Summary *cost);
Use ledger_use(const Ledger *ledger, const Footprint *area, Filter filter);

/* summary.c */
double ledger_joules(const Ledger *ledger, const Footprint *area);

/* peak.c: returns the highest mean power over one period of updates, or NAN without memory. */
double ledger_peak_watts(const Ledger *ledger, const Footprint *area);

/* limits.c: adds what limits the step of this phase that took the most cycles. */
void limits_describe(const Ledger *ledger, const char *phase, Summary *group);

/* chips.c: `link_bits` has the total of each recorded link. */
Status chips_list_reports(const Ledger *ledger, const int64_t *link_bits, TensorList *list);

/* links.c */
Status links_list_reports(const Ledger *ledger, TensorList *list);

/* timeline.c */
Status timeline_list_reports(const Ledger *ledger, TensorList *list);

#endif
