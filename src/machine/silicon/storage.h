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
    double mm2, watts, access_ns;
    double clock_gates;
} Memory;

/* Refuses a table of memories whose lists do not agree. */
Status sram_check(const Config *config);

Memory memory_of(const Process *process, double bits, Ports ports);

static inline Component memory_component(const Memory *memory) {
    return memory->cells == CELLS_REGISTERS ? UNIT_REGISTER_FILE : UNIT_RAM;
}

#endif
