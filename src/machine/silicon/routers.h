/* These are the routers, transceivers and wires of a level, and the stations of a search. */
#ifndef MACHINE_SILICON_ROUTERS_H
#define MACHINE_SILICON_ROUTERS_H

#include "machine/fabric.h"
#include "machine/search.h"
#include "machine/silicon/storage.h"

/* This is what the traffic asks of one level. */
typedef struct {
    double bits;         /* of a link's width; where that has no limit, of the widest message */
    double copies;       /* of each link */
    bool routes;         /* packets choose their way, and so need switches and buffers */
    double waiting_bits; /* that its queues hold at once, beyond its buffers */
} LevelLoad;

typedef struct {
    Breakdown mm2, watts;
    Breakdown bit_pj; /* for a bit on a link between neighbours */
} LevelPrice;

/* Returns the area of one end of a link that is so many bits wide. */
double transceiver_mm2(const Process *process, const Level *level, int index, double bits);

void level_price(const Process *process, const Fabric *fabric, int index, LevelLoad load,
                 double pn_mm2, LevelPrice *price);

typedef struct {
    Breakdown mm2, pj; /* the energy is that of one search */
    double clock_gates;
} SearchPrice;

/* It covers one replica, of so many PNs. */
void search_price(const Process *process, const Search *search, double pns, SearchPrice *price);

/* Returns the longest path of a chain or a tree. Only ideal wires let it outlast the cycle. */
double search_period_ns(const Process *process, const Search *search, const Fabric *fabric);

RelayPath relay_path(const Process *process, const Search *search);

#endif
