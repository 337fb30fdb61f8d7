/* From the chips upward, each group keeps the part of itself that still hangs together. */
#ifndef MACHINE_FAULTS_SURVEY_H
#define MACHINE_FAULTS_SURVEY_H

#include "machine/fabric.h"

/* Given the dead parts, finds those that are cut off, the living PNs and the detours. */
Status faults_survey(const Config *config, const Fabric *fabric, Arena *arena, Faults *faults);

#endif
