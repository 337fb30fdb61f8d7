/* The actions of back propagation pass through these units. */
#ifndef MODELS_BACKPROP_UNITS_H
#define MODELS_BACKPROP_UNITS_H

#include "machine/plan.h"
#include "models/backprop/settings.h"

/* `sum_bits` is the width of a weight's sum over a group of rows, or 0 where it has none. */
void backprop_plan_units(Plan *plan, const Config *config, const NetworkShape *shape, int sum_bits);

#endif
