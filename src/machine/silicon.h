/* A PN and its links take area, energy and time. docs/cost.md gives the sources. */
#ifndef MACHINE_SILICON_H
#define MACHINE_SILICON_H

#include "machine/fabric.h"
#include "machine/search.h"

/* These factors lead from 45 nm to machine.process_nm. */
typedef struct {
    double area, energy, delay;
} Process;

typedef struct {
    double bytes, banks;
    Cells cells;
    double read_pj, write_pj; /* for a bit */
    double mm2, watts, access_ns;
} Memory;

/* Refuses a table of memories whose lists do not agree. */
Status silicon_check(const Config *config);

Process process_of(const MachineConfig *machine);

/* The memory has as many banks as it takes to give this many bits per cycle. */
Memory memory_of(const MachineConfig *machine, double bytes, double bits_a_cycle);

/* Returns the area of one PN's datapaths and control. */
double pn_logic_mm2(const MachineConfig *machine, const Plan *plan);

/* Returns the most bits that a PN's datapaths read in a cycle. */
double pn_bits_a_cycle(const MachineConfig *machine, const Plan *plan);

/* Returns the area of all the comparators and multiplexers of a search. */
double search_mm2(const MachineConfig *machine, const Search *search);

/* Returns the area of a level's links and routers. An unlimited link counts as `widest` bits. */
double level_mm2(const MachineConfig *machine, const Fabric *fabric, int index, double widest);

/* Returns the leakage of logic and links. */
double logic_watts(const MachineConfig *machine, double mm2);

/* The pipeline stages that a lane needs at its clock, with the reduction over all lanes. */
int64_t pn_stages(const MachineConfig *machine);

#endif
