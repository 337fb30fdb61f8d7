/* This saves a simulation in a result file. */
#ifndef RUN_SAVE_H
#define RUN_SAVE_H

#include "run/evaluate.h"

/* The caller must have claimed the path. Gives the summary that it wrote, or NULL on failure. */
Status simulation_save(Simulation *simulation, const char *path, Detail detail, Summary **summary);

#endif
