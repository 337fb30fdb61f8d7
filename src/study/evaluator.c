#include "study/evaluator.h"

#include <inttypes.h>

#include "transport/cancel.h"

static bool has_variants(const SweepSpec *spec) {
    return spec->axis_count > 0 || spec->named;
}

Status variant_name_row(const SweepSpec *spec, int64_t variant, Config *config, Frame *table,
                        int64_t row) {
    const char *label = sweep_spec_label(spec, variant, config, &config->arena);
    TRY(arena_status(&config->arena));
    TRY(table_name_row(table, row, label, sweep_spec_name(spec, variant)));
    for (int index = 0, keys = key_count(); index < keys; index++)
        if (spec->differs[index])
            TRY(table_put_key(table, row, sweep_spec_key_name(spec, index),
                              sweep_spec_key_text(spec, config, index, &config->arena),
                              sweep_spec_axis(spec, index)));
    return arena_status(&config->arena);
}

Status evaluator_refuse(Evaluator *evaluator, Status status) {
    evaluator->is_refused |= status != PNSIM_OK;
    return status;
}

Status evaluator_load_data(Simulation *simulation, const void *context) {
    Evaluator *evaluator = (Evaluator *)context;
    const Design *design = &simulation->design;
    return evaluator_refuse(evaluator, data_cache_get(&evaluator->cache,
                                                      data_cache_key(evaluator->spec, design),
                                                      design, &simulation->transport,
                                                      &simulation->data, &(CachedData *){0}));
}

Status evaluator_settle(Evaluator *evaluator, int64_t variant, Status status) {
    if (status == PNSIM_OK)
        return PNSIM_OK;
    const bool is_a_row = status == PNSIM_INVALID && !evaluator->is_refused;
    if (is_a_row)
        TRY(table_put_problem(evaluator->table, variant, "failed", pnsim_error()));
    if (has_variants(evaluator->spec))
        error_set("%s (in the variant %s)", pnsim_error(),
                  column_text(frame_find(evaluator->table, "variant"), variant));
    if (!is_a_row)
        return status;
    if (evaluator->failed++ == 0 || variant < evaluator->first_failed) {
        evaluator->first_failed = variant;
        snprintf(evaluator->first_failure, MESSAGE_BYTES, "%s", pnsim_error());
    }
    return evaluator->failed < evaluator->spec->variants ? PNSIM_OK
                                                         : INVALID("%s", evaluator->first_failure);
}

static Status visit_one(Evaluator *evaluator, int64_t variant, VariantVisitor *visit,
                        void *context) {
    TRY(cancel_check());
    Config *config = NULL;
    Status status = sweep_spec_config(evaluator->spec, variant, &config);
    if (status == PNSIM_OK && has_variants(evaluator->spec))
        status = variant_name_row(evaluator->spec, variant, config, evaluator->table, variant);
    if (status == PNSIM_OK)
        status = evaluator_settle(evaluator, variant, visit(context, variant, config));
    config_destroy(config);
    return status;
}

Status evaluator_visit(Evaluator *evaluator, VariantVisitor *visit, void *context) {
    Status status = frame_create(evaluator->spec->variants, &evaluator->table);
    evaluator->callers = notice_redirect((NoticeHandler){0});
    for (int64_t variant = 0; status == PNSIM_OK && variant < evaluator->spec->variants;
         variant++) {
        notice_redirect(variant == 0 ? evaluator->callers : (NoticeHandler){0});
        status = visit_one(evaluator, variant, visit, context);
    }
    notice_redirect(evaluator->callers);
    return status;
}

Status evaluator_close(Evaluator *evaluator, Status status, Frame **table) {
    data_cache_close(&evaluator->cache);
    *table = evaluator->table;
    TRY(frame_keep_if(status == PNSIM_OK ? table_finish(*table, IN_PRICES) : status, table));
    if (evaluator->failed == 0)
        return PNSIM_OK;
    return FAILED("%" PRId64 " of %" PRId64 " designs failed; the first: %s", evaluator->failed,
                  (*table)->rows, evaluator->first_failure);
}
