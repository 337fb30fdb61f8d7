/* A memory is either a register file or a RAM, and all its figures are those of that kind. */
#ifndef MACHINE_SILICON_STORAGE_H
#define MACHINE_SILICON_STORAGE_H

#include "machine/silicon/units.h"

/* These are the bits that a memory must read in one cycle, and that it must write in the same. */
typedef struct {
    double read_bits, written_bits;
} Ports;

typedef struct {
    Cells cells;
    double banks;
    double read_pj, write_pj; /* for a bit */
    double load_pj;           /* of that, for the words that a written bit reaches in vain */
    double mm2, watts, access_ns;
    double clock_gates;
} Memory;

/* Refuses a table of memories whose lists do not agree. */
Status sram_check(const Config *config);

Memory memory_of(const Process *process, double bits, Ports ports);

/* In a register file, a bit that always equals another is only a wire. */
Memory weight_memory(const Process *process, double bits, Ports ports, int64_t twin_bits);

/* Flits fill it, but for so many words that are written alone. */
Memory operand_memory(const Process *process, double bits, double read_bits, int64_t words);

static inline Component memory_component(const Memory *memory) {
    return memory->cells == CELLS_REGISTERS ? UNIT_REGISTER_FILE : UNIT_RAM;
}

#endif
