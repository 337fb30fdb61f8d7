/* Scaling leads from the user's units into a number format, and back. */
#ifndef DATA_SCALING_H
#define DATA_SCALING_H

#include "data/raw_table.h"

/* Describes the training table: its columns, their scaling and its classes. */
Status scaling_fit(RawTable *table, const Encoding *encoding, Arena *arena, Schema *schema);

static inline double scale_to_format(const Columns *columns, int64_t column, double value) {
    return (value - columns->offset[column]) * columns->factor[column];
}

static inline double scale_to_user(const Columns *columns, int64_t column, double real) {
    return real / columns->factor[column] + columns->offset[column];
}

/* These are what a sigmoid is asked for: "no" and "yes", and the ends of a real target's range. */
#define TARGET_LOW 0.1
#define TARGET_HIGH 0.9

typedef struct {
    double low, high;
} Interval;

/*
 * Gives a format's range, and one step beyond each end: what is stored without a word of complaint.
 */
Interval format_reach(Format format);

/* Does word_from_real for a value within that reach, which needs no wide integers. */
static inline Word word_within_reach(double real, Format format) {
    if (format.is_float)
        return (Word){.real = (float)real};
    const double scaled = real * (1 << format.fraction) + 0.5;
    const int32_t raw = (int32_t)scaled - (scaled < (int32_t)scaled);
    const int32_t low = format_min(format), high = format_max(format);
    const int32_t not_low = raw < low ? low : raw;
    return (Word){.raw = not_low > high ? high : not_low};
}

#endif
