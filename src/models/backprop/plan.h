/*
 * What back propagation asks of the machine. Layers are numbered from 0, the first hidden one.
 * Under SEND_WHEN_DUE, stream l has an event for each copy that changes: `from` a node of layer
 * l + 1, `to` a node of layer l. The ledger drops those that stay within a PN.
 */
#ifndef MODELS_BACKPROP_PLAN_H
#define MODELS_BACKPROP_PLAN_H

#include "models/model.h"

Status backprop_plan(const Config *config, const Schema *schema, Arena *arena, const Plan **plan);

#endif
