/* Users write machine.levels as a list of mappings, whose keys are reached by the level's name. */
#include "config/read.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 40 };

/* It becomes part of keys, of figures' names and of paths in a result file. */
static bool is_level_name(const char *text) {
    const char *const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    return text && isalpha((unsigned char)*text) && !text[strspn(text, letters)] &&
           strlen(text) <= LONGEST_NAME && strcasecmp(text, "all") != 0 &&
           strcasecmp(text, "sequencer") != 0;
}

static const yaml_node_t *name_of(Document *document, const yaml_node_t *level) {
    if (level->type != YAML_MAPPING_NODE)
        return level;
    for (const yaml_node_pair_t *pair = level->data.mapping.pairs.start;
         pair < level->data.mapping.pairs.top; pair++) {
        const char *label = node_text(document_node(document, pair->key));
        if (label && strcmp(label, "name") == 0)
            return document_node(document, pair->value);
    }
    return NULL;
}

Status levels_read_names(Document *document, const yaml_node_t *list, Arena *arena,
                         TextList *names) {
    names->count = node_item_count(list);
    if (list->type != YAML_SEQUENCE_NODE || names->count == 0)
        return DOCUMENT_INVALID(document, list,
                                LEVELS_KEY ": expected a list of levels, as in "
                                           "[{name: chip, size: 16}, {name: board}]");
    if (names->count > MOST_LEVELS)
        return DOCUMENT_INVALID(document, list, LEVELS_KEY ": more levels than the limit of %d",
                                MOST_LEVELS);
    TRY(ARENA_NEW(arena, names->items, names->count));
    for (int64_t level = 0; level < names->count; level++) {
        const yaml_node_t *item = document_item(document, list, level);
        const yaml_node_t *name = name_of(document, item);
        if (!name || !is_level_name(node_text(name)))
            return DOCUMENT_INVALID(document, name ? name : item,
                                    LEVELS_KEY
                                    ": level %d needs a name of up to %d letters, digits, "
                                    "- and _, other than 'all' and 'sequencer'",
                                    (int)level + 1, LONGEST_NAME);
        for (int64_t earlier = 0; earlier < level; earlier++)
            if (strcasecmp(names->items[earlier], node_text(name)) == 0)
                return DOCUMENT_INVALID(document, name, LEVELS_KEY ": two levels are named '%s'",
                                        node_text(name));
        names->items[level] = arena_format(arena, "%s", node_text(name));
        TRY(arena_status(arena));
    }
    return PNSIM_OK;
}

int levels_find(const MachineConfig *machine, const char *name) {
    const size_t length = strcspn(name, ".");
    char *end;
    const long number = strtol(name, &end, 10);
    if (end == name + length && number >= 1 && number <= MOST_LEVELS)
        return (int)number - 1;
    for (int level = 0; level < machine_level_count(machine); level++) {
        const char *own = machine_level_name(machine, level);
        if (strlen(own) == length && strncmp(own, name, length) == 0)
            return level;
    }
    return -1;
}

const char *levels_list(const MachineConfig *machine, char text[MESSAGE_BYTES]) {
    for (int level = 0, length = 0; level < machine_level_count(machine); level++)
        length += snprintf(text + length, MESSAGE_BYTES - length, "%s%s", level ? ", " : "",
                           machine_level_name(machine, level));
    return text;
}
