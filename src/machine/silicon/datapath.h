/* A PN's logic follows from the units of a plan's actions, the lanes and the clock. */
#ifndef MACHINE_SILICON_DATAPATH_H
#define MACHINE_SILICON_DATAPATH_H

#include "machine/plan.h"
#include "machine/silicon/storage.h"

/* This is what a plan asks of a PN's lanes, on any process and at any clock. */
typedef struct {
    const Plan *plan;
    double lanes;  /* an unrolled lane counts once for each weight */
    double groups; /* of lanes, each of which works on one node */
    Ports ports;
    unsigned actions;        /* that any step does */
    unsigned paths[ACTIONS]; /* those that a step does together with each */
} Lanes;

typedef struct {
    int64_t stages;
    double period_ns;       /* that the slowest of those stages takes */
    double least_period_ns; /* with any number of stages */
    Breakdown mm2;
    double clock_gates;
    Breakdown action_pj[ACTIONS];
    Breakdown cycle_pj; /* for each cycle in which a lane works, whatever it does */
} Datapath;

Lanes lanes_of(const MachineConfig *machine, const Plan *plan);

/* The lanes read from `memory`, and lie in a PN that has so much other area. */
void datapath_build(const Process *process, const Lanes *lanes, const Memory *memory,
                    double other_mm2, Datapath *datapath);

/* Returns how often one node's work uses the units of an action. */
double action_count(const MachineConfig *machine, const Operations *each, Action action);

/* ---- stages.c ---- */

typedef struct {
    int64_t listed; /* stages between the registers that the plan lists */
    int64_t added;  /* further ones, within memories, wires, trees and float units */
    double period_ns, least_ns;
    double read_ns; /* for which a memory's output changes; a RAM holds it in a latch */
    double load_pj; /* that a bit takes at the memory's input whenever it changes */
} Staging;

/* `fetch_ns` is the time to read an operand, and to cross the PN and come back. */
Staging stages_for_clock(const Process *process, const Lanes *lanes, double fetch_ns);

#endif
