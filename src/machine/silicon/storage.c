#include "machine/silicon/storage.h"

#include <math.h>

enum {
    WORD_BITS = 64,
    MOST_GATED_BITS = 32, /* that share one clock gate */
    WORDS_A_LEVEL = 16,   /* whose multiplexers switch in vain as much as a level of the tree */
    MOST_INTERLEAVED = 4, /* banks, before faster cells are better */
};

Status sram_check(const Config *config) {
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

/* A value that is written also reaches the inputs of all the other words. */
static Memory register_file(const Process *process, double bits, Ports ports) {
    const double word = fmax(fmin(ports.read_bits, bits), 1), words = fmax(bits / word, 1);
    const Figures bit = unit_figures(process, (Unit){UNIT_REGISTER, .bits = 1});
    const Figures choice = unit_figures(process, (Unit){UNIT_MULTIPLEXER, .bits = 1});
    const double mm2 = bits * bit.mm2 + fmax(bits - word, 0) * choice.mm2;
    const double load = process->machine->pj.register_load * process->logic.energy;
    return (Memory){.cells = CELLS_REGISTERS,
                    .banks = 1,
                    .read_pj = choice.pj * (tree_depth(words) + (words - 1) / WORDS_A_LEVEL),
                    .write_pj = bit.pj + load * (words - 1),
                    .load_pj = load * words,
                    .mm2 = mm2,
                    .watts = logic_watts(process, mm2),
                    .access_ns = choice.ns * tree_depth(words),
                    .clock_gates = ceil(bits / fmin(word, MOST_GATED_BITS))};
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

static Memory banks_of(const Process *process, double bits, double banks, Cells cells) {
    const SramConfig *sram = &process->machine->sram;
    const Factors scale = process->ram;
    const bool is_slow = cells == CELLS_LOW_LEAKAGE;
    const double bytes = bits / 8 / banks;
    const double energy = scale.energy * (is_slow ? sram->low_leakage_energy : 1) / WORD_BITS;
    return (Memory){.cells = cells,
                    .banks = banks,
                    .read_pj = figure_at(sram, sram->read_pj, bytes, true) * energy,
                    .write_pj = figure_at(sram, sram->write_pj, bytes, true) * energy,
                    .mm2 = banks * figure_at(sram, sram->mm2, bytes, false) * scale.area,
                    .watts = banks * figure_at(sram, sram->leakage_mw, bytes, false) / 1e3 *
                             scale.energy * (is_slow ? sram->low_leakage_share : 1),
                    .access_ns = figure_at(sram, sram->access_ns, bytes, true) * scale.delay *
                                 (is_slow ? sram->low_leakage_time : 1)};
}

/* A bank has one port. Where it is slower than the clock, several banks take turns. */
static Memory ram(const Process *process, double bits, Ports ports) {
    const MachineConfig *machine = process->machine;
    const double wanted = fmin(ports.read_bits + ports.written_bits, bits);
    const double abreast = fmax(1, ceil(wanted / WORD_BITS)), period = 1e3 / machine->clock_mhz;
    const Cells first = machine->cells == CELLS_FAST ? CELLS_FAST : CELLS_LOW_LEAKAGE;
    const Cells last = machine->cells == CELLS_AUTO ? CELLS_FAST : first;
    Memory memory;
    for (int tried = 0; tried < 2 * MOST_INTERLEAVED; tried++) {
        const int turns = 1 + tried % MOST_INTERLEAVED;
        memory = banks_of(process, bits, abreast * turns, tried < MOST_INTERLEAVED ? first : last);
        if (memory.access_ns <= turns * period)
            return memory;
    }
    return banks_of(process, bits, abreast * ceil(memory.access_ns / period), last);
}

Memory memory_of(const Process *process, double bits, Ports ports) {
    const MachineConfig *machine = process->machine;
    Memory memory = register_file(process, bits, ports);
    if (machine->cells != CELLS_REGISTERS && bits > 0) {
        const Memory dense = ram(process, bits, ports);
        memory = dense.mm2 < memory.mm2 ? dense : memory;
    }
    if (machine->pj.memory != BY_SIZE)
        memory.read_pj = memory.write_pj = machine->pj.memory * process->ram.energy / WORD_BITS;
    return memory;
}

Memory weight_memory(const Process *process, double bits, Ports ports, int64_t twin_bits) {
    Memory memory = memory_of(process, bits, ports);
    if (memory.cells == CELLS_REGISTERS) {
        memory.mm2 -= (double)twin_bits * unit_figures(process, register_unit(1, 1)).mm2;
        memory.watts = logic_watts(process, memory.mm2);
    }
    return memory;
}

Memory operand_memory(const Process *process, double bits, double read_bits, int64_t words) {
    Memory memory = memory_of(process, bits, (Ports){read_bits, 0});
    if (memory.cells == CELLS_REGISTERS)
        memory.clock_gates = ceil(bits / MOST_GATED_BITS) + (double)words;
    return memory;
}
