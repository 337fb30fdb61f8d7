/* A neighbourhood finds the spans of this rank's nodes around a winner, and has them moved. */
#ifndef MODELS_KOHONEN_NEIGHBOURHOOD_H
#define MODELS_KOHONEN_NEIGHBOURHOOD_H

#include "models/kohonen/profile.h"
#include "models/kohonen/shortlist.h"

enum { MOST_SPANS = 64, KNOWN_ROOTS = 4096 };

/* On a tiny map, finding the spans would take longer than moving every node. */
typedef struct {
    int64_t *measures; /* [winner][this rank's nodes] */
    Word *pulls;       /* likewise, an even rule's as masks; NULL if not in use */
    int64_t *stamps;   /* by winner: changes when its pulls do, and is never 0 */
} Footprints;

typedef struct {
    const Config *config;
    const NeighbourhoodRule *rule;
    Lattice lattice;
    Share share;
    bool holds_all;
    Codebook *codebook;
    Shortlist *shortlist; /* if any, it follows each move */
    Profiles profiles;    /* unless the rule is even */
    Footprints footprints;
    uint8_t roots[KNOWN_ROOTS]; /* whole_root, which takes as long as the rest of a short line */

    /* These describe the update in hand. */
    int64_t centre[MOST_AXES], limit;
    double least_reach, next_reach; /* from the one up to the other, the limit stays as it is */
    Motion motion;
    NodeSpan spans[MOST_SPANS + 1];
} Neighbourhood;

/* It must then stay where it is. */
Status neighbourhood_create(const Config *config, const CodebookShape *shape, Codebook *codebook,
                            Shortlist *shortlist, Arena *arena, Neighbourhood *neighbourhood);

/* Moves the nodes around the winner toward the codebook's input. */
void neighbourhood_move(Neighbourhood *neighbourhood, int64_t winner, const Setting *setting,
                        int64_t presentation);

#endif
