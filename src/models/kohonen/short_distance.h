/* Distances as small floats, under kohonen.distance_bits. */
#ifndef MODELS_KOHONEN_SHORT_DISTANCE_H
#define MODELS_KOHONEN_SHORT_DISTANCE_H

#include "config/config.h"
#include "kernels/codebook.h"

/* Which bits of a distance are kept. A float's are counted in its bit pattern. */
typedef struct {
    int bits;    /* of a message */
    int leading; /* from the highest that is set; 0 where the distance is exact */
    int dropped; /* the lowest, whatever the distance */
} ShortDistance;

/* Of the largest possible distance. */
int exact_distance_bits(const KohonenConfig *config, int64_t inputs);

ShortDistance short_distance_of(const KohonenConfig *config, int64_t inputs);

/* The lowest node that ties with the nearest once distances are shortened, and that distance. */
Match short_distance_winner(ShortDistance form, Codebook *codebook, Match nearest);

static inline Match nearest_by(ShortDistance form, Codebook *codebook, const InputQueue *queue,
                               int64_t place) {
    const Match nearest = codebook_nearest(codebook, queue, place);
    return form.leading == 0 ? nearest : short_distance_winner(form, codebook, nearest);
}

#endif
