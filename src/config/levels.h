/* machine.levels as users write it: a list of mappings, whose keys are reached by a level's name.
 */
#ifndef CONFIG_LEVELS_H
#define CONFIG_LEVELS_H

#include "config/config.h"
#include "config/document.h"

#define LEVELS_KEY "machine.levels"

/* Reads the names in a list of levels, each of which is a mapping or a bare name. */
Status levels_read_names(Document *document, const yaml_node_t *list, Arena *arena,
                         TextList *names);

/* Returns the level, from 0, that `name` begins with as a name or a number from 1; or -1. */
int levels_find(const MachineConfig *machine, const char *name);

/* Returns a text such as "chip, package, board". */
const char *levels_list(const MachineConfig *machine, char text[MESSAGE_BYTES]);

#endif
