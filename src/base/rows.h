/*
 * The models see data that is scaled, encoded in their number format, and the same on every rank.
 */
#ifndef BASE_ROWS_H
#define BASE_ROWS_H

#include "base/format.h"
#include "base/integer.h"
#include "base/text.h"

typedef enum { SCALE_FIT, SCALE_COLUMNS, SCALE_NONE } Scale;

typedef enum {
    INPUTS_SCALED,     /* into the format's range */
    INPUTS_NORMALIZED, /* each row to unit length; scaled rows gain a constant input before that */
    INPUTS_BIPOLAR,    /* raw -1 and +1 */
    INPUTS_STANDARDIZED, /* about their means, by their standard deviations */
} Treatment;

/* An encoding is what a model asks of its rows. */
typedef struct {
    Format format; /* of inputs; without bits, it is left to normalized_format */
    Treatment treatment;
    bool needs_targets; /* real ones, or from the labels */
    Format target_format;
    bool labels_are_certain; /* their targets are 1 and 0, and else 0.9 and 0.1 */
    bool needs_labels;
    bool needs_aspect_ratio; /* of the inputs, in the schema */
    bool keeps_unrounded;
    bool chooses_scale; /* from the data, since data.scale is unset */
} Encoding;

/* The thesis's 8 bits suit its unscaled patterns. Measurements lie at far finer angles. */
static inline Format normalized_format(Scale scale) {
    return scale == SCALE_NONE ? (Format){.fraction = 8}
                               : (Format){.is_float = true, .is_signed = true};
}

static inline Format encoded_format(const Encoding *encoding, Scale scale) {
    return format_bits(encoding->format) > 0 ? encoding->format : normalized_format(scale);
}

/*
 * This says where each input comes from, if a column of text gave one input per value. Otherwise
 * these are NULL.
 */
typedef struct {
    int64_t *columns;    /* of the training file, from 0 */
    const char **names;  /* of those columns; NULL where they have none */
    const char **values; /* the text that sets the input; empty for a number */
} Origins;

/* A column's real value in the format is (value - offset) * factor. */
typedef struct {
    int64_t count;
    const char **names; /* NULL where the source has none */
    double *offset, *factor;
    double *mean; /* in the user's units, to stand in for missing values */
    Origins origins;
} Columns;

/* Gives the inputs from `first` on that come from one column of the training file. */
static inline Range inputs_of_column(const Columns *inputs, int64_t first) {
    const int64_t *columns = inputs->origins.columns;
    int64_t end = first + 1;
    while (columns && end < inputs->count && columns[end] == columns[first])
        end++;
    return (Range){first, end - first};
}

/* Gives the names by which a later file's columns are matched, one per input; or NULL. */
static inline const char **column_names_of(const Columns *inputs) {
    return inputs->origins.names ? inputs->origins.names : inputs->names;
}

/*
 * A schema is everything about a data set but its rows. A result file keeps it, for `apply` and
 * `export`.
 */
typedef struct {
    int64_t rows; /* in an epoch; for an endless source, the rows that metrics are taken on */
    bool endless;
    Scale scale;             /* as data.scale names it, or as it was chosen */
    Columns inputs, targets; /* with labels, there is a target per class where they are needed */
    TextList classes;        /* in order of first appearance */
    double aspect_ratio;     /* as data/aspect_ratio.h finds it, where it is needed; else 0 */
} Schema;

/* Gives the words in a row of inputs. A constant input comes last. */
static inline int64_t encoded_inputs(const Schema *schema, Treatment treatment) {
    return schema->inputs.count + (treatment == INPUTS_NORMALIZED && schema->scale != SCALE_NONE);
}

typedef struct {
    int64_t count;
    Word *inputs;           /* [count][encoded_inputs] */
    Word *targets;          /* [count][targets], or NULL */
    int32_t *labels;        /* class numbers, -1 for none or one that training never saw; or NULL */
    int64_t labelled;       /* the rows that have a label, seen or not */
    int64_t unseen_classes; /* how many different labels training never saw */
    int64_t *lines;         /* where each row stands in its file, for messages; or NULL */

    /* For metrics: scaled, but neither rounded nor saturated. The targets' come with `targets`. */
    float *unrounded, *unrounded_targets;
} Rows;

/* A batch holds consecutive presentations: number `first + i` shows row `order[i]` of `rows`. */
typedef struct {
    int64_t first, count;
    const Rows *rows;
    const int64_t *order;
} Batch;

#endif
