/* Estimates every variant of a sweep, which feeds the evaluator from no training at all. */
#include "run/estimate.h"

#include "pnsim/price.h"
#include "study/evaluator.h"
#include "study/idle_axes.h"

static Status estimate_variant(void *context, int64_t variant, Config *config) {
    Evaluator *evaluator = context;
    Summary *summary;
    TRY(estimate_with(config, (DataLoader){evaluator_load_data, evaluator}, &summary));
    const Status status = frame_put_summary(evaluator->table, variant, summary);
    summary_destroy(summary);
    return status;
}

/* An estimate that leaves out some phases must not win against one that has them all. */
static Status mark_incomplete(const Evaluator *evaluator) {
    Frame *table = evaluator->table;
    Column *phases = frame_find(table, "cost.data_dependent_phases");
    int64_t incomplete = 0;
    for (int64_t row = 0; row < table->rows; row++)
        incomplete += column_text(phases, row) != NULL;
    if (phases && incomplete + evaluator->failed == table->rows) {
        phases->is_headline = true;
        return PNSIM_OK;
    }
    for (int64_t row = 0; row < table->rows; row++)
        if (column_text(phases, row))
            TRY(table_put_problem(table, row, "leaves out what depends on the data",
                                  column_text(phases, row)));
    return PNSIM_OK;
}

static Status estimate_all(PnsimSweep sweep, SweepSpec *spec, Evaluator *evaluator) {
    sweep.seeds = 1;
    TRY(sweep_spec_read(&sweep, spec));
    TRY(sweep_spec_check_idle_keys(spec, false));
    TRY(evaluator_visit(evaluator, estimate_variant, evaluator));
    return mark_incomplete(evaluator);
}

PnsimStatus pnsim_estimate_sweep(const PnsimSweep *sweep, PnsimTable **table) {
    SweepSpec spec;
    Evaluator evaluator = {&spec, .cache = {KEPT_SCHEMAS, .has_no_rows = true}};
    const Status status =
        evaluator_close(&evaluator, estimate_all(*sweep, &spec, &evaluator), table);
    sweep_spec_close(&spec);
    return status;
}
