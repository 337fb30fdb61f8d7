/*
 * A design is a config with everything derived, and the ledger of its machine. It makes no network
 * and sends no messages.
 */
#ifndef RUN_DESIGN_H
#define RUN_DESIGN_H

#include "models/model.h"
#include "record/curve.h"

/*
 * A listener hears of each batch on its own rank, with all ranks' events in order of presentation.
 */
typedef struct Listener {
    Status (*hear)(void *context, Range presentations, const Event *events, int64_t count);
    void *context;
    struct Listener *next;
} Listener;

/*
 * It starts as {0}; destroy it whatever happened. Its plan and ledger live in its config's arena.
 */
typedef struct Design {
    Config *config;
    const ModelKind *kind;
    Encoding encoding;
    const Plan *plan;
    Ledger *ledger;
    const StopConfig *stop; /* NULL unless its quality is checked */
    bool keeps_curve;       /* of a long run, even without stop keys; a sweep sets it */
    bool has_target;
    CurvePoint target;
    Curve curve;
    Listener listener;    /* charges the ledger */
    bool has_pn_per_rank; /* machine.pns was unset */
    struct Design *next;  /* another machine that prices the same training */
} Design;

/* Copies the config, and settles all that the data cannot change. */
Status design_begin(Design *design, const Config *config);

/* Says again how to encode rows, after a key has taken its value from the first weights. */
Status design_encode(Design *design);

/* Settles the model's keys and its plan. Where machine.pns is unset, it becomes `default_pns`. */
Status design_plan(Design *design, const Schema *schema, int64_t default_pns);

/* Then settles the machine's keys and makes its ledger. */
Status design_open_ledger(Design *design);

/* Does both. */
Status design_finish(Design *design, const Schema *schema, int64_t default_pns);

/* Gives the key of a target that needs classes, or NULL if it has none. */
const double *design_accuracy_target(const Design *design);

/* Refuses any such target, for rows that have no classes. */
Status design_refuse_accuracy(const Design *design);

/* Adds the figures that say what is simulated: the model, its seed and the group `data`. */
void design_describe(const Design *design, const Schema *schema, Summary *root);

void design_destroy(Design *design);

/* Gives the instruction set that host.isa stands for on this processor. */
Status design_isa(const Config *config, Isa *isa);

#endif
