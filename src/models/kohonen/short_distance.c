#include "models/kohonen/short_distance.h"

#include "machine/plan.h"

enum { FLOAT_BITS = 32, FLOAT_SIZE_BITS = FLOAT_BITS - 1 };

int exact_distance_bits(const KohonenConfig *config, int64_t inputs) {
    if (config->format.is_float)
        return FLOAT_BITS;
    const Wide gap = ((Wide)1 << format_bits(config->format)) - 1;
    if (config->metric == METRIC_CHESSBOARD)
        return bits_for_wide(gap);
    return bits_for_wide(inputs * gap * (config->metric == METRIC_EUCLIDEAN ? gap : 1));
}

/* The numbers below 2^exact that have no more than so many leading bits. */
static Wide values_with(int leading, int exact) {
    return (Wide)(exact - leading + 2) << (leading - 1);
}

ShortDistance short_distance_of(const KohonenConfig *config, int64_t inputs) {
    const int exact = exact_distance_bits(config, inputs), bits = (int)config->distance_bits;
    if (bits == EXACT_DISTANCES || bits >= exact)
        return (ShortDistance){.bits = exact};
    if (config->format.is_float)
        return (ShortDistance){bits, FLOAT_SIZE_BITS, FLOAT_SIZE_BITS - bits};
    const Wide codes = (Wide)1 << bits;
    int leading = 1;
    while (values_with(leading + 1, exact) <= codes)
        leading++;
    return (ShortDistance){bits, leading, (int)wide_max(0, values_with(leading, exact) - codes)};
}

Match short_distance_winner(ShortDistance form, Codebook *codebook, Match nearest) {
    if (nearest.node < 0)
        return nearest;
    const Wide low_bits = ignored_bits(form, nearest.distance);
    return (Match){nearest.distance & ~low_bits,
                   codebook_first_within(codebook, nearest.distance | low_bits, nearest.node)};
}
