/* A PN's final size sets its stages and the length of its wires, even while its network grows. */
#include "machine/ledger/area.h"
#include "machine/ledger/work.h"

/* A row of a growing network crosses the machine and its lanes' stages no more often than this. */
enum { CROSSINGS_A_ROW = 8, WORK_PER_DOUBTFUL_CYCLE = 100 };

Status ledger_lay_wires(Ledger *ledger, int64_t nodes) {
    Ledger grown = *ledger;
    grown.so_far.nodes = nodes;
    const Footprint area = ledger_area(&grown);
    ledger->stages = area.datapath.stages;
    return fabric_lay_wires(ledger->config, area.pn, relay_path(&area.process, &ledger->search),
                            &ledger->fabric);
}

/* Gives a bound on the cycles that larger PNs would add to a row. It is 0 if they change none. */
static int64_t added_cycles(const Ledger *small, const Ledger *grown) {
    Route route;
    const Fabric sound = fabric_when_sound(&small->fabric);
    route_message(&sound, SEQUENCER, sound.pns - 1, &route);
    int64_t added = grown->stages - small->stages + route_latency(&grown->fabric, &route) -
                    route_latency(&sound, &route);
    for (int level = 0; level < sound.count; level++)
        added = max64(added, grown->fabric.levels[level].ripple > sound.levels[level].ripple);
    return CROSSINGS_A_ROW * added;
}

static Wide work_of_row(const Ledger *ledger, int64_t nodes_each) {
    Wide work = 0;
    FOR_EACH_ENTRY(entry, ledger) {
        work += entry->step->grows ? work_of_nodes(ledger, entry, nodes_each) : 0;
    }
    return work;
}

/* Feeds go only to the PNs with nodes, but a lone bus carries them to every PN anyway. */
int64_t ledger_nodes_that_matter(const Ledger *ledger, int64_t most) {
    const int64_t clusters = ledger->fabric.clusters;
    Ledger grown = *ledger;
    if (ledger_lay_wires(&grown, most) != PNSIM_OK)
        return most;
    const int64_t added = added_cycles(ledger, &grown);
    int64_t each = added > 0 || ledger->fabric.links > 1;
    while (added > 0 && each * clusters < most &&
           work_of_row(ledger, each) < (Wide)WORK_PER_DOUBTFUL_CYCLE * added)
        each *= 2;
    return min64(each * clusters, most);
}
