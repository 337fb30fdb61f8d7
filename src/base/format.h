/* These are the number formats, and the fixed-point operations that every model is written in. */
#ifndef BASE_FORMAT_H
#define BASE_FORMAT_H

#include <math.h>
#include <stdbool.h>

#include "base/integer.h"

enum { FORMAT_MOST_BITS = 24, FORMAT_NAME_BYTES = 32 };

/* A format is Qm.n, Um.n or float. */
typedef struct {
    bool is_float, is_signed;
    int whole, fraction;
} Format;

/* A word is one value of any format. */
typedef union {
    int32_t raw;
    float real;
} Word;

typedef enum { ROUND_TRUNCATE, ROUND_NEAREST, ROUND_FLOOR, ROUND_STOCHASTIC } Rounding;

/* A metric measures between weights, or between places on a map. */
typedef enum { METRIC_EUCLIDEAN, METRIC_MANHATTAN, METRIC_CHESSBOARD } Metric;

bool format_parse(const char *text, Format *format);
const char *format_name(Format format, char name[FORMAT_NAME_BYTES]);

static inline int format_bits(Format format) {
    return format.is_float ? 32 : format.is_signed + format.whole + format.fraction;
}

/* Gives the raw limits of a fixed-point format. */
static inline int32_t format_max(Format format) {
    return (1 << (format.whole + format.fraction)) - 1;
}

static inline int32_t format_min(Format format) {
    return format.is_signed ? -format_max(format) - 1 : 0;
}

static inline int32_t saturate(Wide value, Format format) {
    const int32_t low = format_min(format), high = format_max(format);
    return value < low ? low : value > high ? high : (int32_t)value;
}

/* Gives floor(real * 2^fraction + 0.5), held within +-2^62 so that the conversion is defined. */
static inline int64_t quantize(double real, int fraction) {
    const double scaled = real * (double)(INT64_C(1) << fraction) + 0.5;
    const double held = scaled < -0x1p62 ? -0x1p62 : scaled < 0x1p62 ? scaled : 0x1p62;
    const int64_t truncated = (int64_t)held;
    return truncated - (held < (double)truncated);
}

static inline Word word_from_real(double real, Format format) {
    if (format.is_float)
        return (Word){.real = (float)real};
    return (Word){.raw = saturate(quantize(real, format.fraction), format)};
}

static inline double word_to_real(Word word, Format format) {
    return format.is_float ? word.real : word.raw / (double)(INT64_C(1) << format.fraction);
}

/*
 * Gives value / 2^places, rounded; negative places multiply. Stochastic rounding reads `chance` as
 * a fraction of 2^32, adds it and floors.
 */
static inline Wide shift(Wide value, int64_t places, Rounding rounding, uint32_t chance) {
    if (places <= 0)
        return value * ((Wide)1 << -places);
    places = min64(places, 120); /* beyond every intermediate, so the result is the same */
    const Wide one = (Wide)1 << places;
    switch (rounding) {
    case ROUND_TRUNCATE:
        return (value + (value < 0 ? one - 1 : 0)) >> places;
    case ROUND_NEAREST:
        return (value + one / 2) >> places;
    case ROUND_STOCHASTIC:
        return (value + (places <= 32 ? (Wide)chance >> (32 - places) : chance * (one >> 32))) >>
               places;
    default:
        return value >> places;
    }
}

#endif
