#include "machine/patterns/parties.h"

Parties parties_of(const Exchange *exchange) {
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

int64_t parties_sent(const Parties *parties, const GroupFlow *flow) {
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

Message parties_message(const Parties *parties, int64_t sender, int64_t receiver) {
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

int64_t parties_sent_from(const Parties *parties, Part part, int64_t sender, int32_t *pn) {
    *pn = party_pn(parties->packets.from, sender);
    if (!parties->exchange->fabric->faults)
        return sent_by(parties, part == ADDRESS ? &parties->packets : &parties->values, *pn);
    int64_t sent = 0;
    for (int64_t receiver = 0; receiver < parties->packets.to.nodes.count; receiver++) {
        const Message message = parties_message(parties, sender, receiver);
        *pn = message.bits > 0 ? message.source : *pn;
        sent +=
            part == ADDRESS ? message.bits > 0 : message.bits / parties->exchange->transfer->bits;
    }
    return sent;
}

static Status list_broadcasts(const Parties *parties, Burst *burst) {
    Arena scratch = {0};
    Users users;
    Status status = exchange_list_users(parties->exchange, &scratch, &users);
    for (int64_t at = 0; status == PNSIM_OK && at < parties->packets.from.nodes.count; at++) {
        const Message message = parties_message(parties, at, 0);
        status = message.bits > 0 ? burst_multicast(burst, message, users) : PNSIM_OK;
    }
    arena_free(&scratch);
    return status;
}

/* Each sender starts at another receiver, so that they do not all wait at the same one. */
Status parties_list(const Exchange *exchange, Burst *burst) {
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
            const Message message = parties_message(&parties, sender, (first + turn) % receivers);
            if (message.bits > 0)
                TRY(burst_send(burst, message));
        }
    return PNSIM_OK;
}

/* All PNs between a party's first and last hold one of two numbers of nodes. */
static void narrow_packet_sizes(Party party, PacketSizes *sizes) {
    const int64_t even = max64(1, party.nodes.total / party.places);
    const int64_t first = party_on(party, party_pn(party, 0));
    const int64_t last = party_on(party, party_pn(party, party.nodes.count - 1));
    sizes->fewest *= min64(even, min64(first, last));
    sizes->most *= min64(party.nodes.count, divide_up(party.nodes.total, party.places));
}

PacketSizes parties_packet_sizes(const Parties *parties) {
    PacketSizes sizes = {1, 1};
    narrow_packet_sizes(parties->values.from, &sizes);
    narrow_packet_sizes(parties->values.to, &sizes);
    return sizes;
}

double parties_most_flits(const Parties *parties) {
    const Fabric *fabric = parties->exchange->fabric;
    const int64_t bits = parties_packet_sizes(parties).most * parties->exchange->transfer->bits +
                         parties->address_bits;
    int64_t flits = 1;
    for (int level = 0; level < fabric->count; level++)
        if (fabric->levels[level].links > 0)
            flits = max64(flits, level_flits(&fabric->levels[level], bits));
    return (double)flits;
}

int64_t parties_port_flits(const Parties *parties, Message message) {
    const Fabric *fabric = parties->exchange->fabric;
    const int64_t bits = message.bits > 0 ? message.bits + parties->address_bits : 0;
    return level_flits(&fabric->levels[fabric->count], bits);
}

void parties_bound_by_routes(const Parties *parties, Passage *passage) {
    const Fabric *fabric = parties->exchange->fabric;
    const Party users = parties->exchange->users;
    for (int ends = 0; ends < 4; ends++) {
        Message message =
            parties_message(parties, ends % 2 ? parties->packets.from.nodes.count - 1 : 0,
                            ends / 2 ? parties->packets.to.nodes.count - 1 : 0);
        if (message.scope != UNICAST)
            message.destination = party_pn(users, ends / 2 ? users.nodes.count - 1 : 0);
        if (fabric->faults && message.bits == 0)
            continue;
        Route route;
        route_message(fabric, message.source, message.destination, &route);
        const int64_t latency = route_latency(fabric, &route);
        passage->latency = wide_max(passage->latency, latency);
        passage->cycles = wide_max(passage->cycles, latency + parties_port_flits(parties, message));
    }
}
