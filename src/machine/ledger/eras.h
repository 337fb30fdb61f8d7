/* This is what faults do to a ledger: when they strike, and what they take. */
#ifndef MACHINE_LEDGER_ERAS_H
#define MACHINE_LEDGER_ERAS_H

#include "machine/ledger/area.h"

/* Inference follows all training, so its machine has any faults from the start. */
Faults *faults_from_start(const Config *config, const Plan *plan);

/* Returns INT64_MAX unless they strike between two of the presentations that are charged. */
int64_t faults_strike_at(const Ledger *ledger);

/* Keeps the present prices as those of an era. */
Status era_keep(Ledger *ledger, EraName name, Arena *arena);

/* Takes up the prices that hold for a presentation, and returns where they end. */
int64_t era_enter(Ledger *ledger, int64_t presentation);

/* Follows the last charge before the faults strike. */
void era_close(Ledger *ledger);

/* casualties.c */
int64_t nodes_lost(const Ledger *ledger, const Faults *faults, NodeSet nodes);
bool casualties_take_all(const Ledger *ledger, const Faults *faults);
void casualties_describe(const Ledger *ledger, const Footprint *area, Summary *root);
void casualties_list_reports(const Ledger *ledger, TensorList *list);

#endif
