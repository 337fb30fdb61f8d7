/* Walks YAML mappings down to their keys. */
#include "config/read.h"

#include <limits.h>
#include <string.h>

#include "base/embedded.h"
#include "config/value.h"

enum { NAME_BYTES = 160 };

typedef struct {
    Config *config;
    Document *document;
    bool *seen;     /* per key, in this document */
    bool is_preset; /* yields to keys that are already set */
} Walk;

static bool is_section(const char *name) {
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++)
        if (key_within(key, name))
            return true;
    return *name == '\0';
}

static const char *last_part(const char *name) {
    return strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
}

/* A name may be misspelt, or right but in the wrong section. */
static int distance_to(const char *name, const char *candidate) {
    const int whole = text_distance(name, candidate);
    const int moved = 1 + text_distance(last_part(name), last_part(candidate));
    return (int)min64(whole, moved) * NAME_BYTES + whole;
}

static Status refuse_unknown(const Walk *walk, const yaml_node_t *where, const char *name) {
    if (strcmp(name, "study") == 0)
        return DOCUMENT_INVALID(walk->document, where, "this is a study: give it to `pnsim sweep`");
    if (strpbrk(name, ":="))
        return DOCUMENT_INVALID(walk->document, where,
                                "unknown key '%s'; a key is followed by a colon and a space", name);
    char nearest[NAME_BYTES] = "", candidate[NAME_BYTES];
    int least = INT_MAX;
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++) {
        snprintf(candidate, sizeof candidate, "%s", key->name);
        for (char *end = strchr(candidate, '\0'); end; end = strrchr(candidate, '.')) {
            *end = '\0';
            if (distance_to(name, candidate) < least) {
                least = distance_to(name, candidate);
                memcpy(nearest, candidate, sizeof nearest);
            }
        }
    }
    return DOCUMENT_INVALID(walk->document, where, "unknown key '%s'; did you mean '%s'?", name,
                            nearest);
}

static Status read_key(const Walk *walk, int index, const yaml_node_t *where,
                       const yaml_node_t *value) {
    Config *config = walk->config;
    const Key *key = key_at(index);
    if (walk->seen[index])
        return DOCUMENT_INVALID(walk->document, where, "%s is given twice", key->name);
    walk->seen[index] = true;
    if (walk->is_preset && config->places[index])
        return PNSIM_OK;
    if (node_is_null(value)) {
        config->places[index] = NULL;
        return value_reset(config, key);
    }
    TRY(value_read(config, key, walk->document, value));
    char place[MESSAGE_BYTES];
    config->places[index] =
        arena_format(&config->arena, "%s", document_place(walk->document, where, place));
    return arena_status(&config->arena);
}

static Status read_entry(const Walk *walk, const char *name, const yaml_node_t *where,
                         const yaml_node_t *value);

static Status read_section(const Walk *walk, const char *section, const yaml_node_t *mapping) {
    const yaml_node_pair_t *pairs = mapping->data.mapping.pairs.start;
    for (const yaml_node_pair_t *pair = pairs; pair < mapping->data.mapping.pairs.top; pair++) {
        const yaml_node_t *label = document_node(walk->document, pair->key);
        if (!node_text(label) || !*node_text(label))
            return DOCUMENT_INVALID(walk->document, label, "expected the name of a key");
        char name[NAME_BYTES];
        snprintf(name, sizeof name, "%s%s%s", section, *section ? "." : "", node_text(label));
        for (const yaml_node_pair_t *earlier = pairs; earlier < pair; earlier++)
            if (strcmp(node_text(document_node(walk->document, earlier->key)), node_text(label)) ==
                0)
                return DOCUMENT_INVALID(walk->document, label, "%s is given twice", name);
        TRY(read_entry(walk, name, label, document_node(walk->document, pair->value)));
    }
    return PNSIM_OK;
}

static Status read_entry(const Walk *walk, const char *name, const yaml_node_t *where,
                         const yaml_node_t *value) {
    const int index = key_named(name);
    if (index >= 0)
        return read_key(walk, index, where, value);
    if (!is_section(name))
        return refuse_unknown(walk, where, name);
    if (value->type == YAML_MAPPING_NODE)
        return read_section(walk, name, value);
    /* PyYAML writes an empty section as null. In --set that would seem to unset its keys. */
    if (node_is_plain(value, "") || (node_is_null(value) && walk->document->has_lines))
        return PNSIM_OK;
    return DOCUMENT_INVALID(walk->document, value, "%s must hold lines of the form 'key: value'",
                            *name ? name : "a config");
}

static Status walk_from(Walk walk, const char *name, const yaml_node_t *node) {
    Arena scratch = {0};
    TRY(ARENA_NEW(&scratch, walk.seen, key_count()));
    const Status status = read_entry(&walk, name, node, node);
    arena_free(&scratch);
    return status;
}

Status config_read_node(Config *config, const char *name, Document *document,
                        const yaml_node_t *node) {
    return walk_from((Walk){.config = config, .document = document}, name, node);
}

static Status read_and_close(Walk walk, const char *name) {
    const yaml_node_t *root = document_root(walk.document);
    const Status status = root    ? walk_from(walk, name, root)
                          : *name ? INVALID("%s: %s has no value", walk.document->name, name)
                                  : INVALID("%s: the config is empty", walk.document->name);
    document_close(walk.document);
    return status;
}

Status config_read_file(Config *config, const char *path) {
    Document document;
    TRY(document_open(&document, path));
    return read_and_close((Walk){.config = config, .document = &document}, "");
}

Status config_read_text(Config *config, const char *name, const char *text) {
    Document document;
    TRY(document_parse(&document, name, true, text, strlen(text)));
    return read_and_close((Walk){.config = config, .document = &document}, "");
}

Status config_assign(Config *config, const char *place, const char *key, const char *yaml) {
    Document document;
    const Status status = document_parse(&document, key, false, yaml, strlen(yaml));
    if (status != PNSIM_OK) {
        error_set("%s: %s", place, pnsim_error());
        return status;
    }
    document.name = place;
    return read_and_close((Walk){.config = config, .document = &document}, key);
}

static Status refuse_preset(const Config *config) {
    char names[MESSAGE_BYTES] = "";
    int length = 0;
    for (const Embedded *file = embedded_files; file->name; file++)
        if (text_ends_with(file->name, ".yaml"))
            length += snprintf(names + length, sizeof names - length, "%s%.*s", length ? ", " : "",
                               (int)(strlen(file->name) - strlen(".yaml")), file->name);
    return CONFIG_INVALID(config, &config->machine.preset, "expected one of %s, not '%.80s'", names,
                          config->machine.preset);
}

static Status lay_preset(Config *config) {
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "%s.yaml", config->machine.preset);
    const Embedded *file = embedded_find(name);
    if (!file)
        return refuse_preset(config);
    snprintf(name, sizeof name, "preset %s", config->machine.preset);
    Document document;
    TRY(document_parse(&document, name, false, (const char *)file->bytes, file->size));
    return read_and_close((Walk){.config = config, .document = &document, .is_preset = true}, "");
}

/* Another model's section with no `model` is a slip; beside one, it may serve a --set model=. */
static Status check_foreign_keys(const Config *config) {
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++) {
        if (!config->places[index] || config_uses(config, key))
            continue;
        if (!config_is_set(config, &config->model))
            return CONFIG_INVALID(config, value_field(config, key),
                                  "this key is not for a Kohonen map; set 'model' as well");
        notice("%s: %s and the other keys of its section do nothing for model %s",
               config->places[index], key->name, config_word(config, &config->model));
        break;
    }
    return PNSIM_OK;
}

Status config_complete(Config *config) {
    TRY(check_foreign_keys(config));
    return config->machine.preset ? lay_preset(config) : PNSIM_OK;
}
