/* A map's workload is all fixed, unless a shortlist sends each row to other PNs. */
#ifndef MODELS_KOHONEN_PLAN_H
#define MODELS_KOHONEN_PLAN_H

#include "machine/plan.h"
#include "models/kohonen/lattice.h"
#include "models/model.h"

Status kohonen_plan(const Config *config, const Schema *schema, Arena *arena, const Plan **plan);

/* Says which PN holds each node of the map, under machine.placement. */
Status map_placement(const Config *config, Arena *arena, NodeSet *nodes);

/* Returns the greatest measure from the winner at which a node can move, or -1. */
int64_t reach_limit(const Config *config, const Lattice *lattice, int64_t presentation);

/* Counts the nodes that updates move, whoever wins. The config and the tiling outlive it. */
Status reach_create(const Config *config, NodeSet nodes, int64_t inputs, Arena *arena,
                    Involvement **involvement);

typedef struct {
    const KohonenConfig *keys;
    NodeSet nodes;
    int64_t inputs, held_inputs; /* of a node, and of those on one PN */
    int bits, distance_bits;
    int compared_bits; /* of a distance in a search, with its node's number */
    int sum_bits;      /* in a batch, a node has a sum for each input, and one of the shares */
    bool shortens;
    bool keeps_lengths; /* as thesis equation 7.5 does, which needs one product per input */
} MapSizes;

static inline int64_t node_sum_bits(const MapSizes *map) {
    return (map->inputs + 1) * map->sum_bits;
}

/* plan_parts.c has these parts of any plan of a map. `copies` of its nodes may be NULL. */
void map_plan_parameters(Plan *plan, const KohonenConfig *keys, NodeSet nodes);
void map_plan_batch_end(Plan *plan, const MapSizes *map, const NodeSet *copies);
void map_hold_nodes(Plan *plan, const MapSizes *map, NodeSet nodes, bool learns);

/* shortlist_plan.c: all steps, where each row goes only to some PNs. */
Status map_plan_shortlist(Plan *plan, const Config *config, const MapSizes *map, int64_t rows);

/* operations.c says what one node does in each phase. */
Operations map_distance_operations(const MapSizes *map);
Operations map_update_operations(const MapSizes *map);
Operations map_sum_operations(const MapSizes *map);
Operations map_mean_operations(const MapSizes *map);

/* units.c lists the units that their actions pass through. */
void map_plan_units(Plan *plan, const Config *config, const MapSizes *map);

/* In fixed point a rate has 16 fraction bits, so one that reaches 1 needs more. */
static inline int map_rate_bits(const KohonenConfig *keys) {
    const int bits = bits_for(quantize(schedule_largest(&keys->rate), 16));
    return keys->format.is_float ? 32 : (int)max64(bits, 16);
}

#endif
