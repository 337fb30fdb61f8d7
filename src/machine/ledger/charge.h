/* These charge a ledger for its presentations, and take off what overlaps. */
#ifndef MACHINE_LEDGER_CHARGE_H
#define MACHINE_LEDGER_CHARGE_H

#include "machine/ledger/account.h"

/* In a recurrence, so many rows can never take fewer than so many cycles. */
typedef struct {
    Wide cycles;
    int64_t rows;
} Recurrence;

/* These are the cycles of each row of a span. */
typedef struct {
    Wide alone;      /* of its steps, one after another */
    Wide path;       /* the same, less what is sent ahead */
    Wide lanes;      /* of the busiest PN */
    Wide parameters; /* on the links of the inputs */
    Wide busiest;    /* of any resource */
    Recurrence recurrence;
    Wide update;    /* of the steps between two groups of rows */
    Wide joining;   /* that each further row adds to the path of those that go together */
    Wide gathering; /* by which they delay an empty machine, beyond their turns at the busiest part
                     */
} RowTime;

/* advance.c: charges what follows from the schedules alone. */
void ledger_follow_schedules(Ledger *ledger, Range presentations);

/* Charges a plan of inference afresh, for the nodes that there are now. */
Status ledger_charge_pass(Ledger *ledger);

/* state.c: takes back what ledger_follow_schedules has charged to a step. */
void entry_forget_schedules(Entry *entry);

/* loads.c: once the steps are priced and have their meters. */
Status loads_find(Ledger *ledger, Arena *arena, Arena *scratch);

/* Counts the relay of partial sums once for each of so many nodes in a cluster. */
void loads_follow_growth(Ledger *ledger, int64_t nodes);

/* Returns the cycles of the busiest link, with the events since the last call on top of a row. */
Wide loads_take_events(Ledger *ledger);

/* overlap.c */
bool can_overlap(const Ledger *ledger, const Entry *entry);

/* Times a row of the current span, and notes each entry's part in it. */
RowTime overlap_time_row(Ledger *ledger);
void overlap_charge(Ledger *ledger, const RowTime *row, Range presentations);

/* One presentation's events have taken `cycles`, and with them its busiest link takes `links`. */
void overlap_charge_events(Ledger *ledger, const RowTime *row, int64_t presentation, Wide cycles,
                           Wide links);

#endif
