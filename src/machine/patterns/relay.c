/*
 * Values handed from PN to PN: along the line, a tree, or the rows or columns of a grid. A value
 * ripples through a chip, but must arrive whole after a crossing. Where no two hand-overs share a
 * link none waits, and the relay lasts for its longest path.
 */
#include <stdlib.h>

#include "machine/patterns/pattern.h"

enum { HOPS_A_HAND_OVER = 3 }; /* it is quicker to simulate than a packet between ports */

typedef struct {
    const Exchange *exchange;
    int32_t members, first_pn, stride;
    int32_t columns; /* of a grid */
    int32_t run;     /* members in a row that can be priced as one hand-over */
} Relay;

typedef struct {
    int64_t head, tail;
} Arrival;

static int32_t grid_columns(const Exchange *exchange, int32_t members) {
    const Layout *layout = &exchange->fabric->levels[exchange->level].layout;
    if (!exchange->transfer->per_level)
        return exchange->fabric->grid_columns;
    return layout->topology->has_shape && members == layout->stations ? layout->shape[0]
                                                                      : squarest_columns(members);
}

/* Along a chip that is a chain, one packet from end to end loads the links as all hand-overs do. */
static Relay relay_of(const Exchange *exchange, bool may_join) {
    const Layout *chip = &exchange->fabric->levels[0].layout;
    const int32_t members = (int32_t)exchange->members.nodes.count;
    const bool joins = may_join && exchange->transfer->pattern == SEND_ALONG_LINE &&
                       exchange->members.stride == 1 && chip->topology == &chain_topology;
    return (Relay){exchange,
                   members,
                   party_pn(exchange->members, 0),
                   (int32_t)exchange->members.stride,
                   grid_columns(exchange, members),
                   joins ? chip->stations : 1};
}

/* The lower-numbered member that this one hangs from, or NO_STATION where a relay starts. */
static int32_t parent_of(const Relay *relay, int32_t member) {
    const int32_t columns = relay->columns;
    switch (relay->exchange->transfer->pattern) {
    case SEND_ALONG_TREE:
        return tree_parent(member);
    case SEND_ALONG_ROWS:
        return member % columns > 0 ? member - 1 : NO_STATION;
    case SEND_ALONG_COLUMNS:
        return member >= columns
                   ? snake_station(columns, member / columns - 1, snake_column(columns, member))
                   : NO_STATION;
    default:
        return relay->run > 1 && member % relay->run > 0 ? member - member % relay->run
                                                         : member - 1;
    }
}

/* Steps through the members after the first, in the order in which values move. */
static bool next_member(const Relay *relay, bool outward, int32_t *member) {
    if (!outward)
        *member = *member == 0     ? relay->members - 1
                  : relay->run > 1 ? parent_of(relay, *member)
                                   : *member - 1;
    else if (relay->run > 1 && *member % relay->run == 0 && *member < relay->members - 1)
        *member = (int32_t)min64(*member + relay->run, relay->members) - 1;
    else
        ++*member;
    return *member > 0 && *member < relay->members;
}

typedef struct {
    int32_t from, to; /* members */
    Route route;
    bool crosses;
} HandOver;

static bool find_hand_over(const Relay *relay, bool outward, int32_t member, HandOver *found) {
    const int32_t parent = parent_of(relay, member);
    if (parent == NO_STATION)
        return false;
    found->from = outward ? parent : member;
    found->to = outward ? member : parent;
    route_hand_over(relay->exchange->fabric, relay->first_pn + found->from * relay->stride,
                    relay->first_pn + found->to * relay->stride, &found->route);
    found->crosses = found->route.stretches[0].level > 0;
    return true;
}

static bool goes(const Relay *relay, bool outward) {
    return outward ? relay->exchange->transfer->outward : relay->exchange->transfer->inward;
}

/* Lists packets first, since each waits for those that its sender receives. */
static Status list_one_way(const Relay *relay, bool outward, Arena *scratch, Burst *burst) {
    int32_t *first_sent, *receivers;
    TRY(ARENA_NEW(scratch, first_sent, relay->members));
    TRY(ARENA_NEW(scratch, receivers, relay->members));
    for (int32_t member = 0; member < relay->members; member++)
        first_sent[member] = NO_PACKET;
    const int32_t first_packet = burst->count;
    HandOver hand_over;
    for (int32_t member = 0; next_member(relay, outward, &member);) {
        if (!find_hand_over(relay, outward, member, &hand_over))
            continue;
        const Message message = {relay->first_pn + hand_over.from * relay->stride,
                                 relay->first_pn + hand_over.to * relay->stride, UNICAST,
                                 relay->exchange->transfer->bits};
        receivers[burst->count - first_packet] = hand_over.to;
        TRY(burst_add(burst, message, hand_over.route.stretches, hand_over.route.count));
        Packet *packet = &burst->packets[burst->count - 1];
        packet->arrives_whole = hand_over.crosses;
        packet->next_waiter = first_sent[hand_over.from];
        first_sent[hand_over.from] = burst->count - 1;
    }
    for (int32_t packet = first_packet; packet < burst->count; packet++)
        burst_await(burst, packet, first_sent[receivers[packet - first_packet]]);
    return PNSIM_OK;
}

static Status list_relay(const Relay *relay, Burst *burst) {
    Arena scratch = {0};
    Status status = PNSIM_OK;
    burst->is_collective = true;
    for (int outward = 0; outward < 2 && status == PNSIM_OK; outward++)
        if (goes(relay, outward))
            status = list_one_way(relay, outward, &scratch, burst);
    arena_free(&scratch);
    return status;
}

static Status list(const Exchange *exchange, Burst *burst) {
    const Relay relay = relay_of(exchange, false);
    return list_relay(&relay, burst);
}

typedef struct {
    const Relay *relay;
    Pricer *pricer;
    Passage *passage;
    int64_t flits[MOST_LEVELS];
    double packets, hops;
    bool shares_links;
} PathFinder;

static Status follow_one_way(PathFinder *finder, bool outward, Arena *scratch) {
    const Relay *relay = finder->relay;
    const Fabric *fabric = relay->exchange->fabric;
    /* On a line, only the last arrival is needed. */
    const bool is_line = relay->exchange->transfer->pattern == SEND_ALONG_LINE;
    Arrival *arrivals;
    TRY(ARENA_NEW(scratch, arrivals, is_line ? 1 : relay->members));
    HandOver hand_over;
    for (int32_t member = 0; next_member(relay, outward, &member);) {
        if (!find_hand_over(relay, outward, member, &hand_over))
            continue;
        Arrival at = arrivals[is_line ? 0 : hand_over.from];
        for (int index = 0; index < hand_over.route.count; index++) {
            const Stretch stretch = hand_over.route.stretches[index];
            const int64_t latency = stretch_latency(fabric, stretch);
            at.tail = max64(at.tail, at.head + finder->flits[stretch.level]) + latency;
            at.head += latency;
            tally_add(&finder->pricer->hand_overs, (Range){stretch.link, stretch.count}, 1);
        }
        Arrival *kept = &arrivals[is_line ? 0 : hand_over.to];
        kept->head = max64(kept->head, hand_over.crosses ? at.tail : at.head);
        kept->tail = max64(kept->tail, at.tail);
        finder->passage->cycles = wide_max(finder->passage->cycles, at.tail);
        finder->packets++;
        traffic_count(&finder->passage->traffic[PAYLOAD],
                      relay->run > 1 ? abs(hand_over.to - hand_over.from) : 1,
                      relay->exchange->transfer->bits);
    }
    return PNSIM_OK;
}

static void take_run(void *context, Range links, int64_t packets) {
    PathFinder *finder = context;
    const Fabric *fabric = finder->pricer->fabric;
    Passage *passage = finder->passage;
    Traffic *traffic = &passage->traffic[PAYLOAD];
    const int index = fabric_level_of(fabric, (int32_t)links.first);
    const Level *level = &fabric->levels[index];
    const int64_t bits = packets * finder->relay->exchange->transfer->bits;
    const int64_t flits = packets * finder->flits[index];
    const int64_t busy = divide_up(flits, level_capacity(level, (int32_t)links.first));
    traffic->level_bits[index] += (Wide)bits * links.count;
    traffic->busiest_bits = wide_max(traffic->busiest_bits, index > 0 ? bits : 0);
    link_totals_add(finder->pricer->totals, links, bits, 0, flits);
    if (busy > passage->busy) {
        passage->busy = busy;
        passage->bottleneck = links.first;
        passage->cycles = wide_max(passage->cycles, busy + level->latency);
    }
    finder->hops += (double)packets * (double)links.count;
    finder->shares_links |= packets > 1 && flits > 0;
}

static Status simulate(const Relay *relay, int64_t packets, Pricer *pricer, Passage *passage) {
    burst_clear(&pricer->burst);
    TRY(burst_reserve(&pricer->burst, packets));
    TRY(list_relay(relay, &pricer->burst));
    return pricer_time(pricer, passage);
}

static Status price(const Exchange *exchange, Pricer *pricer, Passage *passage) {
    const Fabric *fabric = exchange->fabric;
    const Relay relay = relay_of(exchange, true);
    PathFinder finder = {.relay = &relay, .pricer = pricer, .passage = passage};
    for (int level = 0; level < fabric->count; level++)
        finder.flits[level] = level_flits(&fabric->levels[level], exchange->transfer->bits);
    if (!pricer->hand_overs.groups)
        TRY(tally_create(fabric->links, pricer->arena, &pricer->hand_overs));
    for (int outward = 0; outward < 2; outward++) {
        Arena scratch = {0};
        const Status status =
            goes(&relay, outward) ? follow_one_way(&finder, outward, &scratch) : PNSIM_OK;
        arena_free(&scratch);
        TRY(status);
    }
    passage->bottleneck = NO_LINK;
    tally_drain(&pricer->hand_overs, take_run, &finder);
    passage->is_bound = finder.shares_links &&
                        !pricer_affords(pricer, 0, HOPS_A_HAND_OVER * finder.packets + finder.hops);
    if (finder.shares_links && !passage->is_bound)
        TRY(simulate(&relay, (int64_t)finder.packets, pricer, passage));
    passage->slowest = passage->cycles;
    return PNSIM_OK;
}

static void count(const Exchange *exchange, Part part, int64_t weight, int64_t *per_pn) {
    const Relay relay = relay_of(exchange, false);
    for (int32_t member = 1; part == PAYLOAD && member < relay.members; member++) {
        const int32_t parent = parent_of(&relay, member);
        if (parent == NO_STATION)
            continue;
        per_pn[relay.first_pn + parent * relay.stride] += weight * exchange->transfer->outward;
        per_pn[relay.first_pn + member * relay.stride] += weight * exchange->transfer->inward;
    }
}

const PatternKind relay_pattern = {price, list, count};
