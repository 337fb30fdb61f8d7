#include "study/shared_data.h"

#include "run/init.h"

static Status load(const SweepSpec *spec, const Member *member, Transport *world,
                   DataCache *cache) {
    Config *config = NULL;
    Design design = {0};
    Dataset data;
    /* Notices about keys and data were given when the study was checked. */
    const NoticeHandler callers = notice_redirect((NoticeHandler){0});
    Status status = sweep_spec_config(spec, member->variant, &config);
    status = transport_agree(world, status == PNSIM_OK ? design_begin(&design, config) : status);
    if (status == PNSIM_OK)
        status = init_fill_shape(&design, world);
    if (status == PNSIM_OK)
        status = data_cache_get(cache, member->data, &design, world, &data);
    notice_redirect(callers);
    design_destroy(&design);
    config_destroy(config);
    return status;
}

static Status count_fewest_groups(Transport *world, int group_ranks, int64_t *groups) {
    Transport host;
    const Status status = transport_split_by_host(world, &host);
    *groups = max64(1, host.ranks / group_ranks);
    transport_close(&host);
    transport_reduce(world, REDUCE_MIN, groups, 1);
    return status;
}

Status shared_data_load(const SweepSpec *spec, const Member *members, const Digests *digests,
                        Transport *world, int group_ranks, SharedData *shared) {
    int64_t most;
    if (world->ranks == group_ranks)
        return PNSIM_OK;
    TRY(count_fewest_groups(world, group_ranks, &most));
    TRY(transport_agree(world, ARENA_NEW(&shared->arena, shared->caches, most)));
    for (int64_t i = 0; i < spec->variants && shared->count < most; i++) {
        if (members[i].has_generated_data || (i > 0 && members[i].data == members[i - 1].data))
            continue;
        DataCache *cache = &shared->caches[shared->count];
        if (load(spec, &members[i], world, cache) == PNSIM_OK &&
            cache->digest == digests[members[i].variant].data)
            shared->count++;
        else
            data_cache_empty(cache);
    }
    return PNSIM_OK;
}

DataCache *shared_data_find(const SharedData *shared, uint64_t shape) {
    for (int64_t i = 0; i < shared->count; i++)
        if (shared->caches[i].shape == shape)
            return &shared->caches[i];
    return NULL;
}

void shared_data_close(SharedData *shared) {
    for (int64_t i = 0; i < shared->count; i++)
        data_cache_empty(&shared->caches[i]);
    arena_free(&shared->arena);
}
