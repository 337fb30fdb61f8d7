#include "run/study/recipe.h"

#include <string.h>

#include "record/migrate.h"
#include "record/result.h"

static const char *const section_words[] = {"base", "seeds", "vary", "variants", NULL};
enum { BASE, SEEDS, VARY, VARIANTS, SECTION_WORDS };

static int64_t pair_count(const yaml_node_t *mapping) {
    return mapping ? mapping->data.mapping.pairs.top - mapping->data.mapping.pairs.start : 0;
}

static const yaml_node_t *label_at(Document *document, const yaml_node_t *mapping, int64_t index) {
    return document_node(document, mapping->data.mapping.pairs.start[index].key);
}

static const yaml_node_t *value_at(Document *document, const yaml_node_t *mapping, int64_t index) {
    return document_node(document, mapping->data.mapping.pairs.start[index].value);
}

static int64_t axis_length(const Axis *axis) {
    return axis->values->data.sequence.items.top - axis->values->data.sequence.items.start;
}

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

static Status read_base(Recipe *recipe, Document *file, const yaml_node_t *node) {
    const char *name = node_text(node), *slash = strrchr(file->name, '/');
    if (!name || !*name)
        return DOCUMENT_INVALID(file, node, "study.base: expected the path of a config");
    const int folder = slash && *name != '/' ? (int)(slash + 1 - file->name) : 0;
    const char *path = arena_format(&recipe->arena, "%.*s%s", folder, file->name, name);
    TRY(arena_status(&recipe->arena));
    const Status status = config_read_file(recipe->shared, path);
    if (status == PNSIM_INVALID)
        return DOCUMENT_INVALID(file, node, "study.base: %s", pnsim_error());
    return status == PNSIM_OK ? config_note_file(recipe->shared, path) : status;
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

static Status apply_sets(const Recipe *recipe, Config *config) {
    for (const char *const *set = recipe->sets; set && *set; set++)
        TRY(pnsim_config_set(config, *set, "--set"));
    return PNSIM_OK;
}

/* The config reader knows the nearest name; one that it accepts here is a section's. */
static Status refuse_axis(Recipe *recipe, const char *name, Document *document,
                          const yaml_node_t *place) {
    const yaml_node_t nothing = {.type = YAML_MAPPING_NODE, .start_mark = place->start_mark};
    TRY(config_read_node(recipe->shared, name, document, &nothing));
    return DOCUMENT_INVALID(
        document, place, "%s is a section: vary a key by its full name, as in machine.pns", name);
}

/* On one key, the command line wins over the file. */
static Status add_axis(Recipe *recipe, const char *name, Document *document,
                       const yaml_node_t *place, const yaml_node_t *values) {
    const Axis axis = {key_named(name), document, values};
    if (axis.key < 0)
        return refuse_axis(recipe, name, document, place);
    if (values->type != YAML_SEQUENCE_NODE || axis_length(&axis) == 0)
        return DOCUMENT_INVALID(document, place, "%s: expected a list of values to try", name);
    const char *set_at = recipe->shared->places[axis.key];
    if (set_at && strcmp(set_at, "--set") == 0)
        return document->has_lines ? PNSIM_OK
                                   : INVALID("%s is given to both --vary and --set", name);
    int index = 0;
    while (index < recipe->axis_count && recipe->axes[index].key != axis.key)
        index++;
    if (index == recipe->axis_count)
        recipe->axis_count++;
    else if (recipe->axes[index].document->has_lines == document->has_lines)
        return DOCUMENT_INVALID(document, place, "%s is varied twice", name);
    recipe->axes[index] = axis;
    recipe->differs[axis.key] = true;
    return PNSIM_OK;
}

static Status read_vary_option(Recipe *recipe, const char *option) {
    const char *equals = strchr(option, '=');
    if (!equals || equals == option)
        return INVALID("--vary: expected key=a,b,c, not '%.80s'", option);
    int length = (int)(equals - option);
    while (length > 1 && option[length - 1] == ' ')
        length--;
    const char *name = arena_format(&recipe->arena, "%.*s", length, option);
    const char *list = arena_format(&recipe->arena, "[%s]", equals + 1);
    TRY(arena_status(&recipe->arena));
    Document *document = &recipe->documents[recipe->document_count];
    TRY(document_parse(document, "--vary", false, list, strlen(list)));
    recipe->document_count++;
    return add_axis(recipe, name, document, document_root(document), document_root(document));
}

static Status read_axes(Recipe *recipe, const yaml_node_t *vary, const char *const *options) {
    Document *file = recipe->documents;
    if (vary)
        TRY(check_mapping(file, vary, "study.vary"));
    for (int64_t i = 0; i < pair_count(vary); i++)
        TRY(add_axis(recipe, node_text(label_at(file, vary, i)), file, label_at(file, vary, i),
                     value_at(file, vary, i)));
    for (; options && *options; options++)
        TRY(read_vary_option(recipe, *options));
    return PNSIM_OK;
}

/* `probe` has a place for every key, so a key that the variant sets, or unsets, loses it. */
static Status note_named_keys(Recipe *recipe, Config *probe, int64_t index) {
    static const char untouched[] = "";
    Document *file = recipe->documents;
    const int keys = key_count();
    for (int key = 0; key < keys; key++)
        probe->places[key] = untouched;
    TRY(config_read_node(probe, "", file, value_at(file, recipe->named, index)));
    for (int key = 0; key < keys; key++)
        recipe->differs[key] |= probe->places[key] != untouched;
    for (const Axis *axis = recipe->axes; axis < recipe->axes + recipe->axis_count; axis++)
        if (probe->places[axis->key] != untouched)
            return DOCUMENT_INVALID(file, label_at(file, recipe->named, index),
                                    "this variant sets %s, which is also varied",
                                    key_at(axis->key)->name);
    return PNSIM_OK;
}

static Status read_named(Recipe *recipe) {
    TRY(check_mapping(recipe->documents, recipe->named, "study.variants"));
    if (pair_count(recipe->named) == 0)
        return DOCUMENT_INVALID(recipe->documents, recipe->named, "study.variants is empty");
    Config *probe;
    Status status = config_create(&probe);
    for (int64_t i = 0; status == PNSIM_OK && i < pair_count(recipe->named); i++)
        status = note_named_keys(recipe, probe, i);
    config_destroy(probe);
    return status;
}

static Status count_variants(Recipe *recipe) {
    double variants = (double)max64(pair_count(recipe->named), 1);
    for (int axis = 0; axis < recipe->axis_count; axis++)
        variants *= (double)axis_length(&recipe->axes[axis]);
    if (variants > MOST_VARIANTS || variants * (double)recipe->seeds > MOST_RUNS)
        return INVALID("%.15g variants with %lld seeds are past a study's limit of 100,000 "
                       "variants and 1,000,000 runs",
                       variants, (long long)recipe->seeds);
    recipe->variants = (int64_t)variants;
    return PNSIM_OK;
}

static Status open_file(const PnsimSweep *sweep, Recipe *recipe) {
    int documents = 1;
    while (sweep->varies && sweep->varies[documents - 1])
        documents++;
    TRY(ARENA_NEW(&recipe->arena, recipe->documents, documents));
    TRY(ARENA_NEW(&recipe->arena, recipe->axes, key_count()));
    TRY(ARENA_NEW(&recipe->arena, recipe->differs, key_count()));
    TRY(document_open(recipe->documents, sweep->path));
    recipe->document_count = 1;
    TRY(config_create(&recipe->shared));
    return config_note_file(recipe->shared, sweep->path);
}

Status recipe_read(const PnsimSweep *sweep, Recipe *recipe) {
    *recipe = (Recipe){.seeds = 1, .version = FORMAT_VERSION, .sets = sweep->sets};
    TRY(open_file(sweep, recipe));
    Document *file = recipe->documents;
    const yaml_node_t *section = NULL, *parts[SECTION_WORDS] = {0};
    TRY(detach_section(file, &section));
    TRY(split_section(file, section, parts));
    if (parts[BASE])
        TRY(read_base(recipe, file, parts[BASE]));
    TRY(config_read_node(recipe->shared, "", file, document_root(file)));
    TRY(apply_sets(recipe, recipe->shared));

    if (parts[SEEDS])
        TRY(read_seeds(file, parts[SEEDS], &recipe->seeds));
    if (sweep->seeds > 0)
        recipe->seeds = sweep->seeds;
    TRY(read_axes(recipe, parts[VARY], sweep->varies));
    recipe->named = parts[VARIANTS];
    if (recipe->named)
        TRY(read_named(recipe));
    return count_variants(recipe);
}

void recipe_close(Recipe *recipe) {
    for (int i = 0; i < recipe->document_count; i++)
        document_close(&recipe->documents[i]);
    config_destroy(recipe->shared);
    arena_free(&recipe->arena);
}

static int64_t named_index(const Recipe *recipe, int64_t variant) {
    return variant / (recipe->variants / pair_count(recipe->named));
}

const char *recipe_name(const Recipe *recipe, int64_t variant) {
    return recipe->named
               ? node_text(label_at(recipe->documents, recipe->named, named_index(recipe, variant)))
               : "";
}

/* A --set wins over the variant. One that unsets a key must not undo what a resume put there. */
static Status apply_named(const Recipe *recipe, int64_t variant, Config *config) {
    Document *file = recipe->documents;
    TRY(config_read_node(config, "", file,
                         value_at(file, recipe->named, named_index(recipe, variant))));
    TRY(apply_sets(recipe, config));
    for (int index = 0, keys = key_count(); index < keys; index++)
        if (!recipe->differs[index] && recipe->shared->places[index] && !config->places[index])
            TRY(config_take(config, recipe->shared, index));
    return PNSIM_OK;
}

Status recipe_config(const Recipe *recipe, int64_t variant, Config **config) {
    TRY(config_copy(recipe->shared, config));
    if (recipe->named)
        TRY(apply_named(recipe, variant, *config));
    for (int index = recipe->axis_count; index-- > 0;) {
        const Axis *axis = &recipe->axes[index];
        const int item = axis->values->data.sequence.items.start[variant % axis_length(axis)];
        TRY(config_read_node(*config, key_at(axis->key)->name, axis->document,
                             document_node(axis->document, item)));
        variant /= axis_length(axis);
    }
    return migrate_config(*config, recipe->version);
}

Status recipe_list_inputs(const Recipe *recipe, Provenance *inputs) {
    bool files_differ = false;
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++)
        files_differ |= recipe->differs[index] && (key->type == KEY_PATH || key->type == KEY_INIT);
    Status status = provenance_add_config(inputs, recipe->shared);
    for (int64_t variant = 0; files_differ && status == PNSIM_OK && variant < recipe->variants;
         variant++) {
        Config *config = NULL;
        status = recipe_config(recipe, variant, &config);
        if (status == PNSIM_OK)
            status = provenance_add_config(inputs, config);
        config_destroy(config);
    }
    return status;
}
