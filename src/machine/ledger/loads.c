/* A step occupies the lanes of its nodes' PNs, and the ports and links that its packets cross. */
#include <string.h>

#include "machine/ledger/charge.h"
#include "machine/ledger/work.h"
#include "machine/price_cache.h"

/* ---- Lanes ---- */

static bool has_fixed_work(const Ledger *ledger, const Entry *entry) {
    return is_in_every_row(ledger, entry) && !nodes_vary(entry->step) && entry->work_cycles > 0;
}

/* `burdens` are those of all steps with fixed work, in order. */
static Wide lanes_load(const Ledger *ledger, const Burden *burdens, int64_t pn) {
    Wide load = 0;
    FOR_EACH_ENTRY(entry, ledger) {
        if (!has_fixed_work(ledger, entry))
            continue;
        const int count = 1 + entry->step->more_count;
        load += cycles_on_lanes(ledger, entry,
                                burden_on(burdens, count, ledger->fabric.replica_pns, pn));
        burdens += count;
    }
    return load;
}

/* The busiest PN has the most work in all, or in one of the steps. */
static Status find_lanes(Ledger *ledger, Arena *scratch) {
    Burden *burdens = NULL;
    int64_t count = 0, room = 0, pn;
    FOR_EACH_ENTRY(entry, ledger) {
        if (!has_fixed_work(ledger, entry))
            continue;
        TRY(ARENA_RESERVE(scratch, burdens, room, count + 1 + entry->step->more_count));
        count += list_burdens(&ledger->config->machine, entry->step, burdens + count);
    }
    if (count == 0)
        return PNSIM_OK;
    heaviest_pn(burdens, (int)count, ledger->fabric.replica_pns, &pn);
    Wide most = lanes_load(ledger, burdens, pn);
    FOR_EACH_ENTRY(entry, ledger) {
        if (has_fixed_work(ledger, entry) && entry->tasks.pn != pn)
            most = wide_max(most, lanes_load(ledger, burdens, pn = (int64_t)entry->tasks.pn));
    }
    ledger->loads.lanes = most;
    return PNSIM_OK;
}

/* ---- Links and ports ---- */

static bool has_own_links(const Ledger *ledger, const Entry *entry) {
    const Range legs = ledger->search.legs;
    const int64_t index = entry - ledger->entries;
    return ledger->search.has_own_links && index >= legs.first && index < range_end(legs);
}

static bool shares_links(const Ledger *ledger, const Entry *entry) {
    return entry->step->when == WHEN_PRESENTED && entry->passage.busy > 0 &&
           !has_own_links(ledger, entry);
}

static int32_t capacity_of(const Fabric *fabric, int64_t link) {
    return level_capacity(&fabric->levels[fabric_level_of(fabric, (int32_t)link)], (int32_t)link);
}

typedef struct {
    const Ledger *ledger;
    const Wide *flits;
    Wide busiest; /* cycles */
} Busiest;

/* Takes so many more flits on these links than the fixed steps put there. */
static void note_busiest(void *context, Range links, int64_t more) {
    Busiest *found = context;
    const Loads *loads = &found->ledger->loads;
    for (int64_t link = links.first; link < range_end(links); link++) {
        const Wide flits =
            found->flits[link] + more +
            (loads->further_relays ? loads->further_relays * loads->relay_flits[link] : 0);
        if (flits <= found->busiest)
            continue;
        const int32_t capacity = capacity_of(&found->ledger->fabric, link);
        found->busiest = wide_max(found->busiest, (flits + capacity - 1) / capacity);
    }
}

static Wide busiest_link(const Ledger *ledger, const Wide *flits) {
    Busiest found = {ledger, flits, 0};
    note_busiest(&found, (Range){0, fabric_links_and_ports(&ledger->fabric)}, 0);
    return found.busiest;
}

typedef struct {
    Wide *flits;
    int64_t times, bottleneck, on_bottleneck;
} Adder;

static void add_flits(void *context, Range links, int64_t flits) {
    Adder *adder = context;
    for (int64_t link = links.first; link < range_end(links); link++)
        adder->flits[link] += (Wide)adder->times * flits;
    if (adder->bottleneck >= links.first && adder->bottleneck < range_end(links))
        adder->on_bottleneck = flits;
}

/* A wired search holds its link for longer than its flits would, and a bound counts one port. */
static Status add_transfer(Ledger *ledger, const Entry *entry, int64_t times, Pricer *pricer,
                           Wide *flits) {
    Adder adder = {flits, times, (int64_t)entry->passage.bottleneck, 0};
    pricer->hops_left = entry->hops_left;
    TRY(price_cached(&entry->step->transfer, pricer, &(Passage){0}));
    tally_drain(pricer->totals->occupied, add_flits, &adder);
    if (adder.bottleneck != NO_LINK) {
        const Wide least =
            (entry->passage.busy - 1) * capacity_of(&ledger->fabric, adder.bottleneck) + 1;
        flits[adder.bottleneck] += times * wide_max(0, least - adder.on_bottleneck);
    }
    return PNSIM_OK;
}

/* Adds the steps of a row, or those of an update. Steps that send the same take one pass. */
static Status add_transfers(Ledger *ledger, bool of_row, Pricer *pricer, Wide *busiest) {
    FOR_EACH_ENTRY(entry, ledger) {
        int64_t earlier = 0, alike = 0;
        FOR_EACH_ENTRY(other, ledger) {
            if (shares_links(ledger, other) && is_in_every_row(ledger, other) == of_row &&
                transfers_match(&other->step->transfer, &entry->step->transfer))
                ++*(other < entry ? &earlier : &alike);
        }
        if (earlier == 0 && alike > 0 && shares_links(ledger, entry) &&
            is_in_every_row(ledger, entry) == of_row)
            TRY(add_transfer(ledger, entry, alike, pricer, ledger->loads.flits));
    }
    *busiest = busiest_link(ledger, ledger->loads.flits);
    return PNSIM_OK;
}

static const Entry *growing_relay(const Ledger *ledger) {
    FOR_EACH_ENTRY(entry, ledger) {
        if (relays_growing_sums(entry->step) && shares_links(ledger, entry))
            return entry;
    }
    return NULL;
}

/* Loads do not depend on who waits for whom, so no queue is simulated. */
static Status count_link_by_link(Ledger *ledger, Arena *arena, Arena *scratch) {
    Loads *loads = &ledger->loads;
    const int32_t links = fabric_links_and_ports(&ledger->fabric);
    TRY(ARENA_NEW(arena, loads->flits, links));
    TRY(tally_create(links, arena, &loads->more));
    Pricer pricer = pricer_on(&ledger->fabric, &ledger->config->machine, scratch);
    pricer.is_bound = true;
    pricer.totals = &(LinkTotals){.occupied = &loads->more};
    TRY(add_transfers(ledger, true, &pricer, &loads->links));
    const Entry *relay = growing_relay(ledger);
    if (relay) {
        TRY(ARENA_NEW(arena, loads->row_flits, links));
        TRY(ARENA_NEW(arena, loads->relay_flits, links));
        memcpy(loads->row_flits, loads->flits, (size_t)links * sizeof *loads->flits);
        TRY(add_transfer(ledger, relay, 1, &pricer, loads->relay_flits));
    }
    return add_transfers(ledger, false, &pricer, &loads->links_with_update);
}

/* Counts the steps that share links, and adds up their busiest ones as if those were the same. */
static int add_up_busiest(Ledger *ledger) {
    Loads *loads = &ledger->loads;
    int sharing = 0;
    FOR_EACH_ENTRY(entry, ledger) {
        const Wide busy = entry->passage.busy;
        if (has_own_links(ledger, entry))
            loads->search_links = wide_max(loads->search_links, busy);
        if (shares_links(ledger, entry)) {
            loads->links += is_in_every_row(ledger, entry) ? busy : 0;
            loads->links_with_update += busy;
        }
        sharing += shares_links(ledger, entry) || entry->meter;
    }
    return sharing;
}

/* Counting link by link takes a pass over the machine, so it is left out where it cannot matter. */
Status loads_find(Ledger *ledger, Arena *arena, Arena *scratch) {
    const Loads *loads = &ledger->loads;
    TRY(find_lanes(ledger, scratch));
    const int sharing = add_up_busiest(ledger);
    const RowTime row = overlap_time_row(ledger);
    const bool may_bind =
        sharing > 1 && loads->links > (ledger->rows_in_flight > 1 ? row.lanes : row.path);
    return may_bind || growing_relay(ledger) ? count_link_by_link(ledger, arena, scratch)
                                             : PNSIM_OK;
}

void loads_follow_growth(Ledger *ledger, int64_t nodes) {
    Loads *loads = &ledger->loads;
    const int64_t further = max64(nodes - 1, 0);
    if (!loads->relay_flits || further == loads->further_relays)
        return;
    loads->further_relays = further;
    loads->links = busiest_link(ledger, loads->row_flits);
    loads->links_with_update = busiest_link(ledger, loads->flits);
}

Wide loads_take_events(Ledger *ledger) {
    Busiest found = {ledger, ledger->loads.flits, ledger->loads.links_with_update};
    tally_drain(&ledger->loads.more, note_busiest, &found);
    return found.busiest;
}
