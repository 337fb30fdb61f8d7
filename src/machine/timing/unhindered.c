/* Each packet by itself takes the latencies of its links, and its flits on the slowest. */
#include "machine/timing/credits.h"
#include "machine/timing/timing.h"

typedef struct {
    Usage *usage;
    int64_t flits; /* the most on any link so far */
    Crossing ahead;
    bool has_ahead;
} TreeWalk;

static int64_t cross(Usage *usage, const Crossing *crossing, int64_t slowest_before) {
    const int64_t flits = crossing_flits(usage->burst, crossing);
    if (is_broadcast(usage->burst, crossing))
        usage_cross(usage, crossing, flits);
    usage_arrive(usage, crossing->latency + max64(flits, slowest_before));
    return max64(flits, slowest_before);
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

/* A packet keeps to one channel of a link, and so has only that channel's credits. */
static int64_t cycles_in_one_channel(const Burst *burst, const Crossing *crossing) {
    return cycles_for_credits(&burst->fabric->levels[crossing->stretch.level],
                              crossing->stretch.link, crossing_flits(burst, crossing), 1);
}

static Status run(void *state, const Burst *burst, Usage *usage) {
    (void)state;
    const bool needs_credits = meets_back_pressure(burst);
    for (int32_t packet = 0; packet < burst->count; packet++) {
        Crossing crossing = burst_start(burst, packet);
        if (is_broadcast(burst, &crossing)) {
            walk_tree(usage, &crossing, 0);
            continue;
        }
        int64_t slowest = 0;
        do {
            if (needs_credits)
                slowest = max64(slowest, cycles_in_one_channel(burst, &crossing));
            slowest = cross(usage, &crossing, slowest);
        } while (crossing_advance(burst, &crossing));
    }
    return PNSIM_OK;
}

const Timing unhindered_timing = {.run = run};
