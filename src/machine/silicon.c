/* Only arithmetic and square roots are used here, so every processor gives the same bits. */
#include "machine/silicon.h"

#include <math.h>

#include "machine/lanes.h"
#include "machine/processor.h"

enum { WORD_BITS = 64 };

/* Follows the straight line through the two points of a table that lie around `x`. */
static double interpolate(const double *xs, const double *ys, int64_t count, double x) {
    int64_t after = 1;
    while (after < count - 1 && xs[after] < x)
        after++;
    return ys[after - 1] +
           (ys[after] - ys[after - 1]) * (x - xs[after - 1]) / (xs[after] - xs[after - 1]);
}

/* This follows A. Stillmaker and B. Baas (Integration 58, 2017), with the energies at 0.8 V. */
Process process_of(const MachineConfig *machine) {
    static const double nanometres[] = {7, 10, 14, 16, 20, 32, 45, 65, 90, 130};
    static const double areas[] = {0.059, 0.1, 0.17, 0.19, 0.21, 0.46, 1, 1.5, 2.8, 6.4};
    static const double energies[] = {0.0943, 0.118, 0.139, 0.174, 0.221,
                                      0.659,  1,     1.24,  1.9,   3.07};
    const double area = interpolate(nanometres, areas, COUNT_OF(areas), machine->process_nm);
    return (Process){area, interpolate(nanometres, energies, COUNT_OF(areas), machine->process_nm),
                     sqrt(area)};
}

Status silicon_check(const Config *config) {
    const SramConfig *sram = &config->machine.sram;
    const RealList *columns[] = {&sram->read_pj, &sram->write_pj, &sram->leakage_mw, &sram->mm2,
                                 &sram->access_ns};
    bool rises = sram->bytes.count >= 2;
    for (int64_t row = 1; row < sram->bytes.count; row++)
        rises &= sram->bytes.items[row] > sram->bytes.items[row - 1];
    if (!rises)
        return CONFIG_INVALID(config, &sram->bytes, "needs two sizes or more, in rising order");
    for (int column = 0; column < COUNT_OF(columns); column++)
        if (columns[column]->count != sram->bytes.count)
            return CONFIG_INVALID(config, columns[column],
                                  "needs a figure for each of the %d sizes in machine.sram.bytes",
                                  (int)sram->bytes.count);
    return PNSIM_OK;
}

/* Beyond the table, a figure grows with the size, or with the side, as its wires do. */
static double figure_at(const SramConfig *sram, RealList column, double bytes,
                        bool grows_with_side) {
    const double largest = sram->bytes.items[column.count - 1];
    if (bytes > largest)
        return column.items[column.count - 1] *
               (grows_with_side ? sqrt(bytes / largest) : bytes / largest);
    return interpolate(sram->bytes.items, column.items, column.count,
                       fmax(bytes, sram->bytes.items[0]));
}

/* Returns a bank of fast cells at 45 nm. Registers never cost more than the smallest RAM would. */
static Memory bank_of(const MachineConfig *machine, double bytes) {
    const SramConfig *sram = &machine->sram;
    Memory bank = {.read_pj = figure_at(sram, sram->read_pj, bytes, true),
                   .write_pj = figure_at(sram, sram->write_pj, bytes, true),
                   .mm2 = figure_at(sram, sram->mm2, bytes, false),
                   .watts = figure_at(sram, sram->leakage_mw, bytes, false) / 1e3,
                   .access_ns = figure_at(sram, sram->access_ns, bytes, true)};
    if (bytes >= sram->bytes.items[0])
        return bank;
    const double share = fmin(1, 8 * bytes * machine->um2.register_bit / 1e6 / bank.mm2);
    bank.mm2 *= share;
    bank.watts *= share;
    bank.read_pj = fmin(bank.read_pj, machine->pj.registers);
    bank.write_pj = fmin(bank.write_pj, machine->pj.registers);
    return bank;
}

Memory memory_of(const MachineConfig *machine, double bytes, double bits_a_cycle) {
    const Process process = process_of(machine);
    const double banks = fmax(1, ceil(fmin(bits_a_cycle, 8 * bytes) / WORD_BITS));
    const Memory bank = bank_of(machine, bytes / banks);
    const double fast_ns = bank.access_ns * process.delay;
    const double slow_ns = fast_ns * machine->sram.low_leakage_time;
    const bool is_slow = machine->cells == CELLS_AUTO ? slow_ns <= 1e3 / machine->clock_mhz
                                                      : machine->cells == CELLS_LOW_LEAKAGE;
    const bool is_flat = machine->pj.memory != BY_SIZE;
    return (Memory){
        .bytes = bytes,
        .banks = banks,
        .cells = is_slow ? CELLS_LOW_LEAKAGE : CELLS_FAST,
        .read_pj = (is_flat ? machine->pj.memory : bank.read_pj) * process.energy / WORD_BITS,
        .write_pj = (is_flat ? machine->pj.memory : bank.write_pj) * process.energy / WORD_BITS,
        .mm2 = banks * bank.mm2 * process.area,
        .watts =
            banks * bank.watts * process.energy * (is_slow ? machine->sram.low_leakage_share : 1),
        .access_ns = is_slow ? slow_ns : fast_ns};
}

/* Synthesis of a 16-bit lane with a multiplier reached 274 MHz at 45 nm. */
static const double lane_ns = 3.65;

int64_t pn_stages(const MachineConfig *machine) {
    const int levels = machine->lanes > 1 ? bits_for(machine->lanes - 1) : 0;
    const double ns = (lane_ns + levels * machine->compare_ns) * process_of(machine).delay;
    return lanes_are_fused(machine) ? (int64_t)ceil(ns * machine->clock_mhz / 1e3) : 1;
}

/* Between two stages, a lane holds a weight and a product. */
double pn_logic_mm2(const MachineConfig *machine, const Plan *plan) {
    const double stage = (2 * plan->weight_bits + plan->input_bits) * machine->um2.register_bit;
    const double lane =
        processor_cost(machine, plan, UNIT_COSTS(machine->um2), lanes_units(machine, plan)) +
        (double)(pn_stages(machine) - 1) * stage;
    return ((double)machine->lanes * lane + machine->um2.control) / 1e6 * process_of(machine).area;
}

double pn_bits_a_cycle(const MachineConfig *machine, const Plan *plan) {
    const int64_t bits =
        machine->unrolled ? lanes_units(machine, plan).read_bits : plan->weight_bits;
    return (double)machine->lanes * (double)bits;
}

double search_mm2(const MachineConfig *machine, const Search *search) {
    const double um2 = (double)search->comparators * machine->um2.add / 32 +
                       (double)search->multiplexers * 2 * machine->um2.crosspoint;
    return um2 * search->bits / 1e6 * process_of(machine).area;
}

double level_mm2(const MachineConfig *machine, const Fabric *fabric, int index, double widest) {
    const Level *level = &fabric->levels[index];
    if (level->links == 0)
        return 0;
    const Wiring wiring = level->layout.topology->wiring(&level->layout);
    const double bits = level->width ? fmax(1, (double)level->width / MICROBITS) : widest;
    const double flits = level->buffer ? (double)level->buffer * level->channels : 1;
    const double router =
        flits * machine->um2.register_bit + wiring.inputs * machine->um2.crosspoint;
    const double scale = process_of(machine).area;
    /* Pads and their drivers do not shrink with the process. */
    const double ends = machine->levels[index].um2_per_bit * (index == 0 ? scale : 1);
    return level->groups * wiring.ends * bits * (ends + router * scale) / 1e6;
}

double logic_watts(const MachineConfig *machine, double mm2) {
    const Process process = process_of(machine);
    return mm2 / process.area * machine->logic_mw_per_mm2 / 1e3 * process.energy;
}
