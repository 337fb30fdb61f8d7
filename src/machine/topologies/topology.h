/*
 * A topology links the stations of one group: the PNs of a chip, the chips of a package, and so on.
 * Routers are numbered from 0, first one for each station and then any switches. A link runs one
 * way, except for a bus. The next hop depends only on where a packet is and where it is going, so
 * the routes from one station form a tree, and so do the routes to one.
 */
#ifndef MACHINE_TOPOLOGIES_TOPOLOGY_H
#define MACHINE_TOPOLOGIES_TOPOLOGY_H

#include <math.h>
#include <stdbool.h>

#include "base/integer.h"

enum {
    AXES = 3,
    SIDES = 2 * AXES,   /* the low and the high end of each axis */
    NO_STATION = -1,    /* the end of a link at a switch, or of a bus */
    EVERY_STATION = -2, /* where a broadcast on a bus arrives */
};

/* This inlines all that a function calls. It is for those that do the work of every hop. */
#define FLATTENED __attribute__((flatten))

typedef struct Topology Topology;

/* A layout is a topology at one size. */
typedef struct {
    const Topology *topology;
    int32_t stations;
    int32_t shape[AXES]; /* columns, rows and planes; without a shape, all stations are one row */
    int32_t radix;       /* of a fat tree's switches */
    int32_t load;        /* that its stations put on a bus, as a length */
} Layout;

/* A hop is a straight run of `count` links with consecutive numbers, up to the router `to`. */
typedef struct {
    int32_t link, count, to;
    uint8_t leaves, enters; /* the sides of the two stations; 0 in a topology without sides */
    bool on_ring;
    bool wraps; /* its last link closes the ring */
} Hop;

/* This measures a link as it lies on a plane, in steps from one station to its neighbour. */
typedef struct {
    int32_t length; /* that a signal travels */
    int32_t wire;   /* that it charges */
    int32_t start;  /* the length of those before it, on its line or in its tree */
} LinkSize;

/* This is what the links and routers of one group are built of. */
typedef struct {
    double ends;   /* that drive a link, each as wide as a flit */
    double inputs; /* among which each of those chooses */
} Wiring;

typedef void TakeHop(void *context, Hop hop);

typedef enum {
    FLOW_PAIRS,      /* a message from each sender to each receiver */
    FLOW_BROADCASTS, /* a link carries one sender's message once */
    FLOW_SUMS,       /* one sum for each receiver leaves a station */
} FlowMode;

/* A flow runs from all senders to all receivers, with so many of them at each station. */
typedef struct {
    FlowMode mode;
    const int32_t *from, *to;
    int64_t senders, receivers; /* in all; a station counts as one sender of sums */
    int32_t *spare;             /* room for two numbers per station */
} Flow;

/* A group of one station has no links, and is never asked. */
struct Topology {
    const char *name;
    bool has_shape, has_radix;
    bool is_closed; /* its lines are rings */
    bool is_shared; /* all stations hear every packet, so none needs an address */

    int64_t (*links)(const Layout *layout);
    void (*ends)(const Layout *layout, int32_t link, int32_t stations[2]);
    /* Returns the way on from a router toward another station. */
    Hop (*next_hop)(const Layout *layout, int32_t at, int32_t to);
    /* Hands over each single link by which the routes from `root` leave the router `at`. */
    void (*branches)(const Layout *layout, int32_t root, int32_t at, TakeHop *take, void *context);
    /* Adds to each link what routing the flow would, in time proportional to the stations. */
    void (*carry)(const Layout *layout, const Flow *flow, int64_t *messages);

    LinkSize (*size)(const Layout *layout, int32_t link);
    Wiring (*wiring)(const Layout *layout);

    /* Returns the station with the group's port on one side. NULL puts every port at station 0. */
    int32_t (*port)(const Layout *layout, int side);
    /* Returns the flits that a link carries in a cycle. NULL means one. */
    int32_t (*capacity)(const Layout *layout, int32_t link);
    bool has_sides; /* its hops name them */
};

extern const Topology bus_topology, chain_topology, ring_topology, mesh_topology, torus_topology,
    tree_topology, crossbar_topology, fat_tree_topology;

/* `name` is a word of the topology keys. */
const Topology *topology_named(const char *name);

/* Returns the station that has this number if all rows and planes of a mesh run one way. */
int32_t mesh_station_by_rows(const Layout *layout, int32_t number);

/* Counts the messages on a link that lies between all these senders and all these receivers. */
static inline int64_t flow_between(FlowMode mode, int64_t senders, int64_t receivers) {
    return senders * (mode == FLOW_BROADCASTS ? receivers > 0 : receivers);
}

/* Returns the side of the square that so many stations fill. */
static inline int32_t side_of(int64_t stations) {
    return (int32_t)ceil(sqrt((double)stations));
}

static inline int32_t tree_parent(int32_t station) {
    return (station - 1) / 2;
}

/* Returns the station at a place of a grid that is numbered in snake order. */
static inline int32_t snake_station(int32_t columns, int32_t row, int32_t column) {
    return row * columns + (row % 2 ? columns - 1 - column : column);
}

static inline int32_t snake_column(int32_t columns, int32_t station) {
    return station / columns % 2 ? columns - 1 - station % columns : station % columns;
}

#endif
