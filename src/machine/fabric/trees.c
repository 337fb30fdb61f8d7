/*
 * Two trees join the replicas as they lie. In every group, one tree leads to the first replica and
 * the other to the last, and only that leader talks to the level above. Where stations relay, a
 * tree follows the route to its leader. Over a switch or a bus, the trees are binary, and the forks
 * of one are leaves of the other (Sanders, Speck and Träff, Parallel Computing 35, 2009).
 */
#include "machine/fabric.h"

enum { NO_REPLICA = -1 };

/* This is one of the trees, within one group. */
typedef struct {
    const Fabric *fabric;
    const Level *level;
    int tree;
    Range pns;
} Group;

/* A replica lies where its first PN does. */
static Range replicas_in(const Fabric *fabric, Range pns) {
    const int64_t first = divide_up(pns.first, fabric->replica_pns);
    return (Range){first, divide_up(range_end(pns), fabric->replica_pns) - first};
}

static int32_t leader_of(const Group *group, Range pns) {
    const Range replicas = replicas_in(group->fabric, range_overlap(pns, group->pns));
    if (replicas.count == 0)
        return NO_REPLICA;
    return (int32_t)(group->tree == 0 ? replicas.first : range_end(replicas) - 1);
}

static int32_t station_leader(const Group *group, int64_t station) {
    const int64_t span = group->level->span;
    return leader_of(group, (Range){group->pns.first + station * span, span});
}

static int32_t station_of(const Group *group, int64_t replica) {
    return (int32_t)((replica * group->fabric->replica_pns - group->pns.first) /
                     group->level->span);
}

/* Returns the next station of a route, or NO_STATION for a switch or a bus. */
static int32_t step_toward(const Layout *layout, int32_t at, int32_t to) {
    int32_t ends[2];
    layout->topology->ends(layout, layout->topology->next_hop(layout, at, to).link, ends);
    return ends[1];
}

/* Subtrees are runs of members, and the odd ones are leaves. The second tree is moved by one. */
static int64_t binary_parent(int tree, int64_t member, int64_t count) {
    const int64_t place = (member + tree) % count, lowest = place & -place;
    const int64_t above = (place - lowest) | 2 * lowest;
    return ((above < count ? above : place - lowest) + count - tree) % count;
}

/* The members are the stations, or the replicas if those are larger. */
static int32_t parent_over_switch(const Group *group, int32_t replica) {
    const Range all = replicas_in(group->fabric, group->pns);
    if (group->fabric->replica_pns >= group->level->span)
        return (int32_t)(all.first + binary_parent(group->tree, replica - all.first, all.count));
    const int64_t stations = station_of(group, range_end(all) - 1) + 1;
    return station_leader(group, binary_parent(group->tree, station_of(group, replica), stations));
}

static int32_t parent_in(const Group *group, int32_t replica) {
    const int32_t goal = station_of(group, leader_of(group, group->pns));
    int32_t at = station_of(group, replica), parent = NO_REPLICA;
    while (parent == NO_REPLICA) {
        at = step_toward(&group->level->layout, at, goal);
        parent = at == NO_STATION ? parent_over_switch(group, replica) : station_leader(group, at);
    }
    return parent;
}

/* A replica's parent is in the smallest group that it does not lead. */
static int32_t parent_of(const Fabric *fabric, int tree, int32_t replica) {
    for (int index = 0; index < fabric->count; index++) {
        const int64_t pn = (int64_t)replica * fabric->replica_pns;
        const Range pns =
            fabric_pns(fabric, index, (int32_t)(pn / fabric_group_pns(fabric, index)));
        const Group group = {fabric, &fabric->levels[index], tree, pns};
        if (leader_of(&group, pns) != replica)
            return parent_in(&group, replica);
    }
    return NO_REPLICA;
}

/* A replica is listed as soon as all its children are. */
static void list_branches(const Fabric *fabric, int tree, int32_t *parents, Branch *branch) {
    int64_t *unlisted = fabric->trees.spare;
    for (int32_t replica = 0; replica < fabric->replicas; replica++)
        unlisted[replica] = 1;
    for (int32_t replica = 0; replica < fabric->replicas; replica++) {
        parents[replica] = parent_of(fabric, tree, replica);
        if (parents[replica] != NO_REPLICA)
            unlisted[parents[replica]]++;
    }
    for (int32_t replica = 0; replica < fabric->replicas; replica++)
        for (int32_t at = replica; --unlisted[at] == 0 && parents[at] != NO_REPLICA;
             at = parents[at])
            *branch++ = (Branch){at, parents[at]};
}

Status fabric_join_replicas(Fabric *fabric, Arena *arena) {
    int32_t *parents;
    TRY(ARENA_NEW(arena, parents, fabric->replicas));
    TRY(ARENA_NEW(arena, fabric->trees.spare, fabric->replicas));
    for (int tree = 0; tree < TREES; tree++) {
        TRY(ARENA_NEW(arena, fabric->trees.branches[tree], fabric->replicas));
        list_branches(fabric, tree, parents, fabric->trees.branches[tree]);
    }
    return PNSIM_OK;
}
