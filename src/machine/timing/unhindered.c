/* Each packet by itself: the latencies of its links, and its flits on the narrowest. */
#include "machine/timing/timing.h"

typedef struct {
    Usage *usage;
    int64_t flits; /* the most on any link so far */
    Crossing ahead;
    bool has_ahead;
} TreeWalk;

static int64_t cross(Usage *usage, const Crossing *crossing, int64_t flits_before) {
    const int64_t flits = crossing_flits(usage->burst, crossing);
    usage_cross(usage, crossing, flits);
    usage_arrive(usage, crossing->latency + max64(flits, flits_before));
    return max64(flits, flits_before);
}

static void walk_tree(Usage *usage, const Crossing *start, int64_t flits);

/* The branch straight ahead is left to the loop, so that a long line needs no deep recursion. */
static void take_branch(void *context, const Crossing *crossing) {
    TreeWalk *walk = context;
    if (crossing->stretch.level == walk->usage->burst->fabric->count) {
        cross(walk->usage, crossing, walk->flits);
    } else if (walk->has_ahead) {
        walk_tree(walk->usage, crossing, walk->flits);
    } else {
        walk->ahead = *crossing;
        walk->has_ahead = true;
    }
}

static void walk_tree(Usage *usage, const Crossing *start, int64_t flits) {
    for (TreeWalk walk = {usage, flits, *start, true}; walk.has_ahead;) {
        const Crossing crossing = walk.ahead;
        walk.has_ahead = false;
        walk.flits = cross(usage, &crossing, walk.flits);
        broadcast_branch(usage->burst, &crossing, take_branch, &walk);
    }
}

static Status run(void *state, const Burst *burst, Usage *usage) {
    (void)state;
    for (int32_t packet = 0; packet < burst->count; packet++) {
        Crossing crossing = burst_start(burst, packet);
        if (is_broadcast(burst, &crossing)) {
            walk_tree(usage, &crossing, 0);
            continue;
        }
        int64_t flits = 0;
        do
            flits = cross(usage, &crossing, flits);
        while (crossing_advance(burst, &crossing));
    }
    return PNSIM_OK;
}

const Timing unhindered_timing = {.run = run};
