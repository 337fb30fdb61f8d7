#include "machine/lanes.h"

#include "machine/processor.h"

static int64_t in_proportion(int64_t amount, int64_t part, int64_t whole) {
    return (int64_t)(((Wide)amount * part + whole - 1) / whole);
}

/* The first PN also does all that comes once per node. */
Operations lanes_slice(const MachineConfig *machine, Operations each) {
    const int64_t whole = each.weights, part = slice_size(machine, whole);
    if (part == whole)
        return each;
    int64_t *const amounts[] = {&each.products, &each.simple,    &each.divisions,
                                &each.weights,  &each.read_bits, &each.written_bits};
    for (int index = 0; index < COUNT_OF(amounts); index++)
        *amounts[index] = in_proportion(*amounts[index], part, whole);
    return each;
}

/* Work that is not done weight by weight passes through a lane as one item. */
static int64_t items_of(Operations each) {
    return max64(each.weights, each.products + each.simple > 0);
}

static int64_t group_lanes(const MachineConfig *machine, Operations each) {
    return clamp64(each.weights, 1, machine->lanes);
}

int64_t lanes_abreast(const MachineConfig *machine, Operations each) {
    return lanes_are_fused(machine)
               ? machine->lanes / group_lanes(machine, lanes_slice(machine, each))
               : 1;
}

static int64_t fused_cycles(const MachineConfig *machine, Operations each, int64_t lanes) {
    return divide_up(items_of(each), lanes) + each.roots * machine->root_cycles +
           divide_up(each.divisions, lanes) * machine->divide_cycles;
}

int64_t lanes_busy_cycles(const MachineConfig *machine, Operations each) {
    if (machine->unrolled)
        return each.connections > 0;
    return machine->fused ? fused_cycles(machine, each, 1)
                          : each.products + plain_cycles(machine, each);
}

int64_t lanes_node_cycles(const MachineConfig *machine, Operations each) {
    const Operations own = lanes_slice(machine, each);
    return lanes_are_fused(machine) ? fused_cycles(machine, own, group_lanes(machine, own))
                                    : lanes_busy_cycles(machine, own);
}

static int64_t rounds_to_join(int64_t parts) {
    return parts > 1 ? bits_for(parts - 1) : 0;
}

/*
 * The operations on one weight follow each other. Lanes then join their parts of a sum in pairs,
 * and likewise the nodes that they took at once, to find the best.
 */
static int64_t chain_cycles(const MachineConfig *machine, Operations each, int64_t nodes) {
    if (machine->fused || machine->lanes == 1)
        return 0;
    const Operations own = lanes_slice(machine, each);
    const int64_t group = group_lanes(machine, own);
    return (own.products + own.simple) / max64(own.weights, 1) +
           rounds_to_join(each.actions[ACT_ACCUMULATE] > 0 ? group : 1) +
           rounds_to_join(each.actions[ACT_SELECT] > 0 ? min64(nodes, machine->lanes / group) : 1);
}

int64_t lanes_serial_cycles(const MachineConfig *machine, Operations each, int64_t nodes) {
    if (machine->unrolled)
        return 0;
    return max64(chain_cycles(machine, each, nodes),
                 max64(each.divisions + each.short_divisions ? machine->divide_cycles : 0,
                       each.roots ? machine->root_cycles : 0));
}

Wide lanes_share(const MachineConfig *machine, Wide node_cycles, int64_t serial_cycles) {
    if (lanes_are_fused(machine) || node_cycles == 0)
        return node_cycles;
    return wide_max((node_cycles + machine->lanes - 1) / machine->lanes, serial_cycles);
}
