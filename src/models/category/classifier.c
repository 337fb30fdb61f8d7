/* The memory of a rank's prototypes grows as they are created. */
#include "models/category/classifier.h"

#include <string.h>

static PrototypeShape shape_of(const ModelSetup *setup) {
    const CategoryConfig *config = &setup->config->category;
    return (PrototypeShape){encoded_inputs(setup->schema, category_treatment(config)),
                            category_format(config), config->inputs == CATEGORY_BIPOLAR};
}

double category_host_bytes(const ModelSetup *setup) {
    return sizeof(Classifier) + prototypes_bytes(shape_of(setup), setup->isa, BLOCK_ROWS);
}

static int64_t limit_of(const Config *config) {
    const bool limited = config_is_set(config, &config->category.prototypes_per_pn);
    const int64_t most = INT32_MAX; /* that an event can name */
    const int64_t pns =
        config->living ? config->living->count * config->machine.split_inputs : config->machine.pns;
    return limited ? min64(config->category.prototypes_per_pn * pns, most) : most;
}

Status category_create(const ModelSetup *setup, Model **model) {
    Classifier *network;
    TRY(ARENA_NEW(setup->arena, network, 1));
    *network = (Classifier){
        .setup = *setup,
        .regions = regions_of(&setup->config->category, shape_of(setup).inputs),
        .share = partition_prototypes(setup->partition),
        .limit = limit_of(setup->config),
    };
    *model = (Model *)network;
    TRY(prototypes_create(shape_of(setup), setup->isa, setup->arena, &network->set));
    return classifier_reserve(network, BLOCK_ROWS);
}

Status classifier_reserve(Classifier *network, int64_t count) {
    if (count <= network->reserved)
        return PNSIM_OK;
    Arena *arena = network->setup.arena;
    const int64_t had = share_local_rows(network->share, (Range){0, network->reserved}).count;
    const int64_t held = share_local_rows(network->share, (Range){0, count}).count;
    const int64_t bucket_count = INT64_C(1) << bits_for(held);
    TRY(prototypes_reserve(&network->set, held, arena));
    TRY(ARENA_RESIZE(arena, network->prototypes, held));
    TRY(ARENA_RESIZE(arena, network->buckets, bucket_count));
    memset(network->prototypes + had, 0, (size_t)(held - had) * sizeof(Prototype));
    network->bucket_count = bucket_count;
    network->indexed = 0;
    network->reserved = count;
    return PNSIM_OK;
}

void classifier_set_weights(Classifier *network, int64_t prototype, int row) {
    prototypes_copy_row(&network->set, prototype, row);
    network->prototypes[prototype].hash = prototypes_hash_row(&network->set, row);
    if (prototype < network->indexed)
        network->indexed = 0;
}

/* A factor acts through the largest sum that it silences, so both rules share the kernels. */
static void set_region(Classifier *network, int64_t prototype, double threshold, double factor) {
    if (network->setup.config->category.adjust == ADJUST_LENGTH) {
        network->prototypes[prototype].factor = factor;
        threshold = region_reciprocal(&network->regions, factor);
    }
    prototypes_set_threshold(&network->set, prototype, threshold);
}

void classifier_open_region(Classifier *network, int64_t prototype) {
    set_region(network, prototype, network->regions.first_threshold, network->regions.first_factor);
}

void classifier_set_border(Classifier *network, int64_t prototype, double sum) {
    const bool has_factor = network->setup.config->category.adjust == ADJUST_LENGTH;
    set_region(network, prototype, sum, has_factor ? region_reciprocal(&network->regions, sum) : 0);
}

void classifier_lose_if_dead(Classifier *network, int64_t prototype) {
    network->set.is_lost[prototype] = dealt_node_is_lost(network->setup.config->drawn_faults,
                                                         share_row(network->share, prototype));
}

/* The rows that this epoch has passed may have lost their prototypes, so it cannot be the last. */
Status category_lose_nodes(Model *model) {
    Classifier *network = classifier_of(model);
    for (int64_t prototype = 0; prototype < classifier_held(network, 0).count; prototype++)
        classifier_lose_if_dead(network, prototype);
    network->course.changed |= classifier_has_lost(network);
    return PNSIM_OK;
}

bool classifier_has_lost(Classifier *network) {
    const int64_t held = classifier_held(network, 0).count;
    int64_t has_lost = held > 0 && memchr(network->set.is_lost, true, (size_t)held);
    transport_reduce(network->setup.transport, REDUCE_OR, &has_lost, 1);
    return has_lost;
}

static int32_t *bucket_of(const Classifier *network, uint64_t hash) {
    return &network->buckets[hash & (network->bucket_count - 1)];
}

void classifier_index(Classifier *network) {
    if (network->indexed == 0)
        memset(network->buckets, -1, (size_t)network->bucket_count * sizeof *network->buckets);
    for (const int64_t held = classifier_held(network, 0).count; network->indexed < held;) {
        Prototype *prototype = &network->prototypes[network->indexed];
        int32_t *bucket = bucket_of(network, prototype->hash);
        prototype->next_in_bucket = *bucket;
        *bucket = (int32_t)network->indexed++;
    }
}

bool classifier_stores(const Classifier *network, int row, uint64_t hash, int32_t class_number) {
    const Prototype *prototypes = network->prototypes;
    for (int32_t at = *bucket_of(network, hash); at >= 0; at = prototypes[at].next_in_bucket)
        if (prototypes[at].hash == hash && prototypes[at].class_number == class_number &&
            !network->set.is_lost[at] && prototypes_equal_row(&network->set, at, row))
            return true;
    return false;
}
