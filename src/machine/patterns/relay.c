/*
 * A relay hands values from PN to PN. A value ripples through a chip, but must arrive whole after a
 * crossing. Where no two hand-overs share a link none waits, and the relay lasts for its longest
 * path.
 */
#include "machine/patterns/pattern.h"

static int64_t tree_members(const Exchange *exchange) {
    return exchange->transfer->pattern == SEND_ALONG_TREE ? exchange->members.nodes.count : 0;
}

typedef struct {
    const Exchange *exchange;
    Burst *burst;
    int32_t first_packet;
    int32_t *first_sent,
        *receivers; /* of a tree: by member, one more than a packet; and by packet */
} RelayLister;

static Status list_hand_over(void *context, const HandOver *hand_over) {
    const RelayLister *lister = context;
    Burst *burst = lister->burst;
    const Message message = {hand_over->source, hand_over->destination, UNICAST,
                             hand_over->values * lister->exchange->transfer->bits};
    const int32_t number = burst->count;
    TRY(burst_add(burst, message, hand_over->route.stretches, hand_over->route.count));
    Packet *packet = &burst->packets[number];
    packet->arrives_whole = hand_over->crosses;
    packet->delay = hand_over->delay;
    if (tree_members(lister->exchange) > 0) {
        lister->receivers[number - lister->first_packet] = hand_over->to;
        packet->next_waiter = lister->first_sent[hand_over->from] - 1;
        lister->first_sent[hand_over->from] = number + 1;
    } else if (!hand_over->starts_line) {
        burst_await(burst, number - 1, number);
    }
    return PNSIM_OK;
}

/* In a tree, each packet is awaited by all that its receiver sends. */
static Status list_one_way(const Exchange *exchange, bool outward, bool may_join, Arena *scratch,
                           Burst *burst) {
    RelayLister lister = {exchange, burst, .first_packet = burst->count};
    TRY(ARENA_NEW(scratch, lister.first_sent, tree_members(exchange)));
    TRY(ARENA_NEW(scratch, lister.receivers, tree_members(exchange)));
    TRY(hand_overs_visit(exchange, outward, may_join, list_hand_over, &lister));
    for (int32_t at = 0; tree_members(exchange) > 0 && at < burst->count - lister.first_packet;
         at++)
        burst_await(burst, lister.first_packet + at, lister.first_sent[lister.receivers[at]] - 1);
    return PNSIM_OK;
}

static Status list_relay(const Exchange *exchange, bool may_join, Burst *burst) {
    Arena scratch = {0};
    Status status = PNSIM_OK;
    burst->is_collective = true;
    for (int outward = 0; outward < 2 && status == PNSIM_OK; outward++)
        status = list_one_way(exchange, outward, may_join, &scratch, burst);
    arena_free(&scratch);
    return status;
}

static Status list(const Exchange *exchange, Burst *burst) {
    return list_relay(exchange, false, burst);
}

typedef struct {
    int64_t head, tail;
} Arrival;

typedef struct {
    const Exchange *exchange;
    Pricer *pricer;
    Passage *passage;
    int64_t values, flits[MOST_LEVELS]; /* of the latest hand-over */
    int64_t most_values;
    Arrival *arrivals; /* by member of a tree; a line needs only the last */
    Effort effort;
    bool shares_links;
} PathFinder;

static void find_flits(PathFinder *finder, int64_t values) {
    const Fabric *fabric = finder->exchange->fabric;
    finder->values = values;
    finder->most_values = max64(finder->most_values, values);
    for (int level = 0; level < fabric->count; level++)
        finder->flits[level] =
            level_flits(&fabric->levels[level], values * finder->exchange->transfer->bits);
}

static Status follow(void *context, const HandOver *hand_over) {
    PathFinder *finder = context;
    if (hand_over->values != finder->values)
        find_flits(finder, hand_over->values);
    if (hand_over->starts_line)
        finder->arrivals[0] = (Arrival){0};
    Arrival at = finder->arrivals[hand_over->from], *kept = &finder->arrivals[hand_over->to];
    at.head += hand_over->delay;
    at.tail += hand_over->delay;
    for (int index = 0; index < hand_over->route.count; index++) {
        const Stretch stretch = hand_over->route.stretches[index];
        const int64_t latency = stretch_latency(finder->exchange->fabric, stretch);
        at.tail = max64(at.tail, at.head + finder->flits[stretch.level]) + latency;
        at.head += latency;
        tally_add(&finder->pricer->hand_overs, (Range){stretch.link, stretch.count},
                  hand_over->values);
    }
    kept->head = max64(kept->head, hand_over->crosses ? at.tail : at.head);
    kept->tail = max64(kept->tail, at.tail);
    finder->passage->cycles = wide_max(finder->passage->cycles, at.tail);
    finder->effort.hand_overs++;
    traffic_count(&finder->passage->traffic[PAYLOAD], hand_over->count * hand_over->values,
                  finder->exchange->transfer->bits);
    return PNSIM_OK;
}

static Status follow_one_way(PathFinder *finder, bool outward) {
    Arena scratch = {0};
    TRY(ARENA_NEW(&scratch, finder->arrivals, max64(tree_members(finder->exchange), 1)));
    const Status status = hand_overs_visit(finder->exchange, outward, true, follow, finder);
    arena_free(&scratch);
    return status;
}

static void take_run(void *context, Range links, int64_t values) {
    PathFinder *finder = context;
    const Fabric *fabric = finder->pricer->fabric;
    Passage *passage = finder->passage;
    Traffic *traffic = &passage->traffic[PAYLOAD];
    const int index = fabric_level_of(fabric, (int32_t)links.first);
    const Level *level = &fabric->levels[index];
    const int each = finder->exchange->transfer->bits;
    const int64_t bits = values * each, most = finder->most_values,
                  packets = divide_up(values, most);
    const int64_t flits =
        values / most * level_flits(level, most * each) + level_flits(level, values % most * each);
    const int64_t busy = divide_up(flits, level_capacity(level, (int32_t)links.first));
    traffic_cross(traffic, index, bits, links.count, link_wire(level, (int32_t)links.first));
    traffic->busiest_bits = wide_max(traffic->busiest_bits, index > 0 ? bits : 0);
    link_totals_add(finder->pricer->totals, links, bits, 0, flits);
    if (busy > passage->busy) {
        passage->busy = busy;
        passage->bottleneck = links.first;
        passage->cycles =
            wide_max(passage->cycles, busy + links_latency(level, (int32_t)links.first, 1));
    }
    finder->effort.hops += (double)packets * (double)links.count;
    finder->shares_links |= packets > 1 && flits > 0;
}

static Status list_joined(const void *context, Burst *burst) {
    const PathFinder *finder = context;
    TRY(burst_reserve(burst, (int64_t)finder->effort.hand_overs));
    return list_relay(finder->exchange, true, burst);
}

static Status price(const Exchange *exchange, Pricer *pricer, Passage *passage) {
    const Fabric *fabric = exchange->fabric;
    PathFinder finder = {.exchange = exchange, .pricer = pricer, .passage = passage};
    if (!pricer->hand_overs.groups)
        TRY(tally_create(fabric->links, pricer->arena, &pricer->hand_overs));
    for (int outward = 0; outward < 2; outward++)
        TRY(follow_one_way(&finder, outward));
    passage->bottleneck = NO_LINK;
    tally_drain(&pricer->hand_overs, take_run, &finder);
    if (finder.shares_links && pricer_admit(pricer, finder.effort, passage))
        TRY(pricer_time(pricer, list_joined, &finder, passage));
    passage->slowest = passage->cycles;
    return PNSIM_OK;
}

static Status count_sender(void *context, const HandOver *hand_over) {
    const SenderCount *senders = context;
    senders->per_pn[hand_over->source] += senders->weight * hand_over->values;
    return PNSIM_OK;
}

static void count(const Exchange *exchange, Part part, int64_t weight, int64_t *per_pn) {
    for (int outward = 0; part == PAYLOAD && outward < 2; outward++)
        hand_overs_visit(exchange, outward, false, count_sender, &(SenderCount){weight, per_pn});
}

const PatternKind relay_pattern = {price, list, count};
