/* Thresholds as the lanes of each packing compare them. */
#include "kernels/prototypes.h"

/* What a lane's value must exceed for the sum to exceed `threshold`: see vector/prototypes.c. */
static double lane_bar(const Prototypes *set, double threshold) {
    if (set->packing == PACK_BITS)
        return floor((threshold + (double)prototypes_bit_offset(set)) / 2);
    if (set->packing == PACK_UNSIGNED_PAIRS)
        return floor((threshold - 1) / 2) + INT32_MIN / 2.0;
    return threshold;
}

Word prototypes_bar(const Prototypes *set, double threshold) {
    if (set->packing == PACK_FLOAT)
        return (Word){.real = (float)threshold};
    return (Word){.raw = (int32_t)fmax(INT32_MIN, fmin(lane_bar(set, threshold), INT32_MAX))};
}
