/* A lane gets the pipeline stages that its clock needs. */
#ifndef MACHINE_SILICON_STAGES_H
#define MACHINE_SILICON_STAGES_H

#include "machine/silicon/datapath.h"

typedef struct {
    int64_t listed; /* stages between the registers that the plan lists */
    int64_t added;  /* further ones, within memories, wires, trees and float units */
    double period_ns, least_ns;
    double read_ns; /* for which a memory's output changes; a RAM holds it in a latch */
} Staging;

/* `fetch_ns` is the time to read an operand, and to cross the PN and come back. */
Staging stages_for_clock(const Process *process, const Lanes *lanes, double fetch_ns);

#endif
