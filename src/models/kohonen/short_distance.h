/* Under kohonen.distance_bits, distances are compared as small floats. */
#ifndef MODELS_KOHONEN_SHORT_DISTANCE_H
#define MODELS_KOHONEN_SHORT_DISTANCE_H

#include "config/config.h"
#include "kernels/codebook.h"

/* Counts the bits of the largest possible distance. */
int exact_distance_bits(const KohonenConfig *config, int64_t inputs);

ShortDistance short_distance_of(const KohonenConfig *config, int64_t inputs);

/* Returns the lowest node that ties with the nearest in shortened distance, and that distance. */
Match short_distance_winner(ShortDistance form, Codebook *codebook, Match nearest);

static inline Match nearest_by(ShortDistance form, Codebook *codebook, const InputQueue *queue,
                               int64_t place) {
    const Match nearest = codebook_nearest(codebook, queue, place);
    return form.leading == 0 ? nearest : short_distance_winner(form, codebook, nearest);
}

#endif
