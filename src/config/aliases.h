/* What YAML's aliases and merge keys stand for. */
#ifndef CONFIG_ALIASES_H
#define CONFIG_ALIASES_H

#include "config/document.h"

/* Replaces each `<<` by the pairs that it names, and refuses aliases that repeat too much. */
Status aliases_resolve(Document *document);

#endif
