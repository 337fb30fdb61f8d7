/* The keys give units of 32 bits. tools/characterize follows the same laws to reach that width. */
#include "machine/silicon/units.h"

#include <math.h>

#include "machine/fitted.h"

enum { KEY_BITS = 32, KEY_DEPTH = 5, REGISTERS_KEY_BITS = 64, TABLE_KEY_BITS = 8 * 1024 };

double tree_depth(double leaves) {
    int exponent;
    const double fraction = frexp(fmax(leaves, 1), &exponent);
    return exponent - 2 + 2 * fraction;
}

/* In this file, areas are in square micrometres until they are scaled. */
static Figures whole(double um2, double pj, double ns) {
    return (Figures){um2, pj, ns, ns};
}

/* Its carries pass through a tree. */
static Figures carrying(double um2, double pj, double ns, int bits) {
    return whole(um2 * bits / KEY_BITS, pj * bits / KEY_BITS,
                 ns * fmax(tree_depth(bits), 1) / KEY_DEPTH);
}

static Figures adder(const MachineConfig *keys, int bits) {
    return carrying(keys->um2.add, keys->pj.add, keys->ns.add, bits);
}

/* A factor of one bit only gates the other. */
static Figures multiplier(const MachineConfig *keys, int bits, int other_bits) {
    const double cells =
        fmax(bits - 1, 0.25) * fmax(other_bits - 1, 0.25) / ((KEY_BITS - 1) * (KEY_BITS - 1));
    return whole(keys->um2.multiply * cells, keys->pj.multiply * cells,
                 keys->ns.multiply * (tree_depth(bits) + tree_depth(other_bits)) / (2 * KEY_DEPTH));
}

static Figures multiplexer(const MachineConfig *keys, double bits, double inputs) {
    return whole(keys->um2.crosspoint * bits * (inputs - 1),
                 keys->pj.crosspoint * bits * tree_depth(inputs),
                 fitted.multiplexer_delay * keys->ns.crosspoint * tree_depth(inputs));
}

static Figures shifter(const MachineConfig *keys, int bits, int address_bits) {
    const double share = (double)bits * address_bits / (KEY_BITS * KEY_DEPTH);
    return whole(keys->um2.shift * share, keys->pj.shift * share,
                 keys->ns.shift * address_bits / KEY_DEPTH);
}

/* A smooth function is logic that shrinks to its steps, of which its outputs allow only so many. */
static Figures table(const MachineConfig *keys, int bits, int address_bits) {
    const double share = ldexp(bits, (int)fmin(address_bits, 12)) / TABLE_KEY_BITS;
    const double gates = sqrt(share * sqrt(share));
    return whole(keys->um2.table * gates, keys->pj.table * gates,
                 keys->ns.crosspoint * address_bits);
}

static Figures registers(const MachineConfig *keys, int bits) {
    return whole(keys->um2.register_bit * bits, keys->pj.registers * bits / REGISTERS_KEY_BITS,
                 keys->ns.registers);
}

/* It is a shift register with feedback, which takes about one gate per bit. */
static Figures random_source(const MachineConfig *keys, int bits) {
    const Figures state = registers(keys, bits), feedback = multiplexer(keys, bits, 2);
    return whole(state.mm2 + feedback.mm2, state.pj + feedback.pj, 0);
}

/* Registers may cut it into parts, of which none is slower than an integer adder. */
static Figures float_unit(const MachineConfig *keys, bool multiplies) {
    Figures unit = multiplies ? whole(keys->um2.float_multiply, keys->pj.float_multiply,
                                      keys->ns.float_multiply)
                              : whole(keys->um2.float_add, keys->pj.float_add, keys->ns.float_add);
    unit.least_ns = fmin(unit.ns, multiplies ? multiplier(keys, 24, 24).ns : keys->ns.add);
    return unit;
}

static Figures as_measured(const MachineConfig *keys, Unit unit) {
    switch (unit.component) {
    case UNIT_ADDER:
        return unit.is_float ? float_unit(keys, false) : adder(keys, unit.bits);
    case UNIT_MULTIPLIER:
        return unit.is_float ? float_unit(keys, true)
                             : multiplier(keys, unit.bits, unit.other_bits);
    case UNIT_SHIFTER:
        return shifter(keys, unit.bits, unit.other_bits);
    case UNIT_COMPARATOR:
        return carrying(keys->um2.compare, keys->pj.compare, keys->ns.compare, unit.bits);
    case UNIT_MULTIPLEXER:
        return multiplexer(keys, unit.bits, fmax(unit.other_bits, 2));
    case UNIT_TABLE:
        return table(keys, unit.bits, unit.other_bits);
    case UNIT_RANDOM:
        return random_source(keys, unit.bits);
    default:
        return registers(keys, unit.bits);
    }
}

static Figures scaled(const Process *process, Figures figures) {
    const Factors scale = process->logic;
    return (Figures){figures.mm2 * scale.area / 1e6, figures.pj * scale.energy,
                     figures.ns * scale.delay, figures.least_ns * scale.delay};
}

Figures unit_figures(const Process *process, Unit unit) {
    return scaled(process, as_measured(process->machine, unit));
}

Figures clock_gate_figures(const Process *process) {
    const MachineConfig *keys = process->machine;
    return scaled(process, whole(keys->um2.clock_gate, keys->pj.clock_gate, 0));
}

Figures control_figures(const Process *process) {
    const MachineConfig *keys = process->machine;
    return scaled(process, whole(keys->um2.control, keys->pj.control, 0));
}

/* A gate's leakage is taken to scale as its energy does. */
double logic_watts(const Process *process, double mm2) {
    return mm2 / process->logic.area * process->machine->logic_mw_per_mm2 / 1e3 *
           process->logic.energy;
}

const char *component_name(Component component) {
    static const char *const names[COMPONENTS] = {
        "adder", "multiplier", "shifter",  "comparator",  "multiplexer",
        "table", "random",     "register", "control",     "register_file",
        "ram",   "router",     "wire",     "transceiver", "clock"};
    return names[component];
}
