/* The value of one key is read, reset and copied by its type. */
#ifndef CONFIG_VALUE_H
#define CONFIG_VALUE_H

#include "config/config.h"
#include "config/document.h"

static inline void *value_field(const Config *config, const Key *key) {
    return (char *)config + key->offset;
}

Status value_read(Config *config, const Key *key, Document *document, const yaml_node_t *node);

/* Sets the key back to its default, or to zero where there is none. */
Status value_reset(Config *config, const Key *key);

/* Copies what the field points at into the config's own arena; check arena_status() after. */
void value_adopt(Config *config, const Key *key);

#endif
