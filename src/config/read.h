/* These read parts of a config. Files that hold more than a config, such as studies, use them. */
#ifndef CONFIG_READ_H
#define CONFIG_READ_H

#include "config/config.h"
#include "config/document.h"

/* Sets the key or section `name` ("" for the top) from a node. */
Status config_read_node(Config *config, const char *name, Document *document,
                        const yaml_node_t *node);

/* Gives the keys that are unset the values of machine.preset, and then of machine.technology. */
Status config_lay_preset(Config *config);

/* Returns the field of the first of those two that names a file, or NULL. */
const char *const *config_machine_file(const Config *config);

#define LEVELS_KEY "machine.levels"

/* Reads the names in a list of levels, each of which is a mapping or a bare name. */
Status levels_read_names(Document *document, const yaml_node_t *list, Arena *arena,
                         TextList *names);

/* Returns the level, from 0, that `name` begins with as a name or a number from 1; or -1. */
int levels_find(const MachineConfig *machine, const char *name);

/* Returns a text such as "chip, package, board". */
const char *levels_list(const MachineConfig *machine, char text[MESSAGE_BYTES]);

#endif
