#include "run/init_earlier.h"

#include <string.h>

#include "data/dictionary.h"

static Status check_network(const Earlier *earlier) {
    const Config *old = earlier->stored.config, *now = earlier->config;
    const char *path = earlier->stored.file.path;
    if (old->model != now->model)
        return INVALID("%s holds a %s network", path, config_word(old, &old->model));
    const IntegerList was = earlier->old_layout.shape.sizes;
    const WeightLayout layout = model_kind(now)->layout(now);
    const IntegerList is = layout.shape.sizes;
    char sizes[MESSAGE_BYTES / 4] = "";
    bool same = was.count == is.count;
    for (int64_t i = 0; i < was.count; i++) {
        same = same && was.items[i] == is.items[i];
        snprintf(sizes + strlen(sizes), sizeof sizes - strlen(sizes), "%s%ld", i ? ", " : "",
                 was.items[i]);
    }
    if (!same)
        return INVALID("%s has another shape; set %s to [%s]", path, layout.sizes_key, sizes);
    if (earlier->old_layout.shape.activation != layout.shape.activation)
        return INVALID("%s has another activation than this network", path);
    return PNSIM_OK;
}

/* By name where both runs have names. `*moved` is whether any column has changed its place. */
static Status match(Earlier *earlier, const Columns *old, const Columns *now, const char *what,
                    int64_t **places, bool *moved) {
    const char *path = earlier->stored.file.path;
    Arena *arena = &earlier->stored.arena;
    if (old->count != now->count)
        return INVALID("%s has %ld %ss, but this network has %ld", path, old->count, what,
                       now->count);
    TRY(ARENA_NEW(arena, *places, now->count));
    const bool by_name = old->names && now->names;
    Dictionary names = {0};
    for (int32_t i = 0, number; by_name && i < old->count; i++)
        TRY(dictionary_add(&names, span_of(old->names[i]), arena, &number));
    *moved = false;
    for (int64_t i = 0; i < now->count; i++) {
        (*places)[i] = by_name ? dictionary_find(&names, span_of(now->names[i])) : i;
        if ((*places)[i] < 0)
            return INVALID("%s has no %s \"%s\"", path, what, now->names[i]);
        *moved |= (*places)[i] != i;
    }
    return PNSIM_OK;
}

static bool scales_alike(const Columns *old, int64_t was, const Columns *now, int64_t is) {
    return old->offset[was] == now->offset[is] && old->factor[was] == now->factor[is];
}

static Status match_outputs(Earlier *earlier) {
    const Columns *old = &earlier->stored.schema.targets, *now = &earlier->schema->targets;
    bool moved, alike = true;
    TRY(match(earlier, old, now, "output", &earlier->old_outputs, &moved));
    for (int64_t i = 0; i < now->count; i++)
        alike &= scales_alike(old, earlier->old_outputs[i], now, i);
    if (!alike)
        notice("%s: its targets had another range, so its outputs will be inaccurate at first",
               earlier->stored.file.path);
    if (!moved)
        earlier->old_outputs = NULL;
    return PNSIM_OK;
}

Status earlier_open(Earlier *earlier, const char *path, const Config *config,
                    const Schema *schema) {
    *earlier = (Earlier){.config = config, .schema = schema};
    bool moved;
    TRY(stored_open(&earlier->stored, path));
    const Config *old = earlier->stored.config;
    earlier->old_layout = model_kind(old)->layout(old);
    TRY(check_network(earlier));
    if (stored_lost_nodes(&earlier->stored) > 0)
        notice("%s: its lost nodes live again here, with the weights that they had when they died",
               path);
    TRY(match(earlier, &earlier->stored.schema.inputs, &schema->inputs, "input",
              &earlier->old_inputs, &moved));
    if (earlier->old_layout.layers > 0)
        TRY(match_outputs(earlier));
    return ARENA_NEW(&earlier->stored.arena, earlier->row, schema->inputs.count);
}

/* Moves a row's weights to the new places of their inputs, and to their new scaling. */
static void rescale(const Earlier *earlier, double *weights) {
    const Columns *old = &earlier->stored.schema.inputs, *now = &earlier->schema->inputs;
    const ModelKind *kind = model_kind(earlier->config);
    memcpy(earlier->row, weights, (size_t)now->count * sizeof *weights);
    for (int64_t is = 0; is < now->count; is++) {
        const int64_t was = earlier->old_inputs[is];
        weights[is] = earlier->row[was];
        if (!scales_alike(old, was, now, is))
            kind->rescale(earlier->config, (Rescaling){old, now, was, is}, weights);
    }
}

Status earlier_read(Earlier *earlier, const Tensor *tensor, int64_t layer, Range rows,
                    double *reals) {
    const int64_t columns = tensor->columns;
    File *file = &earlier->stored.file;
    Table table = table_open(file, tensor->path, &(Tensor){.element = ELEMENT_DOUBLE});
    file_check(file, table.rows == tensor->rows && table.columns == columns ? 0 : -1, tensor->path);
    if (earlier->old_outputs && layer == earlier->old_layout.layers - 1)
        for (int64_t i = 0; i < rows.count; i++)
            table_read(&table, (Range){earlier->old_outputs[rows.first + i], 1},
                       reals + i * columns);
    else
        table_read(&table, rows, reals);
    table_close(&table);
    TRY(file->status);

    const Format format = earlier->old_layout.format;
    const double step = format.is_float ? 1 : ldexp(1, -format.fraction);
    for (int64_t i = 0; i < rows.count * columns; i++) {
        reals[i] *= step;
        if (!isfinite(reals[i]))
            return INVALID("%s has weights that are not finite", file->path);
    }
    for (int64_t i = 0; layer == 0 && i < rows.count; i++)
        rescale(earlier, reals + i * columns);
    return PNSIM_OK;
}
