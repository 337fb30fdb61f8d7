/* Half of the values go up and down each of the fabric's two trees. */
#include <string.h>

#include "machine/reductions/reduction.h"

/* Replicas take turns to give their odd value to each tree, but sums must all split alike. */
static int64_t half_for(const Twins *twins, int tree, int32_t replica) {
    return (twin_values(twins, replica) + (twins_add(twins) ? tree : (tree + replica) % 2)) / 2;
}

static Status send_on(const Twins *twins, int tree) {
    const Fabric *fabric = twins->fabric;
    const Branch *const first = fabric->trees.branches[tree];
    int64_t *below = fabric->trees.spare, all = 0;
    for (int32_t replica = 0; replica < fabric->replicas; replica++)
        all += below[replica] = half_for(twins, tree, replica);
    for (const Branch *branch = first; branch < first + fabric->replicas - 1; branch++) {
        const int64_t up = below[branch->child];
        TRY(twins_send(twins, branch->child, branch->parent, up));
        TRY(twins_send(twins, branch->parent, branch->child, twins_add(twins) ? up : all - up));
        below[branch->parent] += twins_add(twins) ? 0 : up;
    }
    return PNSIM_OK;
}

static Status send(const Twins *twins) {
    TRY(send_on(twins, 0));
    return send_on(twins, 1);
}

static int64_t latency(const Fabric *fabric, bool adds) {
    (void)adds;
    int64_t *heights = fabric->trees.spare, highest = 0;
    for (int tree = 0; tree < TREES; tree++) {
        const Branch *const first = fabric->trees.branches[tree];
        memset(heights, 0, fabric->replicas * sizeof *heights);
        for (const Branch *branch = first; branch < first + fabric->replicas - 1; branch++) {
            const int64_t height =
                heights[branch->child] + replica_latency(fabric, branch->child, branch->parent);
            heights[branch->parent] = max64(heights[branch->parent], height);
            highest = max64(highest, height);
        }
    }
    return 2 * highest;
}

const ReductionKind tree_reduction = {send, latency};
