/* Some things can be settled only once all of a config's values are in. */
#include <inttypes.h>

#include "config/read.h"
#include "config/value.h"

/* Another model's section with no `model` is a slip; beside one, it may serve a --set model=. */
static Status check_foreign_keys(const Config *config) {
    const Key *key;
    if (config_is_set(config, &config->model))
        return PNSIM_OK;
    for (int index = 0; (key = key_at(index)); index++)
        if (config->places[index] && !key->level && !config_uses(config, key))
            return CONFIG_INVALID(config, value_field(config, key),
                                  "this key is not for a Kohonen map; set 'model' as well");
    return PNSIM_OK;
}

static Status check_levels(const Config *config) {
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++) {
        if (!config->places[index] || !key->level)
            continue;
        if (!config_uses(config, key))
            return CONFIG_INVALID(config, value_field(config, key), "the machine has no level %d",
                                  key->level);
        if (key->rival && config->places[key_rival(key)])
            return CONFIG_INVALID(config, value_field(config, key), "give this or %s, not both",
                                  key->rival);
    }
    return PNSIM_OK;
}

static Status count_pns_of_chips(Config *config) {
    MachineConfig *machine = &config->machine;
    if (!config_is_set(config, &machine->chips))
        return PNSIM_OK;
    if (!config_is_set(config, &machine->levels[0].size))
        return CONFIG_INVALID(config, &machine->chips,
                              "needs machine.pns_per_chip, or a size for the first level");
    const int64_t pns = machine->chips * machine->levels[0].size;
    if (pns > MOST_PNS)
        return CONFIG_INVALID(config, &machine->chips,
                              "%" PRId64 " PNs are more than the limit of %d", pns, MOST_PNS);
    CONFIG_DERIVE(config, machine.pns, pns);
    if (machine->pns != pns)
        return CONFIG_INVALID(config, &machine->chips,
                              "these chips hold %" PRId64
                              " PNs, which is not machine.pns; give only one of the two keys",
                              pns);
    return PNSIM_OK;
}

Status config_complete(Config *config) {
    TRY(check_foreign_keys(config));
    TRY(config_lay_preset(config));
    TRY(check_levels(config));
    if (has_dead_parts(&config->faults) || config->faults.lost_messages > 0)
        CONFIG_DERIVE(config, faults.seed, config->seed);
    return count_pns_of_chips(config);
}
