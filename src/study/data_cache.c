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

static void empty(CachedData *cached) {
    dataset_close(&cached->data);
    arena_free(&cached->arena);
    *cached = (CachedData){0};
}

void data_cache_close(DataCache *cache) {
    for (int64_t i = 0; cache->items && i < cache->most; i++)
        empty(&cache->items[i]);
    arena_free(&cache->arena);
}

CachedData *data_cache_find(const DataCache *cache, uint64_t shape, const Design *design) {
    const Config *config = design->config;
    for (int64_t i = 0; i < min64(cache->loads, cache->most); i++) {
        CachedData *cached = &cache->items[i];
        if (cached->is_loaded && cached->shape == shape &&
            (cached->seed == config->seed || !source_is_generated(config->data.source)))
            return cached;
    }
    return NULL;
}

static Status load(DataCache *cache, uint64_t shape, const Design *design, Transport *transport,
                   CachedData **loaded) {
    Config *config = design->config;
    if (cache->loads == 0)
        TRY(transport_agree(transport, cache->items
                                           ? PNSIM_OK
                                           : ARENA_NEW(&cache->arena, cache->items, cache->most)));
    CachedData *cached = *loaded = &cache->items[cache->loads % cache->most];
    empty(cached);
    const Status status =
        cache->has_no_rows
            ? dataset_describe(config, &design->encoding, &cached->arena, &cached->data.schema)
            : dataset_load(config, &design->encoding, NULL, transport, &cached->arena,
                           &cached->data);
    if (status != PNSIM_OK) {
        empty(cached);
        return status;
    }
    cached->is_loaded = true;
    cached->shape = shape;
    cached->seed = config->seed;
    cached->digest = digest(config, &cached->data);
    cache->loads++;
    return PNSIM_OK;
}

Status data_cache_get(DataCache *cache, uint64_t shape, const Design *design, Transport *transport,
                      Dataset *data, CachedData **cached) {
    Config *config = design->config;
    TRY(transport_agree(transport, arena_status(&config->arena))); /* Else `shape` is unsound. */
    if (!(*cached = data_cache_find(cache, shape, design)))
        TRY(load(cache, shape, design, transport, cached));
    *data = (*cached)->data;
    data->block = (HostBlock){0}; /* It stays the cache's. */
    if (cache->has_no_rows || (*cached)->seed == config->seed)
        return PNSIM_OK;
    return transport_agree(transport, sampler_create(config, &design->encoding, &data->schema,
                                                     &data->train, &config->arena, &data->sampler));
}
