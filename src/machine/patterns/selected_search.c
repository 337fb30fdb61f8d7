/*
 * A search among selected PNs runs inward only, to the sequencer. Level by level, the members of
 * each group pass their best values on to one of them, which is a member at the next level. The
 * packets pass the routers of sleeping PNs.
 */
#include "machine/patterns/pattern.h"

enum { NOBODY = -1 };

typedef struct {
    int32_t pn;
    int32_t receiver; /* the member that it hands over to, or NOBODY for the sequencer */
    int32_t waits;    /* for hand-overs that have yet to be listed */
    int32_t rippled;  /* hand-overs since its value was last in a register */
    int32_t packet;
    int64_t lag;    /* of the value that has come through the most of those */
    int64_t values; /* its own, and those that it has been handed */
} Member;

/* These members lie in one group, each in a station of its own, in ascending order. */
typedef struct {
    const Level *level;
    Member *all;
    const int32_t *members;
    int32_t count;
    int32_t *of_station; /* one more than the member that has been met there */
} Group;

static int32_t station_of(const Group *group, int32_t member) {
    return group->all[member].pn / group->level->span % group->level->layout.stations;
}

static int32_t join_chain(const Group *group) {
    for (int32_t at = 1; at < group->count; at++)
        group->all[group->members[at]].receiver = group->members[at - 1];
    return group->members[0];
}

static int32_t join_reports(const Group *group) {
    for (int32_t at = 1; at < group->count; at++)
        group->all[group->members[at]].receiver = group->members[0];
    return group->members[0];
}

/* The member that lies first below a station of the tree does that station's comparing. */
static int32_t join_tree(const Group *group) {
    for (int32_t at = 0; at < group->count; at++) {
        int32_t station = station_of(group, group->members[at]);
        for (; !group->of_station[station]; station = tree_parent(station))
            group->of_station[station] = group->members[at] + 1;
        if (at > 0)
            group->all[group->members[at]].receiver = group->of_station[station] - 1;
    }
    for (int32_t at = 0; at < group->count; at++)
        for (int32_t station = station_of(group, group->members[at]); group->of_station[station];
             station = tree_parent(station))
            group->of_station[station] = 0;
    return group->members[0];
}

/* Values go up each column, and then along the columns' first members toward the first column. */
static int32_t join_grid(const Group *group) {
    const int32_t columns = group->level->columns;
    for (int32_t at = group->count - 1; at >= 0; at--) {
        int32_t *below =
            &group->of_station[snake_column(columns, station_of(group, group->members[at]))];
        if (*below)
            group->all[*below - 1].receiver = group->members[at];
        *below = group->members[at] + 1;
    }
    int32_t last = NOBODY;
    for (int32_t column = columns - 1; column >= 0; column--) {
        const int32_t first = group->of_station[column] - 1;
        if (first != NOBODY && last != NOBODY)
            group->all[last].receiver = first;
        last = first != NOBODY ? first : last;
        group->of_station[column] = 0;
    }
    return last;
}

/* Returns the member that is left. A wired search would wake every PN, so its members report. */
static int32_t join(SearchKind kind, const Group *group) {
    return kind == SEARCH_CHAIN  ? join_chain(group)
           : kind == SEARCH_TREE ? join_tree(group)
           : kind == SEARCH_GRID ? join_grid(group)
                                 : join_reports(group);
}

static bool reports(SearchKind kind) {
    return kind == SEARCH_CENTRAL || kind == SEARCH_BUS;
}

/* At the top level, reports go straight to the sequencer; so do all, if one word names them. */
static Status find_receivers(const Fabric *fabric, const ChoiceList *kinds, Member *all,
                             int32_t count, Arena *scratch) {
    int32_t *members, *of_station;
    TRY(ARENA_NEW(scratch, members, count));
    for (int32_t at = 0; at < count; at++)
        members[at] = at;
    for (int index = 0; index < fabric->count && count > 1; index++) {
        const Level *level = &fabric->levels[index];
        const SearchKind kind = kinds->items[kinds->count > 1 ? index : 0];
        if (reports(kind) && (kinds->count == 1 || index == fabric->count - 1))
            break;
        const bool needs_stations = kind == SEARCH_TREE || kind == SEARCH_GRID;
        TRY(ARENA_NEW(scratch, of_station,
                      needs_stations ? max64(level->layout.stations, level->columns) : 0));
        const int64_t size = (int64_t)level->span * level->layout.stations;
        int32_t left = 0;
        for (int32_t first = 0, end = 0; first < count; first = end) {
            while (end < count && all[members[end]].pn / size == all[members[first]].pn / size)
                end++;
            members[left] =
                join(kind, &(Group){level, all, members + first, end - first, of_station});
            left++;
        }
        count = left;
    }
    return PNSIM_OK;
}

/* A value ripples through a chip, but must arrive whole after a crossing. */
static Status hand_over(const Transfer *transfer, Member *all, Member *member, int32_t sequencer,
                        Burst *burst) {
    const Fabric *fabric = burst->fabric;
    Member *receiver = member->receiver == NOBODY ? NULL : &all[member->receiver];
    const int32_t destination = receiver ? receiver->pn : sequencer;
    const int64_t values = min64(member->values, transfer->count);
    if (receiver)
        receiver->values += values;
    member->packet = burst->count;
    TRY(burst_send(burst, (Message){member->pn, destination, UNICAST, values * transfer->bits}));
    Packet *packet = &burst->packets[member->packet];
    const int32_t chip = fabric->levels[0].layout.stations;
    packet->arrives_whole = member->pn / chip != destination / chip;
    if (receiver && !packet->arrives_whole) {
        Route route;
        route.count = 0;
        if (fabric->levels[0].ripple > 0)
            route_hand_over(fabric, member->pn, destination, &route);
        packet->delay = (int32_t)cycles_passed(fabric->compare_ripple, member->rippled, 1) +
                        route_take_lag(fabric, &route, &member->lag);
        receiver->lag = member->rippled >= receiver->rippled ? member->lag : receiver->lag;
        receiver->rippled = (int32_t)max64(receiver->rippled, member->rippled + 1);
    }
    return PNSIM_OK;
}

/* Each packet is listed after those that it waits for. */
static Status list_hand_overs(const Transfer *transfer, Member *all, int32_t count,
                              int32_t sequencer, Burst *burst) {
    for (Member *member = all; member < all + count; member++)
        if (member->receiver != NOBODY)
            all[member->receiver].waits++;
    for (int32_t first = count - 1; first >= 0; first--)
        for (int32_t at = first;
             at != NOBODY && all[at].waits == 0 && all[at].packet == NO_PACKET;) {
            TRY(hand_over(transfer, all, &all[at], sequencer, burst));
            if ((at = all[at].receiver) != NOBODY)
                all[at].waits--;
        }
    for (const Member *member = all; member < all + count; member++)
        if (member->receiver != NOBODY)
            burst_await(burst, member->packet, all[member->receiver].packet);
    return PNSIM_OK;
}

Status selected_search_list(const Transfer *transfer, int32_t replica, int32_t sequencer,
                            Arena *scratch, Burst *burst) {
    const Fabric *fabric = burst->fabric;
    Member *all;
    TRY(ARENA_NEW(scratch, all, transfer->among->clusters));
    int32_t count = 0;
    FOR_EACH_RUN(run, transfer->among) {
        for (int64_t cluster = run->clusters.first; cluster < range_end(run->clusters); cluster++)
            all[count++] =
                (Member){replica * fabric->replica_pns + fabric_cluster_pn(fabric, cluster), NOBODY,
                         .packet = NO_PACKET, .values = run->nodes};
    }
    TRY(find_receivers(fabric, transfer->searches, all, count, scratch));
    burst->is_collective = true;
    return list_hand_overs(transfer, all, count, sequencer, burst);
}
