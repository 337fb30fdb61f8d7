#include "machine/silicon/routers.h"

#include <math.h>

#include "machine/fitted.h"

/* Between chips, a pin carries only so much. Pads and their drivers do not shrink. */
double transceiver_mm2(const Process *process, const Level *level, int index, double bits) {
    const MachineConfig *machine = process->machine;
    const LevelConfig *keys = &machine->levels[index];
    if (index == 0)
        return bits * keys->um2_per_bit * process->ram.area / 1e6;
    const double gbps = level->width ? (double)level->width / MICROBITS : bits;
    const double pins = gbps * machine->clock_mhz / 1e3 / machine->pin_gbps;
    return fmax(pins, keys->gb_per_s > 0 ? 1 : bits) * keys->um2_per_bit / 1e6;
}

static void price_bit(const Process *process, const Level *level, int index, double router_pj,
                      double pn_mm2, LevelPrice *price) {
    const double given = process->machine->levels[index].pj_per_bit;
    if (given != BY_LENGTH) {
        price->bit_pj.of[index == 0 ? UNIT_WIRE : UNIT_TRANSCEIVER] = given;
        return;
    }
    price->bit_pj.of[UNIT_WIRE] = sqrt(pn_mm2 * level->span) * process->wire_pj_per_mm;
    price->bit_pj.of[UNIT_ROUTER] = router_pj;
}

void level_price(const Process *process, const Fabric *fabric, int index, LevelLoad load,
                 double pn_mm2, LevelPrice *price) {
    const Level *level = &fabric->levels[index];
    *price = (LevelPrice){0};
    if (level->links == 0)
        return;
    const Wiring wiring = level->layout.topology->wiring(&level->layout);
    const double ends = level->groups * wiring.ends * load.copies;
    const bool switches = load.routes && !level->layout.topology->is_shared;
    const double flits =
        level->buffer ? (double)level->buffer * level->channels : switches || level->latency > 0;
    const Figures bit = unit_figures(process, (Unit){UNIT_REGISTER, .bits = 1});
    const Figures choice = unit_figures(process, (Unit){UNIT_MULTIPLEXER, .bits = 1});
    const double inputs = switches ? wiring.inputs : 0;
    const double logic = ends * load.bits * (flits * bit.mm2 + inputs * choice.mm2);
    const Memory queue = memory_of(process, load.waiting_bits / ends, (Ports){load.bits, 0});
    const double drivers = ends * transceiver_mm2(process, level, index, load.bits);
    price->mm2.of[UNIT_ROUTER] = logic + ends * queue.mm2;
    price->mm2.of[UNIT_TRANSCEIVER] = drivers;
    price->watts.of[UNIT_ROUTER] = logic_watts(process, logic) + ends * queue.watts;
    /* The drivers between chips have a supply of their own. */
    price->watts.of[UNIT_TRANSCEIVER] = index == 0
                                            ? logic_watts(process, drivers)
                                            : drivers * process->machine->logic_mw_per_mm2 / 1e3;
    price_bit(process, level, index, (flits > 0) * bit.pj + tree_depth(inputs + 1) * choice.pj,
              pn_mm2, price);
}

/* Each PN keeps its own best match, and each that arrives to be compared. */
void search_price(const Process *process, const Search *search, double pns, SearchPrice *price) {
    enum { TURN_BITS = 2 }; /* that tell a match of this search from one of the last */
    const double comparators = (double)max64(search->comparators - search->at_ends, 0);
    const double multiplexers = fmin((double)search->multiplexers, comparators);
    const double matches = search->bits ? fmin(pns + multiplexers, 3 * pns - 2) : 0;
    const double counts[] = {[UNIT_COMPARATOR] = comparators,
                             [UNIT_MULTIPLEXER] = multiplexers,
                             [UNIT_REGISTER] = matches};
    *price = (SearchPrice){.clock_gates = matches};
    for (int component = 0; component < COUNT_OF(counts); component++) {
        const int bits = search->bits + (component == UNIT_REGISTER ? TURN_BITS : 0);
        const Figures unit = unit_figures(process, (Unit){component, .bits = bits});
        price->mm2.of[component] = counts[component] * unit.mm2;
        price->pj.of[component] = counts[component] * unit.pj;
    }
}

/* After the last hand-over of a cycle, a PN lays its window around the winner. */
RelayPath relay_path(const Process *process, const Search *search) {
    enum { KEY_BITS = 24, WINDOW_BITS = 16 };
    const double key_ns = process->machine->compare_ns * process->logic.delay;
    const double register_ns = unit_figures(process, register_unit(1, 1)).ns;
    if (search->bits == 0)
        return (RelayPath){register_ns, key_ns};
    return (RelayPath){
        register_ns + fitted.window_delay * unit_figures(process, adder_unit(WINDOW_BITS)).ns,
        fitted.hand_over_delay * key_ns * tree_depth(search->bits) / tree_depth(KEY_BITS)};
}

double search_period_ns(const Process *process, const Search *search, const Fabric *fabric) {
    const RelayPath path = relay_path(process, search);
    const double pns = fmin((double)fabric_group_pns(fabric, 0), fabric->replica_pns);
    double in_a_row =
        process->machine->levels[0].topology == TOPOLOGY_CHAIN ? pns - 1 : ceil(tree_depth(pns));
    if (fabric->levels[0].latency > 0)
        in_a_row = fmin(in_a_row, 1);
    else if (fabric->compare_ripple > 0)
        in_a_row =
            fmin(in_a_row, fmax((double)divide_up(CYCLE_PARTS, fabric->compare_ripple) - 1, 1));
    return path.ends_ns + in_a_row * path.hand_over_ns;
}
