#include "machine/topologies/topology.h"

#include <string.h>

static const Topology *const topologies[] = {&bus_topology,      &chain_topology,   &ring_topology,
                                             &mesh_topology,     &torus_topology,   &tree_topology,
                                             &crossbar_topology, &fat_tree_topology};

const Topology *topology_named(const char *name) {
    const Topology *const *topology = topologies;
    while (strcmp((*topology)->name, name) != 0)
        topology++;
    return *topology;
}
