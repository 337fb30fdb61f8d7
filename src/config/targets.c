#include "config/targets.h"

#include <string.h>

#include "config/value.h"

Targets config_targets(const Config *config) {
    Targets targets = {0};
    for (int index = 0; index < key_listed_count(); index++) {
        const Key *key = key_at(index);
        if (key->is_target && config->places[index] && config_uses(config, key))
            targets.items[targets.count++] =
                (Target){strrchr(key->name, '.') + 1, *(const double *)value_field(config, key)};
    }
    return targets;
}

StopConfig *config_stop(const Config *config) {
    const StopConfig *const sections[] = {[MODEL_KOHONEN] = &config->kohonen.stop,
                                          [MODEL_BACKPROP] = &config->backprop.stop,
                                          [MODEL_CATEGORY] = &config->category.stop};
    return (StopConfig *)sections[config->model];
}

bool config_makes_checks(const Config *config) {
    return config_is_set(config, &config_stop(config)->every) || config_targets(config).count > 0;
}
