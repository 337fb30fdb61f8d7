/* The closed forms know nothing of detours, so on a faulty machine each packet is routed. */
#include "machine/patterns/parties.h"
#include "machine/timing/credits.h"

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

Status price_past_faults(const Parties *parties, Pricer *pricer, Passage *passage) {
    const Exchange *exchange = parties->exchange;
    const int bits[PARTS] = {exchange->transfer->bits, parties->address_bits};
    Burst *burst = &pricer->burst;
    TRY(check_routes(parties));
    for (int part = 0; part < PARTS && bits[part] > 0; part++)
        for (int64_t sender = 0; sender < parties->packets.from.nodes.count; sender++)
            traffic_count(&passage->traffic[part],
                          parties_sent_from(parties, part, sender, &(int32_t){0}), bits[part]);
    burst_clear(burst);
    TRY(parties_list(exchange, burst));
    Effort effort = {burst->count, .hops = burst->broadcasts * broadcast_effort(exchange),
                     .flits = parties_most_flits(parties)};
    for (int32_t at = 0; burst->broadcasts == 0 && at < burst->stretch_count; at++)
        effort.hops += burst->stretches[at].count * (meets_back_pressure(burst) ? effort.flits : 1);
    pricer_admit(pricer, effort, passage);
    TRY(pricer_run(pricer, passage));
    if (parties->values.mode == FLOW_SUMS)
        parties_bound_by_routes(parties, passage);
    return PNSIM_OK;
}
