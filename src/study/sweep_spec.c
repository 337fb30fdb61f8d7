/* Makes the config and the names of each variant. */
#include "study/sweep_spec.h"

#include <string.h>

#include "config/value.h"
#include "record/migrate.h"

Status sweep_spec_apply_sets(const SweepSpec *spec, Config *config) {
    for (const char *const *set = spec->sets; set && *set; set++)
        TRY(pnsim_config_set(config, *set, "--set"));
    return PNSIM_OK;
}

static int64_t point_of(const SweepSpec *spec, int64_t variant) {
    return spec->points ? spec->points[variant] : variant;
}

static int64_t named_index(const SweepSpec *spec, int64_t variant) {
    return point_of(spec, variant) / (spec->space / pair_count(spec->named));
}

const Axis *sweep_spec_axis(const SweepSpec *spec, int key) {
    for (const Axis *axis = spec->axes; axis < spec->axes + spec->axis_count; axis++)
        if (axis->key == key)
            return axis;
    return NULL;
}

const char *sweep_spec_key_name(const SweepSpec *spec, int key) {
    const Axis *axis = sweep_spec_axis(spec, key);
    return axis ? axis->name : key_at(key)->name;
}

const char *sweep_spec_key_text(const SweepSpec *spec, const Config *config, int index,
                                Arena *arena) {
    const Key *key = key_at(index);
    /* A varied key tells variants apart even where it is another model's. */
    const char *yaml =
        (sweep_spec_axis(spec, index) ? config_text : config_value)(config, key, arena);
    if (yaml && (key->type == KEY_TEXT || key->type == KEY_PATH))
        yaml = arena_format(arena, "%s", *(const char *const *)value_field(config, key));
    return yaml ? yaml : "";
}

const char *sweep_spec_label(const SweepSpec *spec, int64_t variant, const Config *config,
                             Arena *arena) {
    const char *label = sweep_spec_name(spec, variant);
    for (const Axis *axis = spec->axes; label && axis < spec->axes + spec->axis_count; axis++) {
        const char *value = sweep_spec_key_text(spec, config, axis->key, arena);
        label = arena_format(arena, "%s%s%s=%s", label, *label ? ", " : "", axis->name,
                             *value ? value : "null");
    }
    return label && !*label ? "all" : label;
}

const char *sweep_spec_name(const SweepSpec *spec, int64_t variant) {
    return spec->named
               ? node_text(label_at(spec->documents, spec->named, named_index(spec, variant)))
               : "";
}

/* A --set wins over the variant. One that unsets a key must not undo what a resume put there. */
static Status apply_named(const SweepSpec *spec, int64_t variant, Config *config) {
    Document *file = spec->documents;
    TRY(config_read_node(config, "", file,
                         value_at(file, spec->named, named_index(spec, variant))));
    TRY(sweep_spec_apply_sets(spec, config));
    for (int index = 0, keys = key_count(); index < keys; index++)
        if (!spec->differs[index] && spec->shared->places[index] && !config->places[index])
            TRY(config_take(config, spec->shared, index));
    return PNSIM_OK;
}

Status axis_apply(const Axis *axis, int64_t index, Config *config) {
    const AxisItem *item = axis->items;
    for (int64_t count = axis->item_count; count > 1; count -= count / 2)
        if (item[count / 2].first <= index)
            item += count / 2;
    if (item->range.count == 0)
        return config_read_node(config, axis->name, axis->document, item->node);
    char text[REAL_TEXT_BYTES];
    yaml_node_t value = *item->node;
    real_to_text(progression_value(&item->range, index - item->first), text);
    if (key_at(axis->key)->type == KEY_PARTS && strcmp(text, "1") == 0 &&
        strchr(node_text(item->node), '%'))
        snprintf(text, sizeof text, "100%%");
    value.data.scalar.value = (yaml_char_t *)text;
    value.data.scalar.length = strlen(text);
    return config_read_node(config, axis->name, axis->document, &value);
}

/* In the order given, since a list of levels replaces the keys of those before it. */
static Status apply_axes(const SweepSpec *spec, int64_t variant, Config *config) {
    int64_t stride = spec->space / max64(pair_count(spec->named), 1);
    for (const Axis *axis = spec->axes; axis < spec->axes + spec->axis_count; axis++) {
        stride /= axis->length;
        TRY(axis_apply(axis, point_of(spec, variant) / stride % axis->length, config));
    }
    return PNSIM_OK;
}

Status sweep_spec_config(const SweepSpec *spec, int64_t variant, Config **config) {
    TRY(config_copy(spec->shared, config));
    if (spec->named)
        TRY(apply_named(spec, variant, *config));
    TRY(apply_axes(spec, variant, *config));
    return migrate_config(*config, spec->version);
}

Status sweep_spec_apply(const SweepSpec *spec, int64_t variant, Config *config) {
    TRY(sweep_spec_apply_sets(spec, config));
    return apply_axes(spec, variant, config);
}

Status sweep_spec_list_inputs(const SweepSpec *spec, Provenance *inputs) {
    bool files_differ = false;
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++)
        files_differ |= spec->differs[index] && (key->type == KEY_PATH || key->type == KEY_INIT);
    Status status = provenance_add_config(inputs, spec->shared);
    for (int64_t variant = 0; files_differ && status == PNSIM_OK && variant < spec->variants;
         variant++) {
        Config *config = NULL;
        status = sweep_spec_config(spec, variant, &config);
        if (status == PNSIM_OK)
            status = provenance_add_config(inputs, config);
        config_destroy(config);
    }
    return status;
}
