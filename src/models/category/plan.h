/* This is the workload of category learning. Prototype k lives on PN k mod P. */
#ifndef MODELS_CATEGORY_PLAN_H
#define MODELS_CATEGORY_PLAN_H

#include "models/model.h"

/* Each event is `from` a prototype, and is logged by the rank that holds it. */
enum {
    STREAM_VOTE,   /* it fired, and tells the sequencer its class */
    STREAM_SHRINK, /* it fired wrongly, and its region shrinks */
    STREAM_CREATE, /* it is allocated, and takes part from the next presentation on */
};

Status category_plan(const Config *config, const Schema *schema, Arena *arena, const Plan **plan);

#endif
