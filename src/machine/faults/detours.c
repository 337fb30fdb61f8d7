#include "machine/faults/detours.h"

enum { NO_PLACE = -1, NO_WAY = INT32_MAX / 2 };

#define FOR_EACH_EDGE(edge, graph, router)                                  \
    for (const Edge *(edge) = (graph)->edges + (graph)->first_edge[router]; \
         (edge) < (graph)->edges + (graph)->first_edge[(router) + 1]; (edge)++)

/* ---- A sound group ---- */

typedef struct {
    RouterGraph *graph;
    int32_t from, count;
} EdgeLister;

/* No ring needs its second channel here, since the rule opens every ring. */
static void add_edge(void *context, Hop hop) {
    EdgeLister *lister = context;
    hop.on_ring = hop.wraps = false;
    lister->graph->edges[lister->count++] = (Edge){hop, lister->from, NO_PLACE};
}

static int32_t degree_of(const RouterGraph *graph, int32_t router) {
    return graph->first_edge[router + 1] - graph->first_edge[router];
}

/* A switch has many edges, so each pair is found from its other end. */
static void pair_edges(RouterGraph *graph) {
    for (int32_t number = 0; number < graph->first_edge[graph->routers]; number++) {
        Edge *edge = &graph->edges[number];
        if (degree_of(graph, edge->hop.to) > degree_of(graph, edge->from))
            continue;
        int32_t back = graph->first_edge[edge->hop.to];
        while (graph->edges[back].hop.to != edge->from)
            back++;
        edge->reverse = back;
        graph->edges[back].reverse = number;
    }
}

/* Switches occur only in trees, where a link leads toward station 0 or away from it. */
Status router_graph_create(const Layout *layout, Arena *arena, RouterGraph *graph) {
    const Topology *topology = layout->topology;
    const int64_t links = topology->links(layout);
    *graph =
        (RouterGraph){topology, layout->stations,
                      .routers = topology->has_sides ? layout->stations : (int32_t)(links / 2 + 1)};
    TRY(ARENA_NEW(arena, graph->first_edge, graph->routers + 1));
    TRY(ARENA_NEW(arena, graph->edges, links));
    EdgeLister lister = {graph, 0, 0};
    for (; lister.from < graph->routers; graph->first_edge[++lister.from] = lister.count) {
        const bool is_switch = lister.from >= layout->stations;
        if (is_switch)
            add_edge(&lister, topology->next_hop(layout, lister.from, 0));
        topology->branches(layout, is_switch ? 0 : lister.from, lister.from, add_edge, &lister);
    }
    pair_edges(graph);
    return PNSIM_OK;
}

/* ---- What is left ---- */

static bool is_usable(const Detours *detours, const Edge *edge) {
    return !detours->is_dead_link[edge->hop.link] && detours->places[edge->hop.to] != NO_PLACE;
}

/* Appends the routers that hang together with `first` to the order, and counts their stations. */
static int32_t explore(Detours *detours, int32_t first, int32_t occupied, const bool *works) {
    const RouterGraph *graph = detours->graph;
    int32_t stations = 0, next = detours->places[first] = detours->count;
    for (detours->order[detours->count++] = first; next < detours->count; next++) {
        stations += detours->order[next] < occupied;
        FOR_EACH_EDGE(edge, graph, detours->order[next]) {
            const int32_t to = edge->hop.to;
            if (detours->places[to] == NO_PLACE && !detours->is_dead_link[edge->hop.link] &&
                (to >= graph->stations || works[to]))
                detours->order[detours->places[to] = detours->count++] = to;
        }
    }
    return stations;
}

static void forget_places(Detours *detours) {
    detours->count = 0;
    for (int32_t router = 0; router < detours->graph->routers; router++)
        detours->places[router] = NO_PLACE;
}

Status detours_create(const RouterGraph *graph, const bool *is_dead_link, int32_t occupied,
                      bool keeps_first, bool *works, Arena *arena, Detours *detours) {
    *detours = (Detours){graph, .is_dead_link = is_dead_link};
    TRY(ARENA_NEW(arena, detours->order, graph->routers));
    TRY(ARENA_NEW(arena, detours->places, graph->routers));
    TRY(ARENA_NEW(arena, detours->hops, graph->routers));
    TRY(ARENA_NEW(arena, detours->has_tree, graph->stations));
    TRY(ARENA_NEW(arena, detours->edges_in, (int64_t)graph->stations * graph->routers));
    forget_places(detours);
    int32_t best = NO_PLACE, most = 0;
    for (int32_t first = 0; first < (keeps_first ? 1 : occupied); first++) {
        const bool is_new = works[first] && detours->places[first] == NO_PLACE;
        const int32_t stations = is_new ? explore(detours, first, occupied, works) : 0;
        best = stations > most ? first : best;
        most = (int32_t)max64(most, stations);
    }
    forget_places(detours);
    if (best != NO_PLACE)
        explore(detours, best, occupied, works);
    for (int32_t station = 0; station < graph->stations; station++)
        works[station] = detours->places[station] != NO_PLACE;
    return PNSIM_OK;
}

/* ---- Routes ---- */

/* Finds a router's shortest way to the root by way of a later router, or of an earlier one. */
static void join_tree(Detours *detours, int32_t place, bool by_later, uint16_t *edges_in) {
    const int32_t router = detours->order[place];
    FOR_EACH_EDGE(edge, detours->graph, router) {
        const int32_t other = edge->hop.to;
        if (is_usable(detours, edge) && (detours->places[other] > place) == by_later &&
            detours->hops[other] + 1 < detours->hops[router]) {
            detours->hops[router] = detours->hops[other] + 1;
            edges_in[router] = (uint16_t)edge->reverse;
        }
    }
}

/* A way that keeps to the rule does so in both directions, so these are found toward the root. */
static const uint16_t *tree_from(Detours *detours, int32_t root) {
    uint16_t *edges_in = detours->edges_in + (int64_t)root * detours->graph->routers;
    if (detours->has_tree[root])
        return edges_in;
    detours->has_tree[root] = true;
    for (int32_t router = 0; router < detours->graph->routers; router++)
        detours->hops[router] = router == root ? 0 : NO_WAY;
    for (int32_t place = detours->places[root] - 1; place >= 0; place--)
        join_tree(detours, place, true, edges_in);
    for (int32_t place = 0; place < detours->count; place++)
        if (detours->hops[detours->order[place]] == NO_WAY)
            join_tree(detours, place, false, edges_in);
    return edges_in;
}

Hop detours_next_hop(Detours *detours, int32_t root, int32_t at, int32_t to) {
    const RouterGraph *graph = detours->graph;
    const uint16_t *edges_in = tree_from(detours, root);
    const Edge *edge = &graph->edges[edges_in[to]];
    Hop run = edge->hop;
    while (edge->from != at) {
        edge = &graph->edges[edges_in[edge->from]];
        if (graph->topology->has_sides && edge->hop.leaves == run.leaves &&
            edge->hop.link + 1 == run.link) {
            run.link--;
            run.count++;
        } else {
            run = edge->hop;
        }
    }
    return run;
}

void detours_branches(Detours *detours, int32_t root, int32_t at, TakeHop *take, void *context) {
    const uint16_t *edges_in = tree_from(detours, root);
    FOR_EACH_EDGE(edge, detours->graph, at) {
        if (edge->hop.to != root && is_usable(detours, edge) &&
            edges_in[edge->hop.to] == edge - detours->graph->edges)
            take(context, edge->hop);
    }
}
