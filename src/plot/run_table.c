#include "plot/run_table.h"

#include <string.h>

#include "study/sweep_spec.h"

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The file's name; or its path, where two files have one name. */
static const char *label_of(const Stored *runs, int64_t count, const Stored *run) {
    for (const Stored *other = runs; other < runs + count; other++)
        if (other != run && strcmp(file_name(other->file.path), file_name(run->file.path)) == 0)
            return run->file.path;
    return file_name(run->file.path);
}

static bool says(const Summary *summary, const char *figure, const char *word) {
    const char *text = pnsim_summary_text(summary, figure);
    return text && strcmp(text, word) == 0;
}

static Status put_key(VariantTable *table, const Stored *runs, int index, Arena *scratch) {
    const Key *key = key_at(index);
    bool differs = false;
    for (int64_t row = 1; row < table->rows; row++)
        differs |= !config_agree(runs->config, runs[row].config, key, scratch);
    for (int64_t row = 0; differs && row < table->rows; row++) {
        char name[MESSAGE_BYTES];
        const Config *config = runs[row].config;
        if (config_uses(config, key))
            TRY(variant_table_put_key(table, row, config_key_name(config, key, name),
                                      sweep_spec_key_text(&(SweepSpec){0}, config, index, scratch),
                                      true));
    }
    return arena_status(scratch);
}

Status run_table_fill(VariantTable *table, const Stored *runs) {
    for (int64_t row = 0; row < table->rows; row++) {
        const Summary *summary = runs[row].summary;
        TRY(variant_table_name(table, row, label_of(runs, table->rows, &runs[row]), ""));
        TRY(variant_table_put_summary(table, row, summary));
        if (says(summary, "status", "interrupted"))
            TRY(variant_table_put_problem(table, row, "interrupted", NULL));
        else if (says(summary, "stop.outcome", "missed"))
            TRY(variant_table_put_problem(table, row, "missed the stop target", NULL));
    }
    for (int index = 0; index < key_count(); index++)
        TRY(put_key(table, runs, index, &table->arena));
    return variant_table_finish(table, (const char *const[]){"presentations", "cost.cycles",
                                                             "cost.seconds", "cost.joules",
                                                             "cost.area_mm2", NULL});
}
