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

static Spans spans_of(const Sheet *sheet) {
    Spans spans = {.narrowest = INFINITY};
    for (int64_t i = 0; i < sheet->inputs; i++) {
        const double span = column_span(&sheet->statistics[i]);
        if (!(span > 0))
            continue;
        spans.count++;
        spans.widest_column = span > spans.widest ? sheet->columns[i] : spans.widest_column;
        spans.narrowest_column =
            span < spans.narrowest ? sheet->columns[i] : spans.narrowest_column;
        spans.widest = fmax(spans.widest, span);
        spans.narrowest = fmin(spans.narrowest, span);
    }
    return spans;
}

static void mention(const Sheet *sheet, const Spans *spans, const char *consequence) {
    notice("%s: column %ld spans %.3g and column %ld only %.3g, %s", sheet->request.name,
           spans->widest_column + 1, spans->widest, spans->narrowest_column + 1, spans->narrowest,
           consequence);
}

/* Zeros and ones, and no row without a one: each row has a direction as it is. */
static bool holds_patterns(Sheet *sheet) {
    for (int64_t row = 0; row < sheet->rows; row++) {
        const double *values = sheet_row(sheet, row);
        int64_t ones = 0, zeros = 0;
        for (int64_t i = 0; i < sheet->inputs; i++) {
            ones += values[i] == 1;
            zeros += values[i] == 0;
        }
        if (ones == 0 || ones + zeros < sheet->inputs)
            return false;
    }
    return true;
}

static int64_t count_spanning(const Sheet *sheet, double span) {
    int64_t count = 0;
    for (int64_t i = 0; i < sheet->inputs; i++)
        count += column_span(&sheet->statistics[i]) >= span;
    return count;
}

static Scale scale_from_data(Sheet *sheet, const Spans *spans, Treatment treatment) {
    if (treatment == INPUTS_NORMALIZED && holds_patterns(sheet))
        return SCALE_NONE;
    const double ratio = spans->count <= MOST_COORDINATES ? COORDINATE_RATIO : LIKE_RATIO;
    if (spans->widest <= ratio * spans->narrowest ||
        count_spanning(sheet, spans->widest / 2) >= FEWEST_PIXELS)
        return SCALE_FIT;
    mention(sheet, spans, "so data.scale is columns; if they share a unit, set it to fit");
    return SCALE_COLUMNS;
}

Scale scale_choose(Sheet *sheet, const Encoding *encoding) {
    if (encoding->treatment == INPUTS_BIPOLAR)
        return SCALE_NONE;
    const Spans spans = spans_of(sheet);
    if (encoding->chooses_scale)
        return scale_from_data(sheet, &spans, encoding->treatment);
    const Scale scale = sheet->request.keys->scale;
    const bool shares_factor =
        scale == SCALE_FIT || (scale == SCALE_NONE && encoding->treatment == INPUTS_NORMALIZED);
    if (shares_factor && spans.widest > DROWNED_RATIO * spans.narrowest)
        mention(sheet, &spans,
                "which hardly counts beside it; data.scale: columns weighs them alike");
    return scale;
}
