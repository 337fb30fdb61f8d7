/* The account of one machine: every simulated message, cycle and joule of a run. No MPI, no I/O. */
#ifndef MACHINE_LEDGER_H
#define MACHINE_LEDGER_H

#include "base/summary.h"
#include "base/tensor.h"
#include "config/config.h"
#include "machine/event.h"

typedef struct Plan Plan; /* a model's phases as data: see plan.h */
typedef struct Ledger Ledger;

/*
 * Derives the machine's unset keys, refuses a network that does not fit it, and charges the reset.
 * machine.pns is a number by now. The config and the plan outlive the ledger.
 */
Status ledger_create(Config *config, const Plan *plan, Arena *arena, Ledger **ledger);

/* Charges the next presentations. `events` are all ranks', in order of presentation. */
Status ledger_advance(Ledger *ledger, Range presentations, const Event *events, int64_t count);

/* Adds the groups `machine`, `traffic` and `cost`. */
Status ledger_summarise(const Ledger *ledger, Summary *root);

/* Adds the running totals of a row of the trace: always the same figures, and cheap to find. */
void ledger_probe(const Ledger *ledger, Summary *row);

/* Lists what a checkpoint keeps; check arena_status() after. Every rank holds the same ledger. */
void ledger_list_state(Ledger *ledger, TensorList *list);

/* Lists its reports per PN and per link, which take a pass over the machine. */
Status ledger_list_reports(const Ledger *ledger, TensorList *list);

#endif
