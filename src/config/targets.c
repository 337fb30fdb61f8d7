#include "config/targets.h"

#include <string.h>

#include "config/value.h"

Targets config_targets(const Config *config) {
    Targets targets = {0};
    for (int index = 0; index < key_listed_count(); index++) {
        const Key *key = key_at(index);
        if (key->is_target && config->places[index] && config_uses(config, key))
            targets.items[targets.count++] =
                (Target){strrchr(key->name, '.') + 1, value_field(config, key)};
    }
    return targets;
}

StopConfig *config_stop(Config *config) {
    return config->model == MODEL_BACKPROP  ? &config->backprop.stop
           : config->model == MODEL_KOHONEN ? &config->kohonen.stop
                                            : NULL;
}
