/* This walks YAML mappings down to their keys. */
#include "config/read.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/embedded.h"
#include "config/value.h"

enum { NAME_BYTES = 160 };

typedef struct {
    Config *config;
    Document *document;
    bool *seen;          /* per key, in this document */
    bool is_preset;      /* yields to keys that are already set */
    bool has_own_levels; /* which replace all of the preset's */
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

/* A name may be misspelt, or right but in the wrong section. Then the manual's order decides. */
static int distance_to(const char *name, const char *candidate) {
    const int whole = text_distance(name, candidate);
    const int moved = 1 + text_distance(last_part(name), last_part(candidate));
    return (int)min64(whole, moved) * NAME_BYTES + (moved == 1 && !strchr(name, '.') ? 0 : whole);
}

static Status refuse_unknown(const Walk *walk, const yaml_node_t *where, const char *name) {
    if (strcmp(name, "study") == 0)
        return DOCUMENT_INVALID(walk->document, where, "this is a study: give it to `pnsim sweep`");
    if (strpbrk(name, ":="))
        return DOCUMENT_INVALID(walk->document, where,
                                "unknown key '%s'; put a colon and a space after a key", name);
    char nearest[NAME_BYTES] = "", candidate[NAME_BYTES];
    int least = INT_MAX;
    for (int index = 0; index < key_listed_count(); index++) {
        snprintf(candidate, sizeof candidate, "%s", key_at(index)->name);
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

static Status unset(Config *config, int index) {
    config->places[index] = NULL;
    return value_reset(config, key_at(index));
}

static Status read_key(const Walk *walk, int index, const yaml_node_t *where,
                       const yaml_node_t *value) {
    Config *config = walk->config;
    const Key *key = key_at(index);
    const int rival = key->rival ? key_rival(key) : index;
    char place[MESSAGE_BYTES];
    if (walk->seen[index])
        return DOCUMENT_INVALID(walk->document, where, "%s is given twice",
                                config_key_name(config, key, place));
    if (walk->is_preset && !key_within(key, "machine"))
        return DOCUMENT_INVALID(walk->document, where, "%s: a machine file holds only machine keys",
                                key->name);
    if (walk->is_preset && value_field(config, key) == &config->machine.preset)
        return DOCUMENT_INVALID(walk->document, where, "a machine file cannot name a preset");
    if (walk->is_preset &&
        (config->places[index] || (config->places[rival] && !walk->seen[rival]) ||
         (key->level && walk->has_own_levels)))
        return PNSIM_OK;
    walk->seen[index] = true;
    if (node_is_null(value))
        return unset(config, index);
    Key named = *key;
    named.name = config_key_name(config, key, place);
    TRY(value_read(config, &named, walk->document, value));
    config->places[index] =
        arena_format(&config->arena, "%s", document_place(walk->document, where, place));
    return walk->seen[rival] ? arena_status(&config->arena) : unset(config, rival);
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

/* A list of mappings replaces the levels that were there. Bare names only rename them. */
static Status read_levels(const Walk *walk, const yaml_node_t *where, const yaml_node_t *list) {
    TRY(read_key(walk, key_named(LEVELS_KEY), where, list));
    if (walk->has_own_levels || node_is_null(list))
        return PNSIM_OK;
    const bool replaces = document_item(walk->document, list, 0)->type == YAML_MAPPING_NODE;
    for (int index = 0; replaces && !walk->is_preset && index < key_count(); index++)
        if (key_at(index)->level && walk->config->places[index] && !walk->seen[index])
            TRY(unset(walk->config, index));
    for (int64_t level = 0; level < node_item_count(list); level++) {
        const yaml_node_t *item = document_item(walk->document, list, level);
        char section[NAME_BYTES];
        snprintf(section, sizeof section, LEVELS_KEY ".%s",
                 machine_level_name(&walk->config->machine, (int)level));
        if (item->type == YAML_MAPPING_NODE)
            TRY(read_section(walk, section, item));
    }
    return PNSIM_OK;
}

/* A preset's levels can be named before it is laid. `list` gets the names, for a message. */
static Status find_level(const Config *config, const char *name, int *level,
                         char list[MESSAGE_BYTES]) {
    Config *laid = NULL;
    Status status = PNSIM_OK;
    if (config->machine.preset && config->machine.level_names.count == 0) {
        TRY(config_copy(config, &laid));
        status = config_lay_preset(laid);
    }
    *level = levels_find(&(laid ? laid : config)->machine, name);
    levels_list(&(laid ? laid : config)->machine, list);
    config_destroy(laid);
    return status;
}

static const char *within_levels(const char *name) {
    const size_t length = strlen(LEVELS_KEY ".");
    return strncmp(name, LEVELS_KEY ".", length) == 0 ? name + length : NULL;
}

Status config_find_key(const Config *config, const char *name, int *index) {
    const char *rest = within_levels(name);
    int level = -1;
    if (rest && strchr(rest, '.'))
        TRY(find_level(config, rest, &level, (char[MESSAGE_BYTES]){0}));
    *index = level >= 0 ? key_of_level(level, strchr(rest, '.') + 1) : key_named(name);
    return PNSIM_OK;
}

static Status read_level_entry(const Walk *walk, const char *name, const yaml_node_t *where,
                               const yaml_node_t *value) {
    const char *rest = within_levels(name), *field = strchr(rest, '.');
    char list[MESSAGE_BYTES];
    int level;
    TRY(find_level(walk->config, rest, &level, list));
    if (level < 0)
        return DOCUMENT_INVALID(walk->document, where, "%s: the machine has no such level, only %s",
                                name, list);
    if (!field && value->type != YAML_MAPPING_NODE)
        return DOCUMENT_INVALID(walk->document, value,
                                "%s must hold lines of the form 'key: value'", name);
    if (!field)
        return read_section(walk, name, value);
    if (key_of_level(level, field + 1) >= 0)
        return read_key(walk, key_of_level(level, field + 1), where, value);
    /* read_levels has taken the name. */
    if (strcmp(field, ".name") == 0 && walk->seen[key_named(LEVELS_KEY)])
        return PNSIM_OK;
    const char *fields[NAME_BYTES] = {0};
    for (int index = 0; level_keys[index].key.field; index++)
        fields[index] = level_keys[index].key.field;
    return DOCUMENT_INVALID(walk->document, where, "unknown key '%s'; did you mean '%.*s.%s'?",
                            name, (int)(field - name), name, text_nearest(field + 1, fields));
}

static Status read_entry(const Walk *walk, const char *name, const yaml_node_t *where,
                         const yaml_node_t *value) {
    if (within_levels(name))
        return read_level_entry(walk, name, where, value);
    if (strcmp(name, LEVELS_KEY) == 0 && value->type != YAML_MAPPING_NODE)
        return read_levels(walk, where, value);
    const int index = key_named(name);
    if (index >= 0 && key_at(index)->type != KEY_LEVELS)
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

static const Key *key_of_file(const Config *config, const char *const *field) {
    return key_at(
        key_named(field == &config->machine.preset ? "machine.preset" : "machine.technology"));
}

static Status open_users_file(const Config *config, const char *const *field, Document *document) {
    struct stat facts;
    if (stat(*field, &facts) != 0)
        return CONFIG_INVALID(config, field, "there is no file '%.200s'; expected %s", *field,
                              key_accepts(key_of_file(config, field), (char[MESSAGE_BYTES]){0}));
    if (!S_ISREG(facts.st_mode))
        return CONFIG_INVALID(
            config, field, "'%.200s' is read more than once, so it must be a regular file", *field);
    return document_open(document, *field);
}

static Status open_machine_file(Config *config, const char *const *field, char name[NAME_BYTES],
                                Document *document) {
    const Key *key = key_of_file(config, field);
    if (config_names_files(config, key))
        return open_users_file(config, field, document);
    snprintf(name, NAME_BYTES, "%s.yaml", *field);
    const Embedded *file = embedded_find(name);
    snprintf(name, NAME_BYTES, "%s %s", strchr(key->name, '.') + 1, *field);
    return document_parse(document, name, false, (const char *)file->bytes, file->size);
}

static Status lay_machine_file(Config *config, const char *const *field, bool has_own_levels) {
    const char *preset = config->machine.preset;
    char name[NAME_BYTES];
    Document document;
    TRY(open_machine_file(config, field, name, &document));
    /* Else a level's name in the file would be looked up in the file again. */
    config->machine.preset = NULL;
    const Status status = read_and_close(
        (Walk){config, &document, .is_preset = true, .has_own_levels = has_own_levels}, "");
    config->machine.preset = preset;
    return status;
}

/* The defaults were measured in one process, and would be taken for figures of another. */
static Status check_measured(const Config *config) {
    const double *library_nm = &config->machine.library_nm;
    if (*library_nm == strtod(key_at(key_named("machine.library_nm"))->fallback, NULL))
        return PNSIM_OK;
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++)
        if (key->is_measured && !config->places[index])
            return CONFIG_INVALID(
                config, library_nm,
                "a technology of %g nm must also give %s, and all else that tools/characterize "
                "writes; to scale the default instead, set only machine.process_nm",
                *library_nm, key->name);
    return PNSIM_OK;
}

/* The keys' defaults are those of nangate45 already. */
Status config_lay_preset(Config *config) {
    const MachineConfig *machine = &config->machine;
    if (machine->preset)
        TRY(lay_machine_file(config, &machine->preset, machine->level_names.count > 0));
    if (strcmp(machine->technology, "nangate45") != 0)
        TRY(lay_machine_file(config, &machine->technology, false));
    return check_measured(config);
}

const char *const *config_machine_file(const Config *config) {
    const char *const *fields[] = {&config->machine.preset, &config->machine.technology};
    for (int index = 0; index < COUNT_OF(fields); index++)
        if (config_names_files(config, key_of_file(config, fields[index])))
            return fields[index];
    return NULL;
}

Status config_create_stored(const char *path, const char *yaml, Config **config) {
    char name[MESSAGE_BYTES];
    snprintf(name, sizeof name, "the config in %s", path);
    TRY(config_create(config));
    const Status status = config_read_text(*config, name, yaml);
    if (status != PNSIM_OK) {
        config_destroy(*config);
        *config = NULL;
    }
    return status;
}

Status config_take(Config *config, const Config *other, int index) {
    if (key_at(index)->rival && config->places[key_rival(key_at(index))])
        return PNSIM_OK;
    const char *place = other->places[index];
    const char *text = config_text(other, key_at(index), &config->arena);
    TRY(arena_status(&config->arena));
    TRY(config_assign(config, place ? place : "default", key_at(index)->name,
                      text ? text : "null"));
    if (!place)
        config->places[index] = NULL;
    return PNSIM_OK;
}
