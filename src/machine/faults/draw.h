/* The keys under `faults` kill parts of a fabric, and the sequencer may then not reach others. */
#ifndef MACHINE_FAULTS_DRAW_H
#define MACHINE_FAULTS_DRAW_H

#include "machine/fabric.h"

/* Derives the unset keys, and refuses faults that cannot be. Defects hit PNs of this area. */
Status faults_draw(Config *config, const Fabric *fabric, double pn_mm2, Arena *arena,
                   Faults **faults);

#endif
