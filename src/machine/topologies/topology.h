/*
 * The links among the stations of one group: the PNs of a chip, the chips of a package, and so on.
 * Routers are numbered from 0, first one for each station and then any switches. A link runs one
 * way, except for a bus. The next hop depends only on where a message is and where it is going, so
 * the routes from one station form a tree, and so do the routes to one.
 */
#ifndef MACHINE_TOPOLOGIES_TOPOLOGY_H
#define MACHINE_TOPOLOGIES_TOPOLOGY_H

#include <stdbool.h>

#include "base/integer.h"

enum {
    AXES = 3,
    NO_STATION = -1, /* the end of a link at a switch, or of a bus */
};

typedef struct Topology Topology;

/* A topology at one size. */
typedef struct {
    const Topology *topology;
    int32_t stations;
    int32_t shape[AXES]; /* columns, rows and planes; without a shape, all stations are one row */
} Layout;

/* A straight run of `count` links with consecutive numbers, which ends at the router `to`. */
typedef struct {
    int32_t link, count, to;
} Hop;

typedef enum {
    FLOW_PAIRS,      /* a message from each sender to each receiver */
    FLOW_BROADCASTS, /* a link carries one sender's message once */
    FLOW_SUMS,       /* a link carries one sum for each receiver */
} FlowMode;

/* Traffic from all senders to all receivers, with so many of them at each station. */
typedef struct {
    FlowMode mode;
    const int32_t *from, *to;
    int64_t senders, receivers; /* in all */
    int32_t *spare;             /* room for two numbers a station */
} Flow;

/* The messages on a link that lies between all these senders and all these receivers. */
static inline int64_t flow_between(FlowMode mode, int64_t senders, int64_t receivers) {
    return (mode == FLOW_SUMS ? senders > 0 : senders) *
           (mode == FLOW_BROADCASTS ? receivers > 0 : receivers);
}

/* Collects the messages on links. Those in `window`, times `weight`, are added to `links`. */
typedef struct {
    int64_t busiest;
    Wide hops;
    Range window;
    int64_t *links, weight;
} Load;

/* So many messages on each link of a run. */
static inline void load_add(Load *load, Range run, int64_t messages) {
    load->busiest = max64(load->busiest, messages);
    load->hops += (Wide)messages * run.count;
    if (!load->links)
        return;
    const Range seen = range_overlap(run, load->window);
    for (int64_t link = seen.first; link < range_end(seen); link++)
        load->links[link - load->window.first] += messages * load->weight;
}

static inline void load_link(Load *load, int64_t link, int64_t messages) {
    load_add(load, (Range){link, 1}, messages);
}

/* A group of one station has no links, and is never asked. */
struct Topology {
    const char *name;
    bool has_shape;
    bool is_closed; /* its lines are rings */
    int64_t (*links)(const Layout *layout);
    void (*ends)(const Layout *layout, int64_t link, int64_t stations[2]);
    /* The way on from a router toward another station. */
    Hop (*next_hop)(const Layout *layout, int32_t at, int32_t to);
    /* What routing each message of the flow would give, in time proportional to the stations. */
    void (*carry)(const Layout *layout, const Flow *flow, Load *load);
};

extern const Topology bus_topology, chain_topology, ring_topology, mesh_topology, torus_topology,
    tree_topology, crossbar_topology;

/* `name` is a word of the topology keys. */
const Topology *topology_named(const char *name);

static inline int32_t tree_parent(int32_t station) {
    return (station - 1) / 2;
}

/* The station at a place of a grid that is numbered in snake order. */
static inline int32_t snake_station(int32_t columns, int32_t row, int32_t column) {
    return row * columns + (row % 2 ? columns - 1 - column : column);
}

static inline int32_t snake_column(int32_t columns, int32_t station) {
    return station / columns % 2 ? columns - 1 - station % columns : station % columns;
}

#endif
