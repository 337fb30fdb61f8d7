/*
 * Pairs, broadcasts, sums and reports send a value from each node of one set to each of another.
 * The values between two PNs share one packet. The loads of the links have a closed form, which
 * also bounds the time where the packets are too many to simulate.
 */
#include "machine/patterns/pattern.h"
#include "machine/timing/credits.h"

typedef struct {
    const Exchange *exchange;
    GroupFlow values, packets; /* between nodes, and between the PNs that hold them */
    int address_bits;
    bool to_sequencer;
} Parties;

static Parties parties_of(const Exchange *exchange) {
    const Transfer *transfer = exchange->transfer;
    const Party members = exchange->members;
    Party from = party_of(transfer->from, exchange->fabric->replica_pns, members.first);
    Party to = party_of(transfer->to, exchange->fabric->replica_pns, members.first);
    if (transfer->pattern == SEND_REPORTS || transfer->pattern == SEND_BROADCASTS) {
        to = members;
        to.nodes.count = 1;
    }
    from = transfer->pattern == SEND_REPORTS ? members
           : transfer->pattern == SEND_SUMS  ? party_holders(from)
                                             : from;
    const FlowMode mode = transfer->pattern == SEND_BROADCASTS ? FLOW_BROADCASTS
                          : transfer->pattern == SEND_SUMS     ? FLOW_SUMS
                                                               : FLOW_PAIRS;
    const Party *users = exchange->floods ? NULL : &exchange->users;
    return (Parties){
        exchange,
        {mode, from, to, exchange->level, exchange->group, users},
        {mode, party_holders(from), party_holders(to), exchange->level, exchange->group, users},
        transfer_address_bits(exchange->fabric, transfer),
        transfer->pattern == SEND_REPORTS && exchange->head == SEQUENCER};
}

/* Only a point-to-point message between nodes goes uncounted within a PN. */
static bool skips_own_pn(const Parties *parties) {
    return parties->values.mode != FLOW_BROADCASTS && !parties->to_sequencer;
}

static int64_t sent_by(const Parties *parties, const GroupFlow *flow, int32_t pn) {
    const int64_t local = skips_own_pn(parties) ? party_on(flow->to, pn) : 0;
    return party_on(flow->from, pn) * (flow->to.nodes.count - local);
}

static int64_t sent_in_all(const Parties *parties, const GroupFlow *flow) {
    int64_t sent = flow->from.nodes.count * flow->to.nodes.count;
    const Party holders = parties->packets.to;
    for (int64_t holder = 0; skips_own_pn(parties) && holder < holders.nodes.count; holder++) {
        const int32_t pn = party_pn(holders, holder);
        sent -= party_on(flow->from, pn) * party_on(flow->to, pn);
    }
    return sent;
}

/* No packet leaves a dead PN or goes to one. A station reports from its first router that works. */
static Message past_faults(const Exchange *exchange, Message message) {
    const Faults *faults = exchange->fabric->faults;
    bool is_sent = pn_lives(faults, message.source);
    if (exchange->transfer->pattern == SEND_REPORTS) {
        const int64_t span = exchange->members.stride;
        message.source = first_working_pn(faults, (Range){message.source, span});
        message.destination = exchange->head;
        is_sent =
            message.source != NO_PN && message.source != exchange->head && (is_sent || span > 1);
    } else if (message.scope == UNICAST) {
        is_sent &= pn_lives(faults, message.destination);
    }
    message.bits *= is_sent;
    return message;
}

/* The PNs are numbered among the senders and the receivers. It has no bits if none is sent. */
static Message message_between(const Parties *parties, int64_t sender, int64_t receiver) {
    const int32_t source = party_pn(parties->packets.from, sender);
    const int32_t destination = party_pn(parties->packets.to, receiver);
    const int64_t values =
        source == destination && skips_own_pn(parties)
            ? 0
            : party_on(parties->values.from, source) * party_on(parties->values.to, destination);
    const Message message = {
        source, parties->to_sequencer ? SEQUENCER : destination,
        parties->values.mode == FLOW_BROADCASTS ? exchange_scope(parties->exchange) : UNICAST,
        values * parties->exchange->transfer->bits};
    return parties->exchange->fabric->faults ? past_faults(parties->exchange, message) : message;
}

/* Counts a sender's values, or its packets. With faults, that takes a look at each. */
static int64_t sent_from(const Parties *parties, Part part, int64_t sender, int32_t *pn) {
    *pn = party_pn(parties->packets.from, sender);
    if (!parties->exchange->fabric->faults)
        return sent_by(parties, part == ADDRESS ? &parties->packets : &parties->values, *pn);
    int64_t sent = 0;
    for (int64_t receiver = 0; receiver < parties->packets.to.nodes.count; receiver++) {
        const Message message = message_between(parties, sender, receiver);
        *pn = message.bits > 0 ? message.source : *pn;
        sent +=
            part == ADDRESS ? message.bits > 0 : message.bits / parties->exchange->transfer->bits;
    }
    return sent;
}

static void count(const Exchange *exchange, Part part, int64_t weight, int64_t *per_pn) {
    const Parties parties = parties_of(exchange);
    if (part == ADDRESS && parties.address_bits == 0)
        return;
    for (int64_t sender = 0; sender < parties.packets.from.nodes.count; sender++) {
        int32_t pn;
        const int64_t sent = sent_from(&parties, part, sender, &pn);
        per_pn[pn] += weight * sent;
    }
}

static Status list_broadcasts(const Parties *parties, Burst *burst) {
    Arena scratch = {0};
    Users users;
    Status status = exchange_list_users(parties->exchange, &scratch, &users);
    for (int64_t at = 0; status == PNSIM_OK && at < parties->packets.from.nodes.count; at++) {
        const Message message = message_between(parties, at, 0);
        status = message.bits > 0 ? burst_multicast(burst, message, users) : PNSIM_OK;
    }
    arena_free(&scratch);
    return status;
}

/* Each sender starts at another receiver, so that they do not all wait at the same one. */
static Status list(const Exchange *exchange, Burst *burst) {
    const Parties parties = parties_of(exchange);
    if (parties.values.mode == FLOW_SUMS)
        return sums_list(exchange, parties.packets.from, parties.values.to, burst);
    if (parties.values.mode == FLOW_BROADCASTS)
        return list_broadcasts(&parties, burst);
    const int64_t senders = parties.packets.from.nodes.count;
    const int64_t receivers = parties.packets.to.nodes.count;
    burst->address_bits = parties.address_bits;
    for (int64_t sender = 0; sender < senders; sender++)
        for (int64_t turn = 0; turn < receivers; turn++) {
            const int64_t first = split_start(receivers, senders, sender);
            const Message message = message_between(&parties, sender, (first + turn) % receivers);
            if (message.bits > 0)
                TRY(burst_send(burst, message));
        }
    return PNSIM_OK;
}

/* ---- Without simulating ---- */

typedef struct {
    const Parties *parties;
    Part part;
    int64_t bits_each;
    int64_t fewest, most; /* values in a packet */
    LinkTotals *totals;
    Passage *passage;
    double hops;
} Loads;

/* All PNs between a party's first and last hold one of two numbers of nodes. */
static void narrow_packet_sizes(Party party, Loads *loads) {
    const int64_t even = max64(1, party.nodes.total / party.places);
    const int64_t first = party_on(party, party_pn(party, 0));
    const int64_t last = party_on(party, party_pn(party, party.nodes.count - 1));
    loads->fewest *= min64(even, min64(first, last));
    loads->most *= min64(party.nodes.count, divide_up(party.nodes.total, party.places));
}

/* The fewest flits that so many values can take. It is exact where all packets are alike. */
static int64_t least_flits(const Loads *loads, const Level *level, int64_t values) {
    const int64_t smallest = loads->fewest * loads->bits_each + loads->parties->address_bits;
    return max64(level_flits(level, values * loads->bits_each),
                 divide_up(values, loads->most) * level_flits(level, smallest));
}

static void note_busy(Passage *passage, int32_t link, int64_t busy, int64_t latency) {
    if (busy > 0)
        passage->cycles = wide_max(passage->cycles, busy + latency);
    if (busy > passage->busy || (busy > 0 && busy == passage->busy && link < passage->bottleneck)) {
        passage->busy = busy;
        passage->bottleneck = link;
    }
}

/* Broadcasts and sums need no credits. */
static void bound_by_link(const Loads *loads, const Level *level, int32_t link, int64_t values) {
    const int64_t flits = least_flits(loads, level, values);
    Passage *passage = loads->passage;
    note_busy(passage, link, divide_up(flits, level_capacity(level, link)),
              links_latency(level, link, 1));
    if (loads->parties->values.mode == FLOW_PAIRS)
        passage->cycles = wide_max(passage->cycles, crossed_with_credits(level, link, flits));
}

static void take_loads(void *context, int index, int32_t first_link, const int64_t *messages) {
    Loads *loads = context;
    const Level *level = &loads->parties->exchange->fabric->levels[index];
    const bool is_payload = loads->part == PAYLOAD, is_even = !level->has_wide_links;
    Wide sum = 0, wire = 0;
    int64_t most = 0;
    int32_t busiest = 0;
    for (int32_t link = 0; link < level->links; link++) {
        sum += messages[link];
        if (level->has_long_links && messages[link] > 0)
            wire += (Wide)messages[link] * link_wire(level, first_link + link);
        busiest = messages[link] > most ? link : busiest;
        most = max64(most, messages[link]);
    }
    Traffic *traffic = &loads->passage->traffic[loads->part];
    loads->hops += (double)sum;
    traffic->level_bits[index] += sum * loads->bits_each;
    traffic->wire_bits[index] += (level->has_long_links ? wire : sum) * loads->bits_each;
    traffic->busiest_bits =
        wide_max(traffic->busiest_bits, index > 0 ? most * loads->bits_each : 0);
    for (int32_t link = is_even ? busiest : 0;
         is_payload && link < (is_even ? busiest + 1 : level->links); link++)
        bound_by_link(loads, level, first_link + link, messages[link]);
    for (int32_t link = 0;
         loads->totals && (first_link < loads->totals->links || loads->totals->occupied) &&
         link < level->links;
         link++) {
        const int64_t bits = messages[link] * loads->bits_each;
        link_totals_add(loads->totals, (Range){first_link + link, 1}, is_payload ? bits : 0,
                        is_payload ? 0 : bits,
                        is_payload ? least_flits(loads, level, messages[link]) : 0);
    }
}

static Status add_loads(const Parties *parties, Part part, LinkTotals *totals, Passage *passage,
                        double *hops) {
    const bool is_payload = part == PAYLOAD;
    Loads loads = {
        parties, part, is_payload ? parties->exchange->transfer->bits : parties->address_bits,
        1,       1,    totals,
        passage, 0};
    narrow_packet_sizes(parties->values.from, &loads);
    narrow_packet_sizes(parties->values.to, &loads);
    TRY(flow_carry(parties->exchange->fabric, is_payload ? &parties->values : &parties->packets,
                   take_loads, &loads));
    *hops = loads.hops;
    return PNSIM_OK;
}

static int64_t port_flits(const Parties *parties, Message message) {
    const Fabric *fabric = parties->exchange->fabric;
    const int64_t bits = message.bits > 0 ? message.bits + parties->address_bits : 0;
    return level_flits(&fabric->levels[fabric->count], bits);
}

/* The middle sender's port and the middle receiver's stand for all. A sum arrives only once. */
static void bound_by_ports(const Parties *parties, Passage *passage) {
    const Fabric *fabric = parties->exchange->fabric;
    const int64_t senders = parties->packets.from.nodes.count;
    const int64_t receivers = parties->packets.to.nodes.count;
    const Message middle = message_between(parties, senders / 2, receivers / 2);
    const int32_t listener =
        middle.scope == UNICAST ? middle.destination : party_pn(parties->exchange->users, 0);
    int64_t injected = 0, ejected = 0;
    for (int64_t receiver = 0; receiver < receivers; receiver++)
        injected += port_flits(parties, message_between(parties, senders / 2, receiver));
    for (int64_t sender = 0; parties->values.mode != FLOW_SUMS && sender < senders; sender++) {
        const Message message = message_between(parties, sender, receivers / 2);
        ejected += message.source == listener ? 0 : port_flits(parties, message);
    }
    note_busy(passage, fabric_injection(fabric, middle.source), injected, 0);
    note_busy(passage, fabric_ejection(fabric, listener), ejected, 0);
}

/* The routes between the first and the last of both parties stand for the longest. */
static void bound_by_routes(const Parties *parties, Passage *passage) {
    const Fabric *fabric = parties->exchange->fabric;
    const Party users = parties->exchange->users;
    for (int ends = 0; ends < 4; ends++) {
        Message message =
            message_between(parties, ends % 2 ? parties->packets.from.nodes.count - 1 : 0,
                            ends / 2 ? parties->packets.to.nodes.count - 1 : 0);
        if (message.scope != UNICAST)
            message.destination = party_pn(users, ends / 2 ? users.nodes.count - 1 : 0);
        if (fabric->faults && message.bits == 0)
            continue;
        Route route;
        route_message(fabric, message.source, message.destination, &route);
        const int64_t latency = route_latency(fabric, &route);
        passage->latency = wide_max(passage->latency, latency);
        passage->cycles = wide_max(passage->cycles, latency + port_flits(parties, message));
    }
}

static Status bound(const Parties *parties, Pricer *pricer, Passage *passage) {
    double hops;
    passage->bottleneck = NO_LINK;
    TRY(add_loads(parties, PAYLOAD, pricer->totals, passage, &hops));
    if (parties->address_bits > 0)
        TRY(add_loads(parties, ADDRESS, pricer->totals, passage, &hops));
    bound_by_ports(parties, passage);
    bound_by_routes(parties, passage);
    passage->slowest = passage->cycles;
    return PNSIM_OK;
}

/* ---- What it takes to simulate ---- */

/* Reports are simulated only while that is quick, to find the queue at each link. */
enum { MOST_SIMULATED_REPORTS = 4096 };

static bool has_closed_form(const Parties *parties) {
    return parties->exchange->transfer->pattern == SEND_REPORTS && parties->exchange->fills_group &&
           !parties->exchange->fabric->has_buffers;
}

static double most_flits(const Parties *parties) {
    const Fabric *fabric = parties->exchange->fabric;
    Loads sizes = {.fewest = 1, .most = 1};
    narrow_packet_sizes(parties->values.from, &sizes);
    narrow_packet_sizes(parties->values.to, &sizes);
    const int64_t bits = sizes.most * parties->exchange->transfer->bits + parties->address_bits;
    int64_t flits = 1;
    for (int level = 0; level < fabric->count; level++)
        if (fabric->levels[level].links > 0)
            flits = max64(flits, level_flits(&fabric->levels[level], bits));
    return (double)flits;
}

/*
 * A broadcast also crosses a port at each PN, each hop of a sum is a packet, and with buffers each
 * flit takes its own hops. Counting hops takes a pass over the links, so a hopeless case skips it.
 */
static Status find_effort(const Parties *parties, double packets, const Pricer *pricer,
                          Effort *effort) {
    const FlowMode mode = parties->values.mode;
    *effort = (Effort){
        .packets = packets,
        .hops = mode == FLOW_BROADCASTS ? packets * broadcast_effort(parties->exchange) : 0};
    if (!pricer_has_room(pricer, *effort))
        return PNSIM_OK;
    double hops;
    TRY(add_loads(parties, ADDRESS, NULL, &(Passage){0}, &hops));
    effort->flits = most_flits(parties);
    effort->packets += mode == FLOW_SUMS ? hops : 0;
    effort->hops += mode == FLOW_PAIRS && pricer->fabric->has_buffers
                        ? (hops + 2 * packets) * effort->flits
                        : hops;
    return PNSIM_OK;
}

/* Reports have a closed form for their time, which takes a step for each. */
static Status price_by_loads(const Parties *parties, int64_t values, Pricer *pricer,
                             Passage *passage) {
    TRY(bound(parties, pricer, passage));
    return has_closed_form(parties) &&
                   pricer_admit(pricer, (Effort){.hops = (double)values}, passage)
               ? gather_time(parties->exchange, passage)
               : PNSIM_OK;
}

/* ---- With faults ---- */

enum {
    MOST_DETOURED_ROUTES = 5000000,
    MOST_DETOURED_HOPS = 10000000,
    FLOODED_PNS_A_ROUTE = 32,
    SAMPLED_ROUTES = 8,
};

/* The hops of a typical route from one party to the other, on the sound machine. */
static double typical_hops(const Fabric *fabric, Party from, Party to) {
    const Fabric sound = fabric_when_sound(fabric);
    int64_t hops = 0;
    for (int sample = 0; sample < SAMPLED_ROUTES; sample++) {
        const int other = (3 * sample + 1) % SAMPLED_ROUTES;
        const int64_t sender = (2 * sample + 1) * from.nodes.count / 2 / SAMPLED_ROUTES;
        const int64_t receiver = (2 * other + 1) * to.nodes.count / 2 / SAMPLED_ROUTES;
        Route route;
        route_message(&sound, party_pn(from, sender), party_pn(to, receiver), &route);
        for (int at = 0; at < route.count; at++)
            hops += route.stretches[at].count;
    }
    return (double)hops / SAMPLED_ROUTES;
}

/* Multicasts and sums are followed hop by hop, along a tree that meets no PN twice. */
static double tree_hops(const Parties *parties) {
    const Exchange *exchange = parties->exchange;
    const FlowMode mode = parties->values.mode;
    const Party from = parties->packets.from;
    const Party to = mode == FLOW_BROADCASTS ? exchange->users : parties->packets.to;
    if (mode == FLOW_PAIRS || (mode == FLOW_BROADCASTS && exchange->floods) ||
        from.nodes.count == 0 || to.nodes.count == 0)
        return 0;
    const double trees = (double)(mode == FLOW_SUMS ? to : from).nodes.count;
    const double leaves = (double)(mode == FLOW_SUMS ? from : to).nodes.count;
    return trees * fmin(leaves * typical_hops(exchange->fabric, from, to), exchange->fabric->pns);
}

static Status check_routes(const Parties *parties) {
    const Exchange *exchange = parties->exchange;
    const double users = (double)exchange->users.nodes.count;
    const double each = parties->values.mode != FLOW_BROADCASTS
                            ? (double)parties->packets.to.nodes.count
                        : exchange->floods ? users / FLOODED_PNS_A_ROUTE
                                           : users;
    const double routes = each * (double)parties->packets.from.nodes.count;
    const bool has_few_routes = routes <= MOST_DETOURED_ROUTES;
    const double hops = has_few_routes ? tree_hops(parties) : 0;
    if (has_few_routes && hops <= MOST_DETOURED_HOPS)
        return PNSIM_OK;
    return INVALID("faults: the `%s` messages of one step need %.2g %s round the dead parts, but "
                   "the limit is %s; use fewer PNs or smaller layers",
                   exchange->transfer->kind, has_few_routes ? hops : routes,
                   has_few_routes ? "hops" : "routes", has_few_routes ? "1e7" : "5e6");
}

/* The closed forms know nothing of detours, so each packet is routed. */
static Status price_past_faults(const Parties *parties, Pricer *pricer, Passage *passage) {
    const Exchange *exchange = parties->exchange;
    const int bits[PARTS] = {exchange->transfer->bits, parties->address_bits};
    Burst *burst = &pricer->burst;
    TRY(check_routes(parties));
    for (int part = 0; part < PARTS && bits[part] > 0; part++)
        for (int64_t sender = 0; sender < parties->packets.from.nodes.count; sender++)
            traffic_count(&passage->traffic[part], sent_from(parties, part, sender, &(int32_t){0}),
                          bits[part]);
    burst_clear(burst);
    TRY(list(exchange, burst));
    Effort effort = {burst->count, .hops = burst->broadcasts * broadcast_effort(exchange),
                     .flits = most_flits(parties)};
    for (int32_t at = 0; burst->broadcasts == 0 && at < burst->stretch_count; at++)
        effort.hops += burst->stretches[at].count * (meets_back_pressure(burst) ? effort.flits : 1);
    pricer_admit(pricer, effort, passage);
    TRY(pricer_run(pricer, passage));
    if (parties->values.mode == FLOW_SUMS)
        bound_by_routes(parties, passage);
    return PNSIM_OK;
}

static Status price(const Exchange *exchange, Pricer *pricer, Passage *passage) {
    const Parties parties = parties_of(exchange);
    if (exchange->fabric->faults)
        return price_past_faults(&parties, pricer, passage);
    const int64_t values = sent_in_all(&parties, &parties.values);
    if (values == 0)
        return PNSIM_OK;
    traffic_count(&passage->traffic[PAYLOAD], values, exchange->transfer->bits);
    const int64_t packets = sent_in_all(&parties, &parties.packets);
    if (parties.address_bits > 0)
        traffic_count(&passage->traffic[ADDRESS], packets, parties.address_bits);
    if (has_closed_form(&parties) && packets > MOST_SIMULATED_REPORTS)
        return price_by_loads(&parties, values, pricer, passage);
    Effort effort;
    TRY(find_effort(&parties, (double)packets, pricer, &effort));
    if (!pricer_admit(pricer, effort, passage))
        return price_by_loads(&parties, values, pricer, passage);
    burst_clear(&pricer->burst);
    TRY(list(exchange, &pricer->burst));
    TRY(pricer_run(pricer, passage));
    if (parties.values.mode == FLOW_SUMS)
        bound_by_routes(&parties, passage);
    return PNSIM_OK;
}

const PatternKind all_to_all_pattern = {price, list, count};
