/*
 * One training run. simulation.c builds it, loop.c advances it, history.c and report.c watch it,
 * and save.c and resume.c take it to and from a file. Unless it says otherwise a function is
 * collective, with the same status on every rank.
 */
#ifndef RUN_SIMULATION_H
#define RUN_SIMULATION_H

#include "data/dataset.h"
#include "exchange/events.h"
#include "pnsim/pnsim.h"
#include "record/journal.h"
#include "record/series.h"
#include "run/design.h"

/* How this rank has spent its time, and what earlier launches of the run spent in all. */
typedef struct {
    double train_seconds; /* includes the next two */
    double communication_seconds, pricing_seconds;
    double evaluate_seconds, write_seconds;
    double earlier_train_seconds;
    int64_t earlier_messages, earlier_bytes;
} HostUse;

#define INIT_FINGERPRINT_PATH "state/init_fingerprint"

typedef struct Pnsim {
    Design design; /* its own machine, then any that listen */
    Transport transport;
    Dataset data;
    ModelSetup setup;
    Model *model;

    int64_t presentations;
    int64_t converged;   /* a flag, stored as it is */
    const char *changes; /* of live keys, as text; NULL for none */

    /* On rank 0: */
    uint64_t init_fingerprint; /* of the files that gave the first weights; 0 for none */
    TextList earlier_inputs;   /* the files that a stored run was made from */

    bool keeps_history; /* trace, evaluations and snapshots; a sweep turns it off before starting */
    Series trace, evaluations;    /* on rank 0 */
    IntegerList listed_snapshots; /* record.snapshots, ascending */
    Journal journal;

    EventLog events;
    EventMerger merger;
    int64_t batch_size;
    HostUse host;
    Arena arena;
} Simulation;

/*
 * Takes over the transport, also on failure. Then comes simulation_prepare and simulation_start, or
 * simulation_resume; and pnsim_destroy whatever happened.
 */
Status simulation_open(Transport transport, Simulation **simulation);
Status simulation_open_on(MPI_Comm comm, Simulation **simulation);

/* Loads the data and resolves the config. Where machine.pns is unset, it becomes `default_pns`. */
Status simulation_prepare(Simulation *simulation, const Config *config, const PnsimRows *rows,
                          int64_t default_pns);

/* Prices the same training for a config that differs in no key that changes learning. */
Status simulation_listen(Simulation *simulation, const Config *config, const Design **listener);

/* Builds the network, which is left without weights. */
Status simulation_allocate(Simulation *simulation);

/* Builds the network, gives it its first weights and resets the array. */
Status simulation_start(Simulation *simulation);

/*
 * Checks the config, data and first weights against a result file, whose keys fill in those that
 * the config leaves unset. Unless the run has ended and `skip_ended`, loads it.
 */
Status simulation_resume(Simulation *simulation, const char *path, const Config *config,
                         const PnsimRows *rows, bool skip_ended);

/* Not collective: the model's tensors, then the ledger's. */
Status simulation_list(Simulation *simulation, TensorList *list);

/* Fills in `listed_snapshots`. */
Status simulation_sort_snapshots(Simulation *simulation);

/* Takes whatever row of the trace, evaluation or snapshot is due now, and `init_fingerprint`. */
Status simulation_record(Simulation *simulation);

/* The next presentation count at which one is due; not collective. */
int64_t simulation_next_record(const Simulation *simulation);

/* Adds the metrics on the training data, and under `test` those on data.test. */
Status simulation_evaluate(Simulation *simulation, Summary *metrics);

typedef enum {
    DETAIL_WHOLE,
    DETAIL_QUICK,      /* without a pass over the data */
    DETAIL_CHECKPOINT, /* also still "interrupted", and snapshots stay in the journal */
} Detail;

/* Both give a summary, or NULL on failure. */
Status simulation_summarise(Simulation *simulation, Detail detail, Summary **summary);
Status simulation_save(Simulation *simulation, const char *path, Detail detail, Summary **summary);

#endif
