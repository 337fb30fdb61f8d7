/*
 * The fabric is the two levels of links. A chip's first PN is its port: a message for another chip
 * goes to it, crosses the links between chips, and goes on from the port there. The sequencer sits
 * at PN 0.
 */
#ifndef MACHINE_FABRIC_H
#define MACHINE_FABRIC_H

#include "machine/plan.h"
#include "machine/tally.h"

enum { ON_CHIP, OFF_CHIP, LEVELS };

enum { MOST_RUNS = 64 }; /* up a tree and down again */

/* The links of a route in their order, as runs of consecutive numbers. */
typedef struct {
    int count;
    Range runs[MOST_RUNS];
} Route;

/* Finds the route between any two stations, and gives its hops. */
int64_t level_route(const Layout *layout, int32_t from, int32_t to, Route *route);

typedef struct {
    int32_t pns, pns_per_chip, chips;
    int32_t grid_columns; /* of the grid search */
    Layout levels[LEVELS];
    const LevelConfig *configs[LEVELS];
    int64_t links[LEVELS];  /* of one chip, and between chips */
    int64_t reach[LEVELS];  /* the latency from station 0 to the farthest */
    int64_t across[LEVELS]; /* the latency of the longest route */
} Fabric;

/* Derives the keys of the links that are unset, and refuses shapes that do not fit. */
Status fabric_create(Config *config, const Plan *plan, Fabric *fabric);

static inline bool level_has_shape(const LevelConfig *level) {
    return level->topology == TOPOLOGY_MESH || level->topology == TOPOLOGY_TORUS;
}

/* The cycles for which one message holds a link. */
static inline int64_t fabric_beats(const Fabric *fabric, int level, int bits) {
    const int64_t width = fabric->configs[level]->width;
    return width == WIDTH_UNLIMITED ? 0 : divide_up(bits, width);
}

/* Messages that are routed one by one. A level whose tally was never created is passed over. */
typedef struct {
    const Fabric *fabric;
    Tally tallies[LEVELS];
} Router;

Status router_create(const Fabric *fabric, bool on_chip_too, Arena *arena, Router *router);

/* These tally a message and give its latency. A hand-over has its own pins, and needs no port. */
int64_t router_send(Router *router, int32_t from, int32_t to);
int64_t router_hand_over(Router *router, int32_t from, int32_t to);

void router_drain(Router *router, Load loads[LEVELS]);

#endif
