/* Each kind of logic answers here for its area, its energy and its delay. */
#ifndef MACHINE_SILICON_UNITS_H
#define MACHINE_SILICON_UNITS_H

#include "machine/actions.h"
#include "machine/silicon/process.h"

typedef struct {
    double mm2;
    double pj; /* for one action */
    double ns;
    double least_ns; /* of its slowest part, if registers may cut it; or else the same as `ns` */
} Figures;

/* This is an area, an energy or a power, for each component. */
typedef struct {
    double of[COMPONENTS];
} Breakdown;

Figures unit_figures(const Process *process, Unit unit);

/* A clock gate's energy is spent in every cycle, also while the gate is shut. */
Figures clock_gate_figures(const Process *process);
Figures control_figures(const Process *process);

/* Returns the leakage of so much logic. */
double logic_watts(const Process *process, double mm2);

const char *component_name(Component component);

static inline void breakdown_add(Breakdown *sum, double times, const Breakdown *each) {
    for (int component = 0; component < COMPONENTS; component++)
        sum->of[component] += times * each->of[component];
}

static inline double breakdown_total(const Breakdown *breakdown) {
    double total = 0;
    for (int component = 0; component < COMPONENTS; component++)
        total += breakdown->of[component];
    return total;
}

/* Returns the depth of a tree over so many leaves: their logarithm, in straight pieces. */
double tree_depth(double leaves);

#endif
