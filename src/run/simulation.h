/*
 * A simulation is the state of one training run. Each step of its life has a file:
 *
 *     simulation_open
 *     prepare.h      simulation_prepare, and any number of machines and listeners
 *     start.h        simulation_start
 *     resume.h       or simulation_prepare_saved, the same machines, simulation_restore
 *     advance.h      simulation_advance, as often as wanted
 *     checks.h       which checks its quality on the way
 *     checkpoints.h  or simulation_train, to the end
 *     evaluate.h     simulation_summarise
 *     save.h         simulation_save
 *     simulation_close
 *
 * Unless it says otherwise, such a function is collective, with the same status on every rank.
 */
#ifndef RUN_SIMULATION_H
#define RUN_SIMULATION_H

#include "data/dataset.h"
#include "exchange/events.h"
#include "pnsim/pnsim.h"
#include "record/journal.h"
#include "record/series.h"
#include "run/design.h"

/* This is how this rank has spent its time, and what earlier launches of the run spent in all. */
typedef struct {
    double train_seconds; /* includes the next two */
    double communication_seconds, pricing_seconds;
    double evaluate_seconds, write_seconds;
    double earlier_train_seconds;
    int64_t earlier_messages, earlier_bytes, earlier_collectives;
} HostUse;

/* Why a run has ended by a rule, and not by its length. Files store these values. */
enum { ENDING_NONE, ENDING_CONVERGED, ENDING_SHORT_OF_TARGET };

typedef struct Pnsim {
    Design design;       /* its own machine, then those that were added */
    Listener *listeners; /* each machine's ledger, and any others, in order of addition */
    int64_t default_pns; /* of a machine that leaves machine.pns unset */
    Transport transport;
    Dataset data;
    ModelSetup setup;
    Model *model;
    const char **weight_arrays; /* their paths and then NULL, once a program has asked */

    int64_t final_nodes; /* of a growing network, as far as growth.h has had to find them */
    bool knows_final_nodes;

    int64_t presentations;
    int64_t ending;
    bool is_evaluated;    /* the weights have not changed since the last evaluation */
    const char *changes;  /* of live keys and weights, as text; NULL for none */
    int64_t changed_keys; /* So many of those changes were to keys. */

    /* On rank 0: */
    uint64_t init_fingerprint; /* of the files that gave the first weights; 0 for none */
    const char *given_yaml;    /* the keys that its user gave; NULL if a stored run did not say */
    TextList earlier_inputs;   /* the files that a stored run was made from */
    TextList start_notices;    /* of its first launch */

    bool keeps_history; /* trace, evaluations and snapshots; a sweep turns it off before starting */
    Series trace, evaluations;    /* on rank 0 */
    IntegerList listed_snapshots; /* record.snapshots, ascending */
    Journal journal;
    Confusion confusions[ROW_SETS]; /* of the last evaluation */

    EventLog events;
    EventMerger merger;
    int64_t batch_size;
    HostUse host;
    Arena arena;
} Simulation;

/* Takes over the transport, also on failure. */
Status simulation_open(Transport transport, Simulation **simulation);
Status simulation_open_on(MPI_Comm comm, Simulation **simulation);

/* Takes NULL too. */
void simulation_close(Simulation *simulation);

/* None of the rest is collective. */

/* The listener must last as long as the simulation advances. */
void simulation_listen(Simulation *simulation, Listener *listener);

bool simulation_is_over(const Simulation *simulation);

/* Adds to `changes`, unless it is the latest entry there. */
Status simulation_note_change(Simulation *simulation, const char *what);

/* This is collective, and comes before any reading of the state, beyond the weights. */
void simulation_collect(Simulation *simulation);

/* Lists the model's tensors, then those of its own machine's ledger. */
Status simulation_list(Simulation *simulation, TensorList *list);

/* Lists those, then the curve, and the same of the added machines: all that a checkpoint keeps. */
Status simulation_list_all(Simulation *simulation, TensorList *list);

#endif
