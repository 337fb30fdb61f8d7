/* The partial sums for one receiver are added at each station that they pass, flit by flit. */
#include "machine/patterns/pattern.h"

typedef struct {
    const Fabric *fabric;
    Burst *burst;
    int32_t *leaving[MOST_LEVELS]; /* for each station, one more than the last packet to leave it */
    int32_t first_packet;          /* of the receiver in hand */
    int32_t last;                  /* the packet that the next one waits for */
    int64_t bits;
} Adder;

static Status add_after_last(Adder *adder, int64_t source, int64_t destination,
                             const Stretch *stretches, int count) {
    /* An empty place of the last chip is named by that chip's last PN. */
    const int64_t most = adder->fabric->pns - 1;
    const Message message = {(int32_t)min64(source, most), (int32_t)min64(destination, most),
                             UNICAST, adder->bits};
    TRY(burst_add(adder->burst, message, stretches, count));
    if (adder->last != NO_PACKET)
        burst_await(adder->burst, adder->last, adder->burst->count - 1);
    adder->last = adder->burst->count - 1;
    return PNSIM_OK;
}

/* Goes from one station of a leg to the next, through any switches, and moves leg->from on. */
static Status add_hop(Adder *adder, int32_t start, Leg *leg) {
    const Fabric *fabric = adder->fabric;
    const Layout *layout = &fabric->levels[leg->level].layout;
    const int32_t first = leg->group * layout->stations, origin = leg->from;
    Stretch stretches[MOST_STRETCHES];
    int count = 0;
    Hop hop;
    do {
        hop = fabric_next_hop(fabric, leg->level, leg->group, start, leg->from, leg->to);
        int32_t ends[2] = {leg->from, hop.to};
        if (hop.count > 1)
            layout->topology->ends(layout, hop.link, ends);
        hop.count = 1;
        stretches[count++] = hop_stretch(fabric, leg->level, leg->group, hop);
        leg->from = ends[1];
    } while (leg->from >= layout->stations);
    return add_after_last(adder, port_pn(fabric, leg->level, first + origin, hop.leaves),
                          port_pn(fabric, leg->level, first + leg->from, hop.enters), stretches,
                          count);
}

/* Follows a part until it joins a sum that is already on its way; `ejection` is the last of all. */
static Status add_part(Adder *adder, int32_t sender, int32_t receiver, int32_t ejection) {
    Route route;
    route_message(adder->fabric, sender, receiver, &route);
    adder->last = NO_PACKET;
    TRY(add_after_last(adder, sender, sender, route.stretches, 1));
    for (Leg *leg = route.legs; leg < route.legs + route.leg_count; leg++)
        for (const int32_t start = leg->from; leg->from != leg->to;) {
            const int32_t first = leg->group * adder->fabric->levels[leg->level].layout.stations;
            int32_t *leaving = &adder->leaving[leg->level][first + leg->from];
            if (*leaving > adder->first_packet) {
                burst_await(adder->burst, adder->last, *leaving - 1);
                return PNSIM_OK;
            }
            TRY(add_hop(adder, start, leg));
            *leaving = adder->last + 1;
        }
    burst_await(adder->burst, adder->last, ejection);
    return PNSIM_OK;
}

static Status add_receiver(Adder *adder, Party senders, int32_t receiver) {
    const Faults *faults = adder->fabric->faults;
    if (senders.nodes.count == party_on(senders, receiver) || !pn_lives(faults, receiver))
        return PNSIM_OK;
    const Stretch port = port_stretch(adder->fabric, fabric_ejection(adder->fabric, receiver));
    adder->first_packet = adder->burst->count;
    adder->last = NO_PACKET;
    TRY(add_after_last(adder, receiver, receiver, &port, 1));
    for (int64_t sender = 0; sender < senders.nodes.count; sender++)
        if (party_pn(senders, sender) != receiver && pn_lives(faults, party_pn(senders, sender)))
            TRY(add_part(adder, party_pn(senders, sender), receiver, adder->first_packet));
    return PNSIM_OK;
}

static Status add_all(Adder *adder, const Exchange *exchange, Party senders, Party nodes,
                      Arena *scratch) {
    const Fabric *fabric = exchange->fabric;
    for (int index = 0; index < fabric->count; index++) {
        const Level *level = &fabric->levels[index];
        TRY(ARENA_NEW(scratch, adder->leaving[index],
                      (int64_t)level->groups * level->layout.stations));
    }
    const Party receivers = party_holders(nodes);
    for (int64_t receiver = 0; receiver < receivers.nodes.count; receiver++) {
        const int32_t pn = party_pn(receivers, receiver);
        adder->bits = party_on(nodes, pn) * exchange->transfer->bits;
        TRY(add_receiver(adder, senders, pn));
    }
    return PNSIM_OK;
}

Status sums_list(const Exchange *exchange, Party senders, Party receiving_nodes, Burst *burst) {
    Arena scratch = {0};
    Adder adder = {.fabric = exchange->fabric, .burst = burst};
    burst->is_collective = true;
    const Status status = add_all(&adder, exchange, senders, receiving_nodes, &scratch);
    arena_free(&scratch);
    return status;
}
