/* A target is a quality at which a run is to stop. */
#ifndef CONFIG_TARGETS_H
#define CONFIG_TARGETS_H

#include "config/config.h"

enum { MOST_TARGETS = 4 };

typedef struct {
    const char *metric;
    double value;
} Target;

typedef struct {
    int count;
    Target items[MOST_TARGETS];
} Targets;

/* Returns those that the config sets for its model. */
Targets config_targets(const Config *config);

/* Returns the model's section of stop keys. */
StopConfig *config_stop(const Config *config);

/* Says whether the config sets a target, or asks for a curve. */
bool config_makes_checks(const Config *config);

#endif
