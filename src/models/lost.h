/* Every model loses the nodes of dead PNs, and lists them alike. */
#ifndef MODELS_LOST_H
#define MODELS_LOST_H

#include "machine/faults.h"

#define LOST_NODES_PATH "faults/lost"
#define LOST_NODES_UNIT "0 alive, 1 lost"

/* This goes by the keys alone, so it holds for any seed, and for a stored network. */
static inline bool may_lose_nodes(const Config *config) {
    const FaultsConfig *keys = &config->faults;
    const bool remaps = config_is_set(config, &keys->remap) ? keys->remap : keys->at == 0;
    return has_dead_parts(keys) && !remaps;
}

/* Says whether dead parts reach the network: by lost nodes, or by less room for prototypes. */
static inline bool dead_parts_reach_network(const Config *config) {
    return may_lose_nodes(config) ||
           (has_dead_parts(&config->faults) && config->model == MODEL_CATEGORY &&
            config_is_set(config, &config->category.prototypes_per_pn));
}

#endif
