/* A feed, the slices' relay or a search may concern only the PNs of a selection, in all replicas.
 */
#include "machine/patterns/pattern.h"
#include "machine/transfer.h"

/* ---- Feeds ---- */

static Status list_users(const Fabric *fabric, const Selection *selection, int64_t first_pn,
                         Arena *scratch, Users *users) {
    const bool are_apart = fabric->slices > 1 || fabric->living;
    Range *runs;
    TRY(ARENA_NEW(scratch, runs, are_apart ? selection->clusters : selection->count));
    int64_t count = 0;
    FOR_EACH_RUN(run, selection) {
        const Range clusters = run->clusters;
        if (!are_apart && count > 0 && range_end(runs[count - 1]) == first_pn + clusters.first)
            runs[count - 1].count += clusters.count;
        else if (!are_apart)
            runs[count++] = (Range){first_pn + clusters.first, clusters.count};
        for (int64_t at = clusters.first; are_apart && at < range_end(clusters); at++)
            runs[count++] = (Range){first_pn + fabric_cluster_pn(fabric, at), 1};
    }
    *users = (Users){runs, count};
    return PNSIM_OK;
}

static int32_t sequencer_of(const Fabric *fabric, int32_t replica) {
    return fabric->replicas > 1 ? (int32_t)fabric_sequencer_pn(fabric, replica) : SEQUENCER;
}

static Status list_feed(const Transfer *transfer, int32_t replica, Arena *scratch, Burst *burst) {
    const Fabric *fabric = burst->fabric;
    const int64_t slices = min64(fabric->slices, transfer->count);
    burst->address_bits = transfer->header_bits;
    for (int64_t slice = 0; slice < slices; slice++) {
        const int64_t values = split_share(transfer->count, slices, (Range){slice, 1}).count;
        Users users;
        TRY(list_users(fabric, transfer->among, (int64_t)replica * fabric->replica_pns + slice,
                       scratch, &users));
        TRY(burst_multicast(burst,
                            (Message){sequencer_of(fabric, replica), .scope = fabric->count - 1,
                                      .bits = values * transfer->bits},
                            users));
    }
    return PNSIM_OK;
}

/* ---- Sums along the slices ---- */

static Status list_slices(const Transfer *transfer, int32_t replica, Burst *burst) {
    const Fabric *fabric = burst->fabric;
    burst->is_collective = true;
    FOR_EACH_RUN(run, transfer->among) {
        for (int64_t cluster = run->clusters.first; cluster < range_end(run->clusters); cluster++) {
            const int32_t first =
                replica * fabric->replica_pns + fabric_cluster_pn(fabric, cluster);
            for (int32_t pn = first + fabric->slices - 1; pn > first; pn--) {
                TRY(burst_send(burst, (Message){pn, pn - 1, UNICAST, run->nodes * transfer->bits}));
                if (pn < first + fabric->slices - 1)
                    burst_await(burst, burst->count - 2, burst->count - 1);
            }
        }
    }
    return PNSIM_OK;
}

/* ---- The pattern ---- */

static Status list_replica(const Transfer *transfer, int32_t replica, Arena *scratch,
                           Burst *burst) {
    if (transfer->pattern == SEND_FEED)
        return list_feed(transfer, replica, scratch, burst);
    if (transfer->pattern == SEND_ALONG_SLICES)
        return list_slices(transfer, replica, burst);
    return selected_search_list(transfer, replica, sequencer_of(burst->fabric, replica), scratch,
                                burst);
}

static Status list(const Exchange *exchange, Burst *burst) {
    const Transfer *transfer = exchange->transfer;
    Arena scratch = {0};
    Status status = PNSIM_OK;
    for (int32_t replica = 0;
         status == PNSIM_OK && transfer->among->count > 0 && replica < burst->fabric->replicas;
         replica++)
        status = list_replica(transfer, replica, &scratch, burst);
    arena_free(&scratch);
    return status;
}

/* A bound knows of no waits, so it must at least cover the longest way of a value. */
static Status longest_way(const Burst *burst, Wide *cycles) {
    Arena scratch = {0};
    int64_t *ready;
    TRY(ARENA_NEW(&scratch, ready, burst->count));
    for (int32_t number = 0; number < burst->count; number++) {
        const Packet *packet = &burst->packets[number];
        Crossing crossing = burst_start(burst, number);
        int64_t flits = 0;
        do
            flits = max64(flits, crossing_flits(burst, &crossing));
        while (crossing_advance(burst, &crossing));
        const int64_t head = ready[number] + packet->delay + crossing.latency;
        *cycles = wide_max(*cycles, head + flits);
        if (packet->first_waiter != NO_PACKET)
            ready[packet->first_waiter] =
                max64(ready[packet->first_waiter], head + (packet->arrives_whole ? flits : 0));
    }
    arena_free(&scratch);
    return PNSIM_OK;
}

static Status price(const Exchange *exchange, Pricer *pricer, Passage *passage) {
    Burst *burst = &pricer->burst;
    const int bits = exchange->transfer->bits;
    burst_clear(burst);
    TRY(list(exchange, burst));
    for (const Packet *packet = burst->packets; packet < burst->packets + burst->count; packet++)
        traffic_count(&passage->traffic[PAYLOAD], packet->message.bits / bits, bits);
    traffic_count(&passage->traffic[ADDRESS], burst->address_bits > 0 ? burst->count : 0,
                  burst->address_bits);
    TRY(pricer_run(pricer, passage));
    if (burst->is_collective && pricer->is_bound)
        TRY(longest_way(burst, &passage->cycles));
    return PNSIM_OK;
}

void burst_count_senders(const Burst *burst, int bits, Part part, int64_t weight, int64_t *per_pn) {
    for (int32_t number = 0; number < burst->count; number++) {
        const Message *message = &burst->packets[number].message;
        per_pn[message->source == SEQUENCER ? 0 : message->source] +=
            weight * (part == PAYLOAD ? message->bits / bits : burst->address_bits > 0);
    }
}

static void count(const Exchange *exchange, Part part, int64_t weight, int64_t *per_pn) {
    Arena scratch = {0};
    Burst burst = {.fabric = exchange->fabric, .arena = &scratch};
    if (list(exchange, &burst) == PNSIM_OK)
        burst_count_senders(&burst, exchange->transfer->bits, part, weight, per_pn);
    arena_free(&scratch);
}

const PatternKind selected_pattern = {price, list, count};
