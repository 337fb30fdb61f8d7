/* Whether a key has any effect on a config, by the `need` that the table of keys gives it. */
#ifndef CONFIG_NEEDS_H
#define CONFIG_NEEDS_H

#include "config/config.h"

/*
 * Ends the sentence "the key has no effect without ...". NULL where it has one, or may have. The
 * config has its preset laid, and needs no data.
 */
const char *config_unmet_need(const Config *config, const Key *key);

#endif
