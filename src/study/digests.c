#include "study/digests.h"

#include "base/hash.h"
#include "config/read.h"
#include "run/init.h"

Status machine_file_digest(const Config *config, uint64_t *digest) {
    *digest = 0;
    if (!config_machine_file(config))
        return PNSIM_OK;
    Config *laid;
    TRY(config_copy(config, &laid));
    const Status status = config_lay_preset(laid);
    const Key *key;
    for (int index = 0; status == PNSIM_OK && (key = key_at(index)); index++)
        if (laid->places[index] && !config->places[index])
            *digest =
                hash_text(hash_text(*digest, key->name), config_text(laid, key, &laid->arena));
    config_destroy(laid);
    return status;
}

Status digests_check_data(const Digests *digests, CachedData *cached, const Config *config) {
    if (cached->digest == digests->data)
        return PNSIM_OK;
    cached->is_loaded = false; /* the file may yet be put back */
    return CONFIG_INVALID(config, &config->data.source,
                          "the data%s has changed since the sweep began",
                          dataset_other_files(config));
}

Status digests_check_machine_file(const Digests *digests, const Config *config) {
    uint64_t digest;
    TRY(machine_file_digest(config, &digest));
    if (digest == digests->machine)
        return PNSIM_OK;
    return CONFIG_INVALID(config, config_machine_file(config),
                          "the file has changed since the sweep began");
}

Status digests_check_first_weights(const Digests *digests, const Simulation *simulation) {
    const Config *config = simulation->design.config;
    if (simulation->transport.rank != 0 || simulation->init_fingerprint == digests->init)
        return PNSIM_OK;
    return CONFIG_INVALID(config, init_of(config),
                          "the first weights have changed since the sweep began");
}
