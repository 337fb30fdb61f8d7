/*
 * Evaluates the variants of `sweep`, `estimate` and `price`, and fills a row for each. The command
 * gives a visitor, which feeds a variant from a training, from a replay or from nothing.
 *
 * All share one rule. A variant that is invalid or too small is a row with a problem, and the
 * others go on. The job is refused only if no variant works, or if the fault is in its input: a
 * value that its key never takes, or a file that cannot be used.
 */
#ifndef STUDY_EVALUATOR_H
#define STUDY_EVALUATOR_H

#include "run/simulation.h"
#include "study/data_cache.h"
#include "table/variants.h"

enum { KEPT_SCHEMAS = 64 };

/* It starts with its spec, and with its cache's settings. It owns its cache and its table. */
typedef struct {
    const SweepSpec *spec;
    DataCache cache;
    Frame *table;          /* Where keys are varied, a row starts with its name and its keys. */
    NoticeHandler callers; /* Only the first variant's notices reach it, since the rest repeat. */
    bool is_refused;
    int64_t failed, first_failed;
    char first_failure[MESSAGE_BYTES];
} Evaluator;

/* Calls `visit` with the config of each variant, and settles what it returns. */
typedef Status VariantVisitor(void *context, int64_t variant, Config *config);
Status evaluator_visit(Evaluator *evaluator, VariantVisitor *visit, void *context);

/* Gives a row of any table the name and the keys of a variant, from its config. */
Status variant_name_row(const SweepSpec *spec, int64_t variant, Config *config, Frame *table,
                        int64_t row);

/* The function of a DataLoader whose context is an evaluator. It reads through the cache. */
Status evaluator_load_data(Simulation *simulation, const void *context);

/* Applies the rule to a variant's status, and gives PNSIM_OK if the job goes on. */
Status evaluator_settle(Evaluator *evaluator, int64_t variant, Status status);

/* Passes `status` on, and marks a failure as a fault of the input. */
Status evaluator_refuse(Evaluator *evaluator, Status status);

/*
 * Passes a failure on, and leaves NULL. Otherwise it gives the finished table, with PNSIM_FAILED if
 * some variants failed.
 */
Status evaluator_close(Evaluator *evaluator, Status status, Frame **table);

#endif
