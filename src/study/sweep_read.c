/* Reads a sweep from the `study` section of a config, and from --set and --vary. */
#include <string.h>

#include "config/value.h"
#include "record/result.h"
#include "study/sweep_spec.h"

static const char *const section_words[] = {"base", "seeds", "vary", "variants", NULL};
enum { BASE, SEEDS, VARY, VARIANTS, SECTION_WORDS };

static Status check_mapping(Document *file, const yaml_node_t *node, const char *what) {
    if (node->type != YAML_MAPPING_NODE)
        return DOCUMENT_INVALID(file, node, "%s must hold lines of the form 'name: value'", what);
    for (int64_t i = 0; i < pair_count(node); i++) {
        const yaml_node_t *label = label_at(file, node, i);
        if (!node_text(label) || !*node_text(label))
            return DOCUMENT_INVALID(file, label, "%s: expected a name", what);
    }
    return PNSIM_OK;
}

/* Takes `study` out of the document, which leaves a plain config. */
static Status detach_section(Document *file, const yaml_node_t **section) {
    yaml_node_t *root = yaml_document_get_root_node(&file->yaml);
    if (!root)
        return INVALID("%s: the config is empty", file->name);
    TRY(check_mapping(file, root, "a config"));
    yaml_node_pair_t *kept = root->data.mapping.pairs.start;
    for (int64_t i = 0; i < pair_count(root); i++) {
        if (strcmp(node_text(label_at(file, root, i)), "study") != 0)
            *kept++ = root->data.mapping.pairs.start[i];
        else if (*section)
            return DOCUMENT_INVALID(file, label_at(file, root, i), "study is given twice");
        else
            *section = value_at(file, root, i);
    }
    root->data.mapping.pairs.top = kept;
    return *section ? check_mapping(file, *section, "study") : PNSIM_OK;
}

static Status split_section(Document *file, const yaml_node_t *section, const yaml_node_t **parts) {
    for (int64_t i = 0; i < pair_count(section); i++) {
        const yaml_node_t *label = label_at(file, section, i);
        int word = 0;
        while (word < SECTION_WORDS && strcmp(section_words[word], node_text(label)) != 0)
            word++;
        if (word == SECTION_WORDS)
            return DOCUMENT_INVALID(file, label, "unknown key 'study.%s'; did you mean 'study.%s'?",
                                    node_text(label),
                                    text_nearest(node_text(label), section_words));
        if (parts[word])
            return DOCUMENT_INVALID(file, label, "study.%s is given twice", node_text(label));
        parts[word] = value_at(file, section, i);
    }
    return PNSIM_OK;
}

static Status read_base(SweepSpec *spec, Document *file, const yaml_node_t *node) {
    const char *name = node_text(node), *slash = strrchr(file->name, '/');
    if (!name || !*name)
        return DOCUMENT_INVALID(file, node, "study.base: expected the path of a config");
    const int folder = slash && *name != '/' ? (int)(slash + 1 - file->name) : 0;
    const char *path = arena_format(&spec->arena, "%.*s%s", folder, file->name, name);
    TRY(arena_status(&spec->arena));
    const Status status = config_read_file(spec->shared, path);
    if (status == PNSIM_INVALID)
        return DOCUMENT_INVALID(file, node, "study.base: %s", pnsim_error());
    return status == PNSIM_OK ? config_note_file(spec->shared, path) : status;
}

static Status read_seeds(Document *file, const yaml_node_t *node, int64_t *seeds) {
    double count;
    if (!node_text(node) || !text_to_real(node_text(node), &count) || count != floor(count) ||
        count < 1 || count > MOST_RUNS)
        return DOCUMENT_INVALID(file, node, "study.seeds: expected a whole number from 1 to %d",
                                MOST_RUNS);
    *seeds = (int64_t)count;
    return PNSIM_OK;
}

/* The config reader knows the nearest name; one that it accepts here is a section's. */
static Status refuse_axis(SweepSpec *spec, const char *name, Document *document,
                          const yaml_node_t *place) {
    const yaml_node_t nothing = {.type = YAML_MAPPING_NODE, .start_mark = place->start_mark};
    TRY(config_read_node(spec->shared, name, document, &nothing));
    return DOCUMENT_INVALID(
        document, place, "%s is a section: vary a key by its full name, as in machine.pns", name);
}

/* A name, a path or a text in quotes is never a range. */
static bool is_range(const Axis *axis, const yaml_node_t *node) {
    const KeyType type = key_at(axis->key)->type;
    return node_text(node) && node_is_plain(node, node_text(node)) && type != KEY_TEXT &&
           type != KEY_PATH && is_progression(node_text(node));
}

static Status read_values(SweepSpec *spec, Axis *axis, const yaml_node_t *place,
                          const yaml_node_t *values) {
    axis->item_count = node_item_count(values);
    if (axis->item_count == 0 || (values->type != YAML_SEQUENCE_NODE && !is_range(axis, values)))
        return DOCUMENT_INVALID(axis->document, place,
                                "%s: expected a list of values to try, or a range", axis->name);
    TRY(ARENA_NEW(&spec->arena, axis->items, axis->item_count));
    for (int64_t i = 0; i < axis->item_count; i++) {
        AxisItem *item = &axis->items[i];
        *item = (AxisItem){.node = document_item(axis->document, values, i), .first = axis->length};
        if (is_range(axis, item->node) &&
            progression_parse(node_text(item->node), MOST_VARIANTS, &item->range) != PNSIM_OK)
            return DOCUMENT_INVALID(axis->document, item->node, "%s: %s", axis->name,
                                    pnsim_error());
        axis->length += max64(item->range.count, 1);
    }
    return PNSIM_OK;
}

/* On one key, the command line wins over the file. */
static Status add_axis(SweepSpec *spec, const char *name, Document *document,
                       const yaml_node_t *place, const yaml_node_t *values) {
    Axis axis = {.name = name, .document = document};
    TRY(config_find_key(spec->shared, name, &axis.key));
    if (axis.key < 0)
        return refuse_axis(spec, name, document, place);
    TRY(read_values(spec, &axis, place, values));
    const char *set_at = spec->shared->places[axis.key];
    if (set_at && strcmp(set_at, "--set") == 0)
        return document->has_lines ? PNSIM_OK
                                   : INVALID("%s is given to both --vary and --set", name);
    int index = 0;
    while (index < spec->axis_count && spec->axes[index].key != axis.key)
        index++;
    if (index == spec->axis_count)
        spec->axis_count++;
    else if (spec->axes[index].document->has_lines == document->has_lines)
        return DOCUMENT_INVALID(document, place, "%s is varied twice", name);
    spec->axes[index] = axis;
    spec->differs[axis.key] = true;
    return PNSIM_OK;
}

static Status read_vary_option(SweepSpec *spec, const char *option) {
    const char *equals = strchr(option, '=');
    if (!equals || equals == option)
        return INVALID("--vary: expected key=a,b,c, not '%.80s'", option);
    int length = (int)(equals - option);
    while (length > 1 && option[length - 1] == ' ')
        length--;
    const char *name = arena_format(&spec->arena, "%.*s", length, option);
    const char *list = arena_format(&spec->arena, "[%s]", equals + 1);
    TRY(arena_status(&spec->arena));
    Document *document = &spec->documents[spec->document_count];
    TRY(document_parse(document, "--vary", false, list, strlen(list)));
    spec->document_count++;
    return add_axis(spec, name, document, document_root(document), document_root(document));
}

static Status read_axes(SweepSpec *spec, const yaml_node_t *vary, const char *const *options) {
    Document *file = spec->documents;
    if (vary)
        TRY(check_mapping(file, vary, "study.vary"));
    for (int64_t i = 0; i < pair_count(vary); i++)
        TRY(add_axis(spec, node_text(label_at(file, vary, i)), file, label_at(file, vary, i),
                     value_at(file, vary, i)));
    for (; options && *options; options++)
        TRY(read_vary_option(spec, *options));
    return PNSIM_OK;
}

/* `probe` has a place for every key, so a key that the variant sets, or unsets, loses it. */
static Status note_named_keys(SweepSpec *spec, Config *probe, int64_t index) {
    static const char untouched[] = "";
    Document *file = spec->documents;
    const int keys = key_count();
    for (int key = 0; key < keys; key++)
        probe->places[key] = untouched;
    TRY(config_read_node(probe, "", file, value_at(file, spec->named, index)));
    for (int key = 0; key < keys; key++)
        spec->differs[key] |= probe->places[key] ? probe->places[key] != untouched
                                                 : spec->shared->places[key] != NULL;
    for (const Axis *axis = spec->axes; axis < spec->axes + spec->axis_count; axis++)
        if (probe->places[axis->key] && probe->places[axis->key] != untouched)
            return DOCUMENT_INVALID(file, label_at(file, spec->named, index),
                                    "this variant sets %s, which is also varied", axis->name);
    return PNSIM_OK;
}

static Status read_named(SweepSpec *spec) {
    TRY(check_mapping(spec->documents, spec->named, "study.variants"));
    if (pair_count(spec->named) == 0)
        return DOCUMENT_INVALID(spec->documents, spec->named, "study.variants is empty");
    Status status = PNSIM_OK;
    for (int64_t i = 0; status == PNSIM_OK && i < pair_count(spec->named); i++) {
        Config *probe;
        TRY(config_copy(spec->shared, &probe));
        status = note_named_keys(spec, probe, i);
        config_destroy(probe);
    }
    return status;
}

static Status count_variants(SweepSpec *spec, bool is_listed) {
    double variants = (double)max64(pair_count(spec->named), 1);
    for (int axis = 0; axis < spec->axis_count; axis++)
        variants *= (double)spec->axes[axis].length;
    if (!is_listed && variants >= 0x1p53)
        return INVALID("%.3g designs exceed a search's limit of 9e15", variants);
    if (is_listed && (variants > MOST_VARIANTS || variants * (double)spec->seeds > MOST_RUNS))
        return INVALID("%.15g variants with %lld seeds exceed a study's limit of 100,000 variants "
                       "and 1,000,000 runs; `pnsim optimize` searches larger spaces",
                       variants, (long long)spec->seeds);
    spec->variants = spec->space = (int64_t)variants;
    return PNSIM_OK;
}

static Status begin(const char *const *sets, const char *const *varies, SweepSpec *spec) {
    *spec = (SweepSpec){.seeds = 1, .version = FORMAT_VERSION, .sets = sets};
    int documents = 1;
    while (varies && varies[documents - 1])
        documents++;
    TRY(ARENA_NEW(&spec->arena, spec->documents, documents));
    TRY(ARENA_NEW(&spec->arena, spec->axes, key_count()));
    return ARENA_NEW(&spec->arena, spec->differs, key_count());
}

Status sweep_spec_over(const Config *base, const char *const *sets, const char *const *varies,
                       SweepSpec *spec) {
    TRY(begin(sets, varies, spec));
    TRY(config_copy(base, &spec->shared));
    TRY(sweep_spec_apply_sets(spec, spec->shared));
    TRY(read_axes(spec, NULL, varies));
    return count_variants(spec, true);
}

static Status open_file(const PnsimSweep *sweep, SweepSpec *spec) {
    TRY(sweep->path ? document_open(spec->documents, sweep->path)
                    : document_parse(spec->documents, "the config", true, sweep->text,
                                     strlen(sweep->text)));
    spec->document_count = 1;
    TRY(config_create(&spec->shared));
    return sweep->path ? config_note_file(spec->shared, sweep->path) : PNSIM_OK;
}

static Status read_sweep(const PnsimSweep *sweep, bool is_listed, SweepSpec *spec) {
    TRY(begin(sweep->sets, sweep->varies, spec));
    TRY(open_file(sweep, spec));
    Document *file = spec->documents;
    const yaml_node_t *section = NULL, *parts[SECTION_WORDS] = {0};
    TRY(detach_section(file, &section));
    TRY(split_section(file, section, parts));
    if (parts[BASE])
        TRY(read_base(spec, file, parts[BASE]));
    TRY(config_read_node(spec->shared, "", file, document_root(file)));
    TRY(sweep_spec_apply_sets(spec, spec->shared));

    if (parts[SEEDS])
        TRY(read_seeds(file, parts[SEEDS], &spec->seeds));
    if (sweep->seeds > 0)
        spec->seeds = sweep->seeds;
    TRY(read_axes(spec, parts[VARY], sweep->varies));
    spec->named = parts[VARIANTS];
    if (spec->named)
        TRY(read_named(spec));
    return count_variants(spec, is_listed);
}

Status sweep_spec_read(const PnsimSweep *sweep, SweepSpec *spec) {
    return read_sweep(sweep, true, spec);
}

Status sweep_spec_read_space(const PnsimSweep *sweep, SweepSpec *spec) {
    return read_sweep(sweep, false, spec);
}

void sweep_spec_close(SweepSpec *spec) {
    for (int i = 0; i < spec->document_count; i++)
        document_close(&spec->documents[i]);
    config_destroy(spec->shared);
    arena_free(&spec->arena);
}
