/* These say what a PN's operations cost, and which PN has the most to do or to hold. */
#ifndef MACHINE_PROCESSOR_H
#define MACHINE_PROCESSOR_H

#include "machine/plan.h"

/* Division and square root take an addition's cycle and energy, many times over. */
int64_t plain_cycles(const MachineConfig *machine, Operations operations);

/* A burden is so many cycles or bits for each node of a set. */
typedef struct {
    NodeSet nodes;
    int64_t each;
    int64_t abreast; /* so many nodes count as one; 0 stands for 1 */
} Burden;

Wide burden_on(const Burden *burdens, int count, int64_t pns, int64_t pn);

/* Finds the PN with the greatest sum of these burdens, and returns that sum. */
Wide heaviest_pn(const Burden *burdens, int count, int64_t pns, int64_t *pn);

#endif
