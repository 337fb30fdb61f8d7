/* A process and a supply scale the figures that the keys give. docs/cost.md has the sources. */
#ifndef MACHINE_SILICON_PROCESS_H
#define MACHINE_SILICON_PROCESS_H

#include "config/config.h"

typedef struct {
    double area, energy, delay;
} Factors;

typedef struct {
    const MachineConfig *machine;
    double volts;
    Factors logic; /* from the cell library's process and supply */
    Factors ram;   /* from 45 nm at its usual supply, which also holds for drivers and wires */
    double wire_pj_per_mm;
} Process;

/* A supply may lie between these shares of the usual one. */
#define LEAST_SUPPLY 0.5
#define MOST_SUPPLY 1.25

double usual_volts(const MachineConfig *machine);
Process process_at(const MachineConfig *machine, double volts);

/* Returns the least supply, in steps of 10 mV, that leaves gates at most so many times slower. */
double lowest_volts(const MachineConfig *machine, double slowdown);

/* Refuses a supply that the process cannot work at. */
Status process_check(const Config *config);

/* Follows the straight line through the two points of a table that lie around `x`. */
double interpolate(const double *xs, const double *ys, int64_t count, double x);

#endif
