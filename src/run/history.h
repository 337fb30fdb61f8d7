/* What a run keeps as it goes: the trace, evaluations and snapshots. None of it is priced. */
#ifndef RUN_HISTORY_H
#define RUN_HISTORY_H

#include "run/simulation.h"

/* Fills in `listed_snapshots`. */
Status history_prepare(Simulation *simulation);

/* Takes whatever row of the trace, evaluation or snapshot is due now. */
Status history_record(Simulation *simulation);

/* The next presentation count at which one is due; not collective. */
int64_t history_next(const Simulation *simulation);

#endif
