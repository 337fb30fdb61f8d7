#include "data/scaling.h"

#include <float.h>
#include <string.h>

#include "data/scale_choice.h"

/* More classes than this, most with one row, are row names: each would get an output node. */
enum { CLASSES_UNQUESTIONED = 1000, CLASSES_UNREMARKED = 50 };

/* A narrower column counts as constant, since its factor could overflow. */
static const double least_span = 1e-290;

static Interval format_span(Format format, int steps_beyond) {
    return (Interval){word_to_real((Word){.raw = format_min(format) - steps_beyond}, format),
                      word_to_real((Word){.raw = format_max(format) + steps_beyond}, format)};
}

Interval format_reach(Format format) {
    return format.is_float ? (Interval){-FLT_MAX, FLT_MAX} : format_span(format, 1);
}

static Status columns_create(int64_t count, Arena *arena, Columns *columns) {
    columns->count = count;
    TRY(ARENA_NEW(arena, columns->offset, count));
    TRY(ARENA_NEW(arena, columns->factor, count));
    TRY(ARENA_NEW(arena, columns->mean, count));
    for (int64_t i = 0; i < count; i++)
        columns->factor[i] = 1;
    return PNSIM_OK;
}

/* Copies texts[which[i]], or texts[i] where `which` is NULL. */
static Status copy_texts(const char **texts, const int64_t *which, int64_t count, Arena *arena,
                         const char ***copies) {
    TRY(ARENA_NEW(arena, *copies, count));
    for (int64_t i = 0; i < count; i++)
        (*copies)[i] = arena_format(arena, "%s", texts[which ? which[i] : i]);
    return arena_status(arena);
}

/* Each column's least value goes to the low end. A constant column keeps the factor 1. */
static void fit(const Statistics *statistics, Scale scale, Interval onto, Columns *columns) {
    double widest = 0;
    for (int64_t i = 0; i < columns->count; i++)
        widest = fmax(widest, column_span(&statistics[i]));
    for (int64_t i = 0; i < columns->count; i++) {
        const double width = scale == SCALE_FIT ? widest : column_span(&statistics[i]);
        if (width > least_span)
            columns->factor[i] = (onto.high - onto.low) / width;
        columns->offset[i] = statistics[i].least - onto.low / columns->factor[i];
    }
}

/* Each column's standard deviation; 0 for a constant one. A missing value counts as the mean. */
static Status find_deviations(RawTable *table, const Columns *inputs, double **deviations) {
    double *sums, *per_span; /* in units of the span, no square overflows */
    TRY(ARENA_NEW(&table->arena, sums, inputs->count));
    TRY(ARENA_NEW(&table->arena, per_span, inputs->count));
    for (int64_t i = 0; i < inputs->count; i++) {
        const double span = column_span(&table->statistics[i]);
        per_span[i] = span > least_span ? 1 / span : 0;
    }
    for (int64_t row = 0; row < table->rows; row++) {
        const double *values = raw_table_row(table, row);
        for (int64_t i = 0; i < inputs->count; i++) {
            const double gap = isnan(values[i]) ? 0 : (values[i] - inputs->mean[i]) * per_span[i];
            sums[i] += gap * gap;
        }
    }
    for (int64_t i = 0; i < inputs->count; i++)
        sums[i] = sqrt(sums[i] / (double)table->rows) * column_span(&table->statistics[i]);
    *deviations = sums;
    return PNSIM_OK;
}

/*
 * Gives each column, or with `fit` the widest, a standard deviation of 1/2 about its mean, which
 * leaves room for eight of them. Rows that will be normalized get a root mean square distance of 1
 * from the mean, as their constant input has. An unsigned format cannot be centred, and starts at
 * 0.
 */
static Status centre(RawTable *table, Scale scale, Treatment treatment, Format format,
                     Columns *inputs) {
    double *deviations, widest = 0, squares = 0;
    TRY(find_deviations(table, inputs, &deviations));
    for (int64_t i = 0; i < inputs->count; i++)
        widest = fmax(widest, deviations[i]);
    for (int64_t i = 0; i < inputs->count; i++) {
        const double unit = scale == SCALE_FIT ? widest : deviations[i];
        inputs->factor[i] = unit > 0 ? 1 / unit : 1;
        squares += (deviations[i] * inputs->factor[i]) * (deviations[i] * inputs->factor[i]);
        const bool is_centred = deviations[i] > 0 && (format.is_signed || format.is_float);
        inputs->offset[i] = is_centred ? inputs->mean[i] : table->statistics[i].least;
    }
    for (int64_t i = 0; i < inputs->count; i++)
        inputs->factor[i] /= treatment == INPUTS_NORMALIZED ? sqrt(fmax(squares, 1)) : 2;
    return PNSIM_OK;
}

static Status describe(const RawTable *table, Range part, Arena *arena, Columns *columns) {
    const Statistics *statistics = table->statistics + part.first;
    const int64_t *sources = table->columns + part.first;
    TRY(columns_create(part.count, arena, columns));
    for (int64_t i = 0; i < part.count; i++) {
        if (fmax(statistics[i].most, -statistics[i].least) > 1e290)
            return TABLE_INVALID(table, 0, sources[i],
                                 "holds a value beyond 1e290, which is the limit");
        columns->mean[i] = statistics[i].sum / (double)(table->rows - statistics[i].missing);
    }
    if (table->heading.names && part.count > 0)
        TRY(copy_texts(table->heading.names, sources, part.count, arena, &columns->names));
    return PNSIM_OK;
}

static Status scale_inputs(RawTable *table, const Encoding *encoding, Arena *arena,
                           Schema *schema) {
    TRY(describe(table, (Range){0, table->inputs}, arena, &schema->inputs));
    schema->scale = scale_choose(table, encoding);
    const Format format = encoded_format(encoding, schema->scale);
    if (schema->scale == SCALE_NONE)
        return PNSIM_OK;
    const Treatment treatment = encoding->treatment;
    const bool is_standardized = treatment == INPUTS_STANDARDIZED;
    if (treatment == INPUTS_NORMALIZED || (is_standardized && !table->has_known_range))
        return centre(table, schema->scale, treatment, format, &schema->inputs);
    fit(table->statistics, schema->scale,
        format.is_float || is_standardized ? (Interval){0, 1} : format_span(format, 0),
        &schema->inputs);
    return PNSIM_OK;
}

static Status scale_targets(const RawTable *table, Arena *arena, Schema *schema) {
    TRY(describe(table, (Range){table->inputs, table->targets}, arena, &schema->targets));
    if (schema->scale != SCALE_NONE)
        fit(table->statistics + table->inputs, SCALE_COLUMNS, (Interval){TARGET_LOW, TARGET_HIGH},
            &schema->targets);
    return PNSIM_OK;
}

Status scaling_fit(RawTable *table, const Encoding *encoding, Arena *arena, Schema *schema) {
    const TextList classes = table->classes.texts;
    *schema = (Schema){.rows = table->rows, .classes.count = classes.count};
    TRY(copy_texts(classes.items, NULL, classes.count, arena, &schema->classes.items));
    TRY(scale_inputs(table, encoding, arena, schema));
    if (!encoding->needs_targets || table->targets > 0)
        return scale_targets(table, arena, schema);

    if (classes.count > CLASSES_UNQUESTIONED && 2 * classes.count > table->rows)
        return TABLE_INVALID(table, 0, table->label_column,
                             "has %ld different labels in %ld rows, which is too many for classes; "
                             "name it in data.targets or data.ignore",
                             classes.count, table->rows);
    if (classes.count > CLASSES_UNREMARKED && 2 * classes.count > table->rows)
        notice("%s has %ld different labels in %ld rows; if they are measurements, name their "
               "column in data.targets",
               table->request.name, classes.count, table->rows);
    schema->targets.names = schema->classes.items;
    return columns_create(classes.count, arena, &schema->targets);
}
