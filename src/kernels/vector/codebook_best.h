/*
 * The last step of a search finds the nearest of the few nodes that a coarse measure leaves in
 * doubt.
 */
#ifndef KERNELS_VECTOR_CODEBOOK_BEST_H
#define KERNELS_VECTOR_CODEBOOK_BEST_H

#include "kernels/vector/codebook_distance.h"

VECTOR_INLINE bool is_coarse(const Codebook *book, Measure measure) {
    return !measure.is_float && measure.metric == METRIC_EUCLIDEAN && book->coarse_shift;
}

/*
 * Gives the greatest coarse distance of a node that may be as near as one with this coarse
 * distance. The mean of 2^h and distance / 2^h is at least its root, and is much sooner known.
 */
VECTOR_INLINE uint32_t doubt_limit(const Codebook *book, uint32_t distance) {
    const int half = bits_for(distance) / 2;
    const int64_t two_roots = (INT64_C(1) << half) + (distance >> half) + 1;
    const int64_t slack = book->coarse_slack;
    return (uint32_t)min64(distance + slack * (two_roots + slack), UINT32_MAX - 1);
}

typedef struct {
    uint64_t distance;
    int64_t node; /* counted within the codebook */
} Best;

VECTOR_INLINE void offer(const Codebook *book, uint64_t distance, int64_t slot, Best *best) {
    if (distance > best->distance)
        return;
    const int64_t node = tiling_local(&book->tiling, slot);
    if (distance < best->distance || node < best->node)
        *best = (Best){distance, node};
}

/* Offers the slots from `first` on whose bits are set, at their exact Euclidean distances. */
VECTOR_INLINE void confirm(const Codebook *book, Measure measure, int64_t first, uint64_t slots,
                           Best *best) {
    while (slots) {
        const int vector = __builtin_ctzll(slots) / LANES_32;
        const Squares squares = square_gaps(book, measure, first / LANES_32 + vector);
        do {
            const int slot = __builtin_ctzll(slots);
            offer(book, exact_distance(&squares, slot % LANES_32), first + slot, best);
            slots &= slots - 1;
        } while (slots && __builtin_ctzll(slots) / LANES_32 == vector);
    }
}

#endif
