/* A ledger counts every simulated message, cycle and joule of one machine, without MPI or I/O. */
#ifndef MACHINE_LEDGER_H
#define MACHINE_LEDGER_H

#include "base/figure.h"
#include "base/summary.h"
#include "base/tensor.h"
#include "config/config.h"
#include "machine/event.h"
#include "machine/fabric.h"

typedef struct Plan Plan; /* a model's phases as data: see plan.h */
typedef struct Ledger Ledger;

/*
 * Derives the machine's unset keys, and refuses a network that does not fit it.
 * machine.pns is a number by now. The config and the plan outlive the ledger.
 */
Status ledger_create(Config *config, const Plan *plan, Arena *arena, Ledger **ledger);

/*
 * Gives the config the faults that its keys ask for, on the machine of this plan. If that sets its
 * `living`, the model must plan again.
 */
Status ledger_draw_faults(Config *config, const Plan *plan);

/* Derives the same keys, and prices nothing. */
Status ledger_settle(Config *config, const Plan *plan, Arena *arena);

const Fabric *ledger_fabric(const Ledger *ledger);
int64_t ledger_stages(const Ledger *ledger);

/*
 * A network may grow to `most` nodes. Once it has the number returned, a machine that is built for
 * `most` takes at most about 1% longer than one built for its true size.
 */
int64_t ledger_nodes_that_matter(const Ledger *ledger, int64_t most);

/* Gives the rows that would share a read if the plan's network grew to so many nodes. */
Status ledger_find_reuse(Config *config, const Plan *plan, int64_t nodes, int64_t *reuse);

/* Charges the next presentations. `events` are all ranks', in order of presentation. */
Status ledger_advance(Ledger *ledger, Range presentations, const Event *events, int64_t count);

/* A live key, at `field` in the config, is about to take a new value for the next presentations. */
void ledger_change_key(Ledger *ledger, const void *field);

/* Adds the groups `machine`, `levels`, `traffic` and `cost`. */
Status ledger_summarise(const Ledger *ledger, Summary *root);
extern const Figure ledger_figures[];

/* Adds the running totals of a row of the trace: always the same figures, and cheap to find. */
void ledger_probe(const Ledger *ledger, Summary *row);

typedef struct {
    double messages, bits, cycles, seconds, joules;
} Spending;

/* Returns the totals so far. They are NAN if memory runs out. */
Spending ledger_spending(const Ledger *ledger);

/* These are in cycles, for a row of each replica, and leave out whatever comes between rows. */
typedef struct {
    double pace;    /* from one row to the next, with as many in flight as the plan allows */
    double latency; /* of one row alone, from when the sequencer sends it */
} RowPace;

/* Where the nodes that work vary, it holds for the last presentation that was charged. */
RowPace ledger_row_pace(Ledger *ledger);

/* Lists what a checkpoint keeps; check arena_status() after. Every rank holds the same ledger. */
void ledger_list_state(Ledger *ledger, TensorList *list);

/* Lists its reports per PN, link, chip and step, which take a pass over the machine. */
Status ledger_list_reports(const Ledger *ledger, TensorList *list);

/* ---- Message traces ---- */

typedef struct {
    Status (*write)(void *context, int64_t step, Message message, Users users);
    void *context;
    int64_t steps; /* so far */
} TraceWriter;

/*
 * Writes the packets of these presentations, and charges for nothing. Presentations from 0 begin
 * with the reset. Relays and sums take a step for each hop.
 */
Status ledger_write_trace(Ledger *ledger, Range presentations, const Event *events, int64_t count,
                          TraceWriter *writer);

#define TRACE_MOST_BITS INT64_C(1000000000000000)

/* Makes a ledger without a model, which is given one step's messages after another. */
Status ledger_create_for_trace(Config *config, Arena *arena, Ledger **ledger);

/* Says whether the machine has a mesh or a torus, whose stations can be numbered in two ways. */
bool ledger_needs_numbering(const Ledger *ledger);

/* Returns the PN that a trace means by this number, which may be past the last. */
int64_t ledger_traced_pn(const Ledger *ledger, int64_t number);

/* Its PNs and its scope must be the machine's. One from a PN to itself costs nothing, and
 * one with a dead end is never sent. */
Status ledger_send(Ledger *ledger, Message message, Users users);
Status ledger_end_step(Ledger *ledger);

#endif
