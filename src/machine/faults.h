/* These are the parts of a machine that are dead, and what is left of it. */
#ifndef MACHINE_FAULTS_H
#define MACHINE_FAULTS_H

#include "machine/faults/detours.h"
#include "machine/placement.h"

/* A PN on a dead chip has both flags. One that is only cut off is called unreachable. */
enum { IS_DEAD = 1, IS_CUT_OFF = 2 };

/* This is a group that has lost a station or a link. */
typedef struct {
    int32_t ports[SIDES]; /* each has moved to the nearest station that works */
    Detours *detours;     /* NULL on a bus */
    bool is_alone;        /* its bus is dead, so only one station is left */
} FaultyGroup;

/* These are the bits that wait: in a chip's input buffer, and in all queues of each level. */
typedef struct {
    double inputs, queues[MOST_LEVELS];
} Backlog;

typedef struct Faults {
    int64_t at;  /* the presentations before they die; INT64_MAX for after the last */
    bool remaps; /* else the nodes of every cluster with a dead PN are lost */
    int32_t pns, slices, chips, links;
    uint8_t *pn_flags, *chip_flags;
    bool *is_dead_link; /* those between chips, or on a single chip all */
    Living living;
    int64_t living_pns;
    FaultyGroup **groups[MOST_LEVELS]; /* NULL for a sound group, or a level with no other */
    Backlog when_sound;                /* which the machine was built to hold */
    bool awaits_end;                   /* they come at the end of a training that still goes on */
    bool is_too_winding;               /* some route has had more turns than it can hold */
} Faults;

/* `faults` may be NULL in all of these. */

static inline bool router_works(const Faults *faults, int64_t pn) {
    return !faults || !(faults->pn_flags[pn] & IS_CUT_OFF);
}

enum { NO_PN = -2 };

/* A station's first router that works stands for it in a search. */
static inline int32_t first_working_pn(const Faults *faults, Range pns) {
    for (int64_t pn = pns.first; pn < range_end(pns) && (!faults || pn < faults->pns); pn++)
        if (router_works(faults, pn))
            return (int32_t)pn;
    return NO_PN;
}

/* A PN has no work left once any PN of its cluster is dead. */
static inline bool pn_lives(const Faults *faults, int64_t pn) {
    return !faults || cluster_lives(&faults->living, pn / faults->slices);
}

static inline bool faults_lose_nodes(const Faults *faults) {
    return faults && !faults->remaps && faults->living.count < faults->pns / faults->slices;
}

/* Says whether a node is lost once the faults have struck. */
static inline bool node_is_lost(const Faults *faults, NodeSet nodes, int64_t node) {
    return faults_lose_nodes(faults) && !pn_lives(faults, nodes_pn(nodes, faults->pns, node));
}

/* Does the same for a growing network, whose node k lies in cluster k mod C. */
static inline bool dealt_node_is_lost(const Faults *faults, int64_t node) {
    return faults_lose_nodes(faults) &&
           !cluster_lives(&faults->living, node % (faults->pns / faults->slices));
}

/* Gives the most nodes that are dealt until so many lie in living clusters. */
static inline int64_t dealt_nodes_for(const Faults *faults, int64_t living_nodes) {
    return divide_up(living_nodes, faults->living.count) * (faults->pns / faults->slices);
}

static inline const FaultyGroup *faulty_group(const Faults *faults, int level, int32_t group) {
    return faults && faults->groups[level] ? faults->groups[level][group] : NULL;
}

/* Refuses faults that have made some route too long to hold. */
static inline Status faults_check_routes(const Faults *faults) {
    return faults && faults->is_too_winding
               ? INVALID("faults: a way round the dead parts has more than 300 turns, which is the "
                         "limit")
               : PNSIM_OK;
}

#endif
