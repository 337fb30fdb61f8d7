/* An estimate of every variant of a sweep. */
#include "run/estimate.h"

#include <inttypes.h>

#include "base/hash.h"
#include "data/builtin.h"
#include "pnsim/price.h"
#include "price/machines.h"
#include "study/data_cache.h"
#include "study/idle_axes.h"

/* The data sets whose schemas are kept, so that each is read once. */
enum { KEPT_SCHEMAS = 64 };

typedef struct {
    uint64_t shape;
    Schema schema;
    Arena arena;
} KeptSchema;

typedef struct {
    Machines machines;
    KeptSchema kept[KEPT_SCHEMAS];
    int64_t loads;
    bool has_data; /* the variant at hand has passed the checks of its keys and its data */
    int64_t failed;
    char first_failure[MESSAGE_BYTES];
} Estimates;

static Status find_schema(Estimates *job, const Design *design, Schema *schema) {
    const Config *config = design->config;
    const uint64_t shape = hash_term(data_cache_key(&job->machines.spec, design),
                                     source_is_generated(config->data.source) ? config->seed : 0);
    TRY(arena_status(&config->arena));
    KeptSchema *kept = job->kept, *end = kept + min64(job->loads, KEPT_SCHEMAS);
    while (kept < end && kept->shape != shape)
        kept++;
    if (kept == end) {
        kept = &job->kept[job->loads++ % KEPT_SCHEMAS];
        arena_free(&kept->arena);
        *kept = (KeptSchema){.shape = shape};
        TRY(dataset_describe(config, &design->encoding, &kept->arena, &kept->schema));
    }
    *schema = kept->schema;
    job->has_data = true;
    return PNSIM_OK;
}

static Status load_schema(Simulation *simulation, const void *context) {
    return find_schema((Estimates *)context, &simulation->design, &simulation->data.schema);
}

/* As in a sweep, bad keys or data end the job, and a machine that cannot work has a failed row. */
static Status estimate_variant(void *context, int64_t variant, Config *config) {
    Estimates *job = context;
    VariantTable *table = job->machines.table;
    Summary *summary;
    job->has_data = false;
    Status status = estimate_with(config, (DataLoader){load_schema, job}, &summary);
    if (status == PNSIM_OK)
        status = variant_table_put_summary(table, variant, summary);
    summary_destroy(summary);
    if (status != PNSIM_INVALID || !job->has_data)
        return status;
    TRY(variant_table_put_problem(table, variant, "failed", pnsim_error()));
    machines_blame(&job->machines, variant, status);
    if (job->failed++ == 0)
        snprintf(job->first_failure, sizeof job->first_failure, "%s", pnsim_error());
    return PNSIM_OK;
}

/* An estimate that leaves out some phases must not win against one that has them all. */
static Status mark_incomplete(Estimates *job) {
    VariantTable *table = job->machines.table;
    TableColumn *phases = variant_table_find(table, "cost.data_dependent_phases");
    int64_t incomplete = 0;
    for (int64_t row = 0; row < table->rows; row++)
        incomplete += table_column_text(phases, row) != NULL;
    if (phases && incomplete + job->failed == table->rows) {
        phases->is_headline = true;
        return PNSIM_OK;
    }
    for (int64_t row = 0; row < table->rows; row++)
        if (table_column_text(phases, row))
            TRY(variant_table_put_problem(table, row, "leaves out what depends on the data",
                                          table_column_text(phases, row)));
    return PNSIM_OK;
}

static Status estimate_all(Estimates *job, const PnsimSweep *sweep) {
    Machines *machines = &job->machines;
    TRY(sweep_spec_read(sweep, &machines->spec));
    TRY(sweep_spec_check_idle_keys(&machines->spec, false));
    TRY(variant_table_create(machines->spec.variants, &machines->table));
    TRY(machines_visit(machines, estimate_variant, job));
    if (job->failed == machines->spec.variants)
        return INVALID("%s", job->first_failure);
    return mark_incomplete(job);
}

PnsimStatus pnsim_estimate_sweep(const PnsimSweep *sweep, PnsimTable **table) {
    Estimates job = {0};
    PnsimSweep once = *sweep;
    once.seeds = 1;
    const Status status = estimate_all(&job, &once);
    for (int i = 0; i < KEPT_SCHEMAS; i++)
        arena_free(&job.kept[i].arena);
    TRY(machines_close(&job.machines, status, table));
    if (job.failed > 0)
        return FAILED("%" PRId64 " of %" PRId64 " designs failed; the first: %s", job.failed,
                      (*table)->rows, job.first_failure);
    return PNSIM_OK;
}
