/*
 * This prices the packets between two parties. The loads of the links have a closed form, which
 * also bounds the time where the packets are too many to simulate.
 */
#include "machine/patterns/parties.h"
#include "machine/timing/credits.h"

static void count(const Exchange *exchange, Part part, int64_t weight, int64_t *per_pn) {
    const Parties parties = parties_of(exchange);
    if (part == ADDRESS && parties.address_bits == 0)
        return;
    for (int64_t sender = 0; sender < parties.packets.from.nodes.count; sender++) {
        int32_t pn;
        const int64_t sent = parties_sent_from(&parties, part, sender, &pn);
        per_pn[pn] += weight * sent;
    }
}

/* ---- Without simulating ---- */

typedef struct {
    const Parties *parties;
    Part part;
    int64_t bits_each;
    PacketSizes sizes;
    LinkTotals *totals;
    Passage *passage;
    double hops;
} Loads;

/* The fewest flits that so many values can take. It is exact where all packets are alike. */
static int64_t least_flits(const Loads *loads, const Level *level, int64_t values) {
    const int64_t smallest = loads->sizes.fewest * loads->bits_each + loads->parties->address_bits;
    return max64(level_flits(level, values * loads->bits_each),
                 divide_up(values, loads->sizes.most) * level_flits(level, smallest));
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
    Loads loads = {parties,
                   part,
                   is_payload ? parties->exchange->transfer->bits : parties->address_bits,
                   parties_packet_sizes(parties),
                   totals,
                   passage,
                   0};
    TRY(flow_carry(parties->exchange->fabric, is_payload ? &parties->values : &parties->packets,
                   take_loads, &loads));
    *hops = loads.hops;
    return PNSIM_OK;
}

/* The middle sender's port and the middle receiver's stand for all. A sum arrives only once. */
static void bound_by_ports(const Parties *parties, Passage *passage) {
    const Fabric *fabric = parties->exchange->fabric;
    const int64_t senders = parties->packets.from.nodes.count;
    const int64_t receivers = parties->packets.to.nodes.count;
    const Message middle = parties_message(parties, senders / 2, receivers / 2);
    const int32_t listener =
        middle.scope == UNICAST ? middle.destination : party_pn(parties->exchange->users, 0);
    int64_t injected = 0, ejected = 0;
    for (int64_t receiver = 0; receiver < receivers; receiver++)
        injected += parties_port_flits(parties, parties_message(parties, senders / 2, receiver));
    for (int64_t sender = 0; parties->values.mode != FLOW_SUMS && sender < senders; sender++) {
        const Message message = parties_message(parties, sender, receivers / 2);
        ejected += message.source == listener ? 0 : parties_port_flits(parties, message);
    }
    note_busy(passage, fabric_injection(fabric, middle.source), injected, 0);
    note_busy(passage, fabric_ejection(fabric, listener), ejected, 0);
}

static Status bound(const Parties *parties, Pricer *pricer, Passage *passage) {
    double hops;
    passage->bottleneck = NO_LINK;
    TRY(add_loads(parties, PAYLOAD, pricer->totals, passage, &hops));
    if (parties->address_bits > 0)
        TRY(add_loads(parties, ADDRESS, pricer->totals, passage, &hops));
    bound_by_ports(parties, passage);
    parties_bound_by_routes(parties, passage);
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
    effort->flits = parties_most_flits(parties);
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

static Status price(const Exchange *exchange, Pricer *pricer, Passage *passage) {
    const Parties parties = parties_of(exchange);
    if (exchange->fabric->faults)
        return price_past_faults(&parties, pricer, passage);
    const int64_t values = parties_sent(&parties, &parties.values);
    if (values == 0)
        return PNSIM_OK;
    traffic_count(&passage->traffic[PAYLOAD], values, exchange->transfer->bits);
    const int64_t packets = parties_sent(&parties, &parties.packets);
    if (parties.address_bits > 0)
        traffic_count(&passage->traffic[ADDRESS], packets, parties.address_bits);
    if (has_closed_form(&parties) && packets > MOST_SIMULATED_REPORTS)
        return price_by_loads(&parties, values, pricer, passage);
    Effort effort;
    TRY(find_effort(&parties, (double)packets, pricer, &effort));
    if (!pricer_admit(pricer, effort, passage))
        return price_by_loads(&parties, values, pricer, passage);
    burst_clear(&pricer->burst);
    TRY(parties_list(exchange, &pricer->burst));
    TRY(pricer_run(pricer, passage));
    if (parties.values.mode == FLOW_SUMS)
        parties_bound_by_routes(&parties, passage);
    return PNSIM_OK;
}

const PatternKind all_to_all_pattern = {price, parties_list, count};
