/* This finds the PNs that a row of a map with a shortlist must visit. */
#ifndef MODELS_KOHONEN_SELECTOR_H
#define MODELS_KOHONEN_SELECTOR_H

#include "machine/selection.h"
#include "models/kohonen/blocks.h"
#include "models/kohonen/reach_count.h"

typedef struct {
    Selector selector;
    const Config *config;
    Blocks blocks;
    NodeSet nodes, leaders; /* the second are copies, which fill the first PNs */
    Selection on_leaders, kept, in_reach;

    Block *places; /* of the kept blocks */
    ReachCounter counter;
    int64_t abreast; /* the groups of a PN's lanes */
} MapSelector;

/* The config and the tiling outlive it. */
Status map_selector_create(const Config *config, NodeSet nodes, int64_t inputs, Arena *arena,
                           MapSelector **selector);

#endif
