/* How a PN's lanes share its nodes' work, and how many cycles that takes. */
#ifndef MACHINE_LANES_H
#define MACHINE_LANES_H

#include "machine/plan.h"

/* An unrolled lane has a unit for every weight as well, and so follows other rules. */
static inline bool lanes_are_fused(const MachineConfig *machine) {
    return machine->fused && !machine->unrolled;
}

/* Returns the largest part of a node's operations that falls to one PN of its cluster. */
Operations lanes_slice(const MachineConfig *machine, Operations each);

/* The nodes that fused lanes work on at once, each with a group of lanes. It is 1 for others. */
int64_t lanes_abreast(const MachineConfig *machine, Operations each);

/* The cycles of a PN's slice of a node: on its group of fused lanes, or else on one lane. */
int64_t lanes_node_cycles(const MachineConfig *machine, Operations each);

/* The cycles for which a node keeps a lane busy, added up over lanes. */
int64_t lanes_busy_cycles(const MachineConfig *machine, Operations each);

/* The cycles of the longest chain of operations on a PN's nodes, whose lanes share all others. */
int64_t lanes_serial_cycles(const MachineConfig *machine, Operations each, int64_t nodes);

/* The cycles of all lanes, given the sum of node cycles, before the last stages have emptied. */
Wide lanes_share(const MachineConfig *machine, Wide node_cycles, int64_t serial_cycles);

#endif
