/*
 * A group that has lost a station or a link routes by the up-and-down rule of Autonet (Schroeder
 * and others, 1991), whatever its topology. Its routers are put in breadth-first order. A packet
 * goes first to earlier ones and then to later ones, never back, so no cycle of waits can form.
 */
#ifndef MACHINE_FAULTS_DETOURS_H
#define MACHINE_FAULTS_DETOURS_H

#include "base/arena.h"
#include "machine/topologies/topology.h"

enum { MOST_DETOURED_STATIONS = 8192 };

typedef struct {
    Hop hop; /* of one link */
    int32_t from, reverse;
} Edge;

/* These are the routers and links of a sound group. A bus has none. */
typedef struct {
    const Topology *topology;
    int32_t stations, routers;
    int32_t *first_edge; /* of each router, and of one more */
    Edge *edges;
} RouterGraph;

Status router_graph_create(const Layout *layout, Arena *arena, RouterGraph *graph);

typedef struct {
    const RouterGraph *graph;
    const bool *is_dead_link;
    int32_t *order, count; /* of the routers that are left */
    int32_t *places;       /* of each router in that order, or -1 */
    /* The routes from a station form a tree, which is found when it is first needed. */
    uint16_t *edges_in; /* [station][router] */
    bool *has_tree;
    int32_t *hops; /* working memory */
} Detours;

/*
 * Of the stations that work, keeps the largest part that hangs together, or else the part with
 * station 0. Only the first `occupied` count. It clears `works` for all others.
 */
Status detours_create(const RouterGraph *graph, const bool *is_dead_link, int32_t occupied,
                      bool keeps_first, bool *works, Arena *arena, Detours *detours);

/* These stand in for a topology's. `at` must lie on the route from `root` to `to`. */
Hop detours_next_hop(Detours *detours, int32_t root, int32_t at, int32_t to);
void detours_branches(Detours *detours, int32_t root, int32_t at, TakeHop *take, void *context);

#endif
