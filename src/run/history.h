/* As it goes, a run keeps the trace, evaluations and snapshots. None of it is priced. */
#ifndef RUN_HISTORY_H
#define RUN_HISTORY_H

#include "run/simulation.h"

/* Fills in `listed_snapshots`. */
Status history_prepare(Simulation *simulation);

/* Takes whatever row of the trace, evaluation or snapshot is due now. */
Status history_record(Simulation *simulation);

/*
 * These are its two parts. A row of the trace is quick, and takes and gives this rank's own status:
 * one that has failed only joins in. Evaluations and snapshots take a pass over the data or the
 * network.
 */
Status history_record_trace(Simulation *simulation, Status own);
Status history_record_passes(Simulation *simulation);

/* This is not collective. */
bool history_pass_is_due(const Simulation *simulation);

/* Gives the next presentation count at which one is due. It is not collective. */
int64_t history_next(const Simulation *simulation);

#endif
