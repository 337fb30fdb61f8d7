/*
 * This keeps each box round its tile through a move, without reading the weights. A pull below 1
 * keeps the order of any two weights, so the corners of a tile that moves as one take the same
 * pull. Any other box stretches as far as its tile's greatest pull could reach, and is then loose.
 */
#ifndef KERNELS_VECTOR_CODEBOOK_FOLLOW_H
#define KERNELS_VECTOR_CODEBOOK_FOLLOW_H

#include "kernels/vector/codebook_fit.h"
#include "kernels/vector/codebook_pull.h"

enum { MOVES_AS_ONE = 1 << PULL_BITS }; /* a flag beside a tile's pull */

/* Float has no such order, and a box of one cell is fitted as quickly as its pull is found. */
VECTOR_INLINE bool refits_always(Manner manner) {
    return manner.is_float || (manner.cells == 1 && !manner.even);
}

/* The tile has just moved, by at most this pull. */
VECTOR_INLINE void note_pull(Codebook *book, Manner manner, int64_t tile, uint32_t pull,
                             bool as_one) {
    if (refits_always(manner) || pull >= 1 << PULL_BITS) {
        book->boxes.fit(book, tile);
        return;
    }
    book->boxes.pulls[tile] = as_one ? pull | MOVES_AS_ONE : pull;
    if (!as_one || manner.rounding == ROUND_STOCHASTIC)
        book->boxes.loose[tile] = true;
}

VECTOR_INLINE void follow_group(const Codebook *book, const Motion *motion, Manner manner,
                                int64_t group, U32 pulls) {
    const U16 still = (U16)(pulls == 0), as_one = (U16)((pulls & MOVES_AS_ONE) != 0);
    const U16 fractions = in_both_halves(pulls & 0xffff), never = {0};
    const U16 kept = (U16)i16_all((int16_t)-motion->pull.raw);
    const uint32_t *input = book->packed_input;
    const uint32_t *wholes = book->even_wholes, *carries = book->even_carries;
    U16 *box = (U16 *)group_boxes(book, manner.cells, group);
    for (int64_t cell = 0; cell < manner.cells; cell++, box += 2) {
        U16 low, high;
        if (manner.even) {
            const EvenPull pull = {kept, (U16)u32_all(wholes[cell]), (I16)u32_all(carries[cell])};
            low = pulled_evenly(box[0], pull) | still;
            high = pulled_evenly(box[1], pull) & ~still;
        } else {
            const U16 value = (U16)u32_all(input[cell]);
            low = pulled(box[0], value, fractions, manner.rounding, never);
            high = pulled(box[1], value, fractions, manner.rounding, ~never);
        }
        box[0] = u16_min(box[0] | as_one, low);
        box[1] = u16_max(box[1] & ~as_one, high);
    }
}

/* Applies the pulls that were noted for the tiles from `first` up to `end`. */
VECTOR_INLINE void follow_tiles(Codebook *book, const Motion *motion, Manner manner, int64_t first,
                                int64_t end) {
    for (int64_t group = first / LANES_32; group * LANES_32 < end; group++) {
        U32 *noted = (U32 *)book->boxes.pulls + group;
        book->boxes.bounded[group] = GROUP_MOVED;
        if (!refits_always(manner) && any_set(*noted != 0)) {
            follow_group(book, motion, manner, group, *noted);
            *noted = u32_all(0);
            book->boxes.work.moved_groups++;
        }
    }
}

#endif
