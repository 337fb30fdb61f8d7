/* This says when a network loses the nodes of dead PNs. The ledgers follow faults by themselves. */
#ifndef RUN_FAULTS_H
#define RUN_FAULTS_H

#include "run/simulation.h"

/* Gives the presentations after which nodes will be lost, or INT64_MAX. It is not collective. */
int64_t faults_next(const Simulation *simulation);

/* Both follow the start and each batch. Checks come in between, so no curve sees `at: end`. */
Status faults_strike_if_due(Simulation *simulation);
Status faults_strike_if_over(Simulation *simulation);

/* Tells the ledger's summary whether faults at the end are yet to come. It is not collective. */
void faults_note_progress(Simulation *simulation);

#endif
