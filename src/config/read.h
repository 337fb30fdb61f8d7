/* These read parts of a config. Files that hold more than a config, such as studies, use them. */
#ifndef CONFIG_READ_H
#define CONFIG_READ_H

#include "config/config.h"
#include "config/document.h"

/* Sets the key or section `name` ("" for the top) from a node. */
Status config_read_node(Config *config, const char *name, Document *document,
                        const yaml_node_t *node);

/* Gives the keys that are unset the values of machine.preset. */
Status config_lay_preset(Config *config);

#endif
