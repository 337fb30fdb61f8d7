#include "data/scale_choice.h"

enum {
    LIKE_RATIO = 4,        /* of the widest column to the narrowest, in one unit */
    MOST_COORDINATES = 3,  /* so few columns may be a place in space... */
    COORDINATE_RATIO = 10, /* ...and their cloud may be thinner */
    FEWEST_PIXELS = 16,    /* that span half of an image's range, however dim its border is */
    DROWNED_RATIO = 1000,  /* beyond it, a column has next to no say under a shared factor */
};

/* Of the input columns that are not constant. */
typedef struct {
    int64_t count, widest_column, narrowest_column;
    double widest, narrowest;
} Spans;

static Spans spans_of(const RawTable *table) {
    Spans spans = {.narrowest = INFINITY};
    for (int64_t i = 0; i < table->inputs; i++) {
        const double span = column_span(&table->statistics[i]);
        if (!(span > 0))
            continue;
        spans.count++;
        spans.widest_column = span > spans.widest ? table->columns[i] : spans.widest_column;
        spans.narrowest_column =
            span < spans.narrowest ? table->columns[i] : spans.narrowest_column;
        spans.widest = fmax(spans.widest, span);
        spans.narrowest = fmin(spans.narrowest, span);
    }
    return spans;
}

static void mention(const RawTable *table, const Spans *spans, const char *consequence) {
    notice("%s: column %ld spans %.3g and column %ld only %.3g, %s", table->request.name,
           spans->widest_column + 1, spans->widest, spans->narrowest_column + 1, spans->narrowest,
           consequence);
}

/* Zeros and ones, and no row without a one: each row has a direction as it is. */
static bool holds_patterns(RawTable *table) {
    for (int64_t row = 0; row < table->rows; row++) {
        const double *values = raw_table_row(table, row);
        int64_t ones = 0, zeros = 0;
        for (int64_t i = 0; i < table->inputs; i++) {
            ones += values[i] == 1;
            zeros += values[i] == 0;
        }
        if (ones == 0 || ones + zeros < table->inputs)
            return false;
    }
    return true;
}

static int64_t count_spanning(const RawTable *table, double span) {
    int64_t count = 0;
    for (int64_t i = 0; i < table->inputs; i++)
        count += column_span(&table->statistics[i]) >= span;
    return count;
}

static Scale scale_from_data(RawTable *table, const Spans *spans, Treatment treatment) {
    if (treatment == INPUTS_NORMALIZED && holds_patterns(table))
        return SCALE_NONE;
    if (raw_table_has_text_inputs(table)) /* they share no unit with numbers */
        return SCALE_COLUMNS;
    const double ratio = spans->count <= MOST_COORDINATES ? COORDINATE_RATIO : LIKE_RATIO;
    if (spans->widest <= ratio * spans->narrowest ||
        count_spanning(table, spans->widest / 2) >= FEWEST_PIXELS)
        return SCALE_FIT;
    mention(table, spans, "so data.scale is columns; if they share a unit, set it to fit");
    return SCALE_COLUMNS;
}

Scale scale_choose(RawTable *table, const Encoding *encoding) {
    if (encoding->treatment == INPUTS_BIPOLAR)
        return SCALE_NONE;
    const Spans spans = spans_of(table);
    if (encoding->chooses_scale)
        return scale_from_data(table, &spans, encoding->treatment);
    const Scale scale = table->request.keys->scale;
    const bool shares_factor =
        scale == SCALE_FIT || (scale == SCALE_NONE && encoding->treatment == INPUTS_NORMALIZED);
    if (shares_factor && spans.widest > DROWNED_RATIO * spans.narrowest)
        mention(table, &spans,
                "so the second has almost no effect; set data.scale to columns to give them equal "
                "weight");
    return scale;
}
