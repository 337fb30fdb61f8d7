#include "study/data_cache.h"

#include "base/hash.h"
#include "data/builtin.h"
#include "data/sampler.h"

uint64_t data_cache_key(const SweepSpec *spec, const Design *design) {
    Config *config = design->config;
    const WeightLayout layout = design->kind->layout(config);
    char name[FORMAT_NAME_BYTES];
    uint64_t shape = hash_term(design->encoding.treatment, config->model);
    shape = hash_text(shape, format_name(design->encoding.format, name));
    shape = hash_term(shape, design->encoding.labels_are_certain);
    /* Only a map that is still to be sized has its data's aspect ratio measured. */
    shape = hash_term(shape, layout_is_map(&layout) && !layout.lacks_sizes);
    for (int index = 0, keys = key_count(); index < keys; index++)
        if (spec->differs[index] && key_within(key_at(index), "data"))
            shape = hash_text(shape, config_value(config, key_at(index), &config->arena));
    return shape;
}

/* Generated rows differ from seed to seed, and the other rows' scaling may follow them. */
static uint64_t digest(const Config *config, const Dataset *data) {
    return source_is_generated(config->data.source) ? data->files_digest : data->fingerprint;
}

void data_cache_empty(DataCache *cache) {
    dataset_close(&cache->data);
    arena_free(&cache->arena);
    *cache = (DataCache){0};
}

Status data_cache_get(DataCache *cache, uint64_t shape, const Design *design, Transport *transport,
                      Dataset *data) {
    Config *config = design->config;
    TRY(transport_agree(transport, arena_status(&config->arena))); /* else `shape` is unsound */
    if (!cache->is_loaded || cache->shape != shape ||
        (cache->seed != config->seed && source_is_generated(config->data.source))) {
        data_cache_empty(cache);
        *cache = (DataCache){.shape = shape, .seed = config->seed};
        TRY(dataset_load(config, &design->encoding, NULL, transport, &cache->arena, &cache->data));
        cache->digest = digest(config, &cache->data);
        cache->is_loaded = true;
    }
    *data = cache->data;
    data->block = (HostBlock){0}; /* it stays the cache's */
    if (cache->seed == config->seed)
        return PNSIM_OK;
    return transport_agree(transport, sampler_create(config, &design->encoding, &data->schema,
                                                     &data->train, &config->arena, &data->sampler));
}
