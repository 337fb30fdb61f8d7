#include "data/encode.h"

#include <string.h>

#include "data/scaling.h"
#include "data/text_inputs.h"
#include "transport/cancel.h"

typedef struct {
    const RawTable *table;
    const Schema *schema;
    const Encoding *encoding;
    Format format;
    Interval reach, target_reach;
    int64_t line, saturated;
    double *centred; /* room for a row and its constant input */
} Encoder;

double rows_bytes(int64_t count, const Schema *schema, const Encoding *encoding) {
    const int64_t inputs = encoded_inputs(schema, encoding->treatment);
    const int64_t words = inputs * (1 + encoding->keeps_unrounded) +
                          schema->targets.count * 2 * encoding->needs_targets + 1;
    return (double)count * (double)(words * sizeof(Word) + sizeof(int64_t));
}

Status rows_create(int64_t count, const Schema *schema, const Encoding *encoding, Arena *arena,
                   Rows *rows) {
    *rows = (Rows){.count = count};
    TRY(ARENA_NEW(arena, rows->inputs, count * encoded_inputs(schema, encoding->treatment)));
    if (encoding->needs_targets) {
        TRY(ARENA_NEW(arena, rows->targets, count * schema->targets.count));
        TRY(ARENA_NEW(arena, rows->unrounded_targets, count * schema->targets.count));
    }
    if (encoding->keeps_unrounded)
        TRY(ARENA_NEW(arena, rows->unrounded, count * schema->inputs.count));
    return PNSIM_OK;
}

static Status refuse_value(const Encoder *encoder, int64_t index, double value, const char *cause) {
    char text[REAL_TEXT_BYTES];
    return TABLE_INVALID(encoder->table, encoder->line, encoder->table->columns[index], "%s %s",
                         real_to_text(value, text), cause);
}

/* The 1 of a rare text can saturate, but that is no sign of unusual data. */
static bool is_from_text(const Columns *inputs, int64_t index) {
    return inputs->origins.values && index < inputs->count && *inputs->origins.values[index];
}

static Status overflow(Encoder *encoder, int64_t index, double value) {
    const Request *request = &encoder->table->request;
    encoder->saturated += request->trained && !is_from_text(&encoder->schema->inputs, index);
    if (request->trained || encoder->schema->scale != SCALE_NONE)
        return PNSIM_OK;
    char name[FORMAT_NAME_BYTES], text[REAL_TEXT_BYTES];
    const Format format =
        index < encoder->table->inputs ? encoder->format : encoder->encoding->target_format;
    return TABLE_INVALID(encoder->table, encoder->line, encoder->table->columns[index],
                         "%s is beyond the range of %s; set data.scale to fit or columns",
                         real_to_text(value, text), format_name(format, name));
}

static void fill_missing(const Columns *columns, double *values) {
    for (int64_t i = 0; i < columns->count; i++)
        if (isnan(values[i]))
            values[i] = columns->mean[i];
}

/* `first` is the place of these columns in the table's rows. `unrounded` may be NULL. */
static Status scale(Encoder *encoder, const Columns *columns, int64_t first, const double *values,
                    Word *words, float *unrounded) {
    const bool are_inputs = columns == &encoder->schema->inputs;
    const Interval reach = are_inputs ? encoder->reach : encoder->target_reach;
    const Format format = are_inputs ? encoder->format : encoder->encoding->target_format;
    for (int64_t i = 0; i < columns->count; i++) {
        double real = scale_to_format(columns, i, values[i]);
        if (unrounded)
            unrounded[i] = (float)real;
        if (real < reach.low || real > reach.high) {
            TRY(overflow(encoder, first + i, values[i]));
            real = real < reach.low ? reach.low : reach.high;
        }
        words[i] = word_within_reach(real, format);
    }
    return PNSIM_OK;
}

/* Normalizing keeps only a direction, which tells a row's place once a constant stands beside it.
 */
static const double *centre(Encoder *encoder, const double *values) {
    const Columns *columns = &encoder->schema->inputs;
    const Format format = encoder->format;
    const double most = 1e300, least = format.is_signed || format.is_float ? -most : 0;
    for (int64_t i = 0; i < columns->count; i++) {
        const double real = scale_to_format(columns, i, values[i]);
        encoder->centred[i] = real < least ? least : real > most ? most : real;
        encoder->saturated += encoder->centred[i] != real;
    }
    encoder->centred[columns->count] = 1;
    return encoder->centred;
}

static Status normalize(Encoder *encoder, const double *values, Word *words) {
    const int64_t count = encoded_inputs(encoder->schema, INPUTS_NORMALIZED);
    if (encoder->schema->scale != SCALE_NONE)
        values = centre(encoder, values);
    double largest = 0, squares = 0;
    for (int64_t i = 0; i < count; i++) {
        if (values[i] < 0 && !encoder->format.is_signed)
            return refuse_value(encoder, i, values[i],
                                "is negative, so category.format must be signed, as Q0.7 is");
        largest = fabs(values[i]) > largest ? fabs(values[i]) : largest;
    }
    if (largest == 0)
        return TABLE_INVALID(encoder->table, encoder->line, NO_COLUMN,
                             "every input is zero, so the row cannot be scaled to unit length");
    /* A power of two changes no quotient, and keeps the squares finite and above zero. */
    const double unit = largest > 0x1p400 ? 0x1p-600 : largest < 0x1p-400 ? 0x1p600 : 1;
    for (int64_t i = 0; i < count; i++)
        squares += (values[i] * unit) * (values[i] * unit);
    const double length = sqrt(squares);
    for (int64_t i = 0; i < count; i++) /* never -0: rows are compared by their bits */
        words[i] = word_within_reach(values[i] * unit / length + 0.0, encoder->format);
    return PNSIM_OK;
}

static Status polarize(const Encoder *encoder, const double *values, Word *words) {
    for (int64_t i = 0; i < encoder->table->inputs; i++) {
        if (fabs(values[i]) * (fabs(values[i]) - 1) != 0)
            return refuse_value(encoder, i, values[i],
                                "is not 0, 1 or -1, as bipolar inputs must be");
        words[i].raw = values[i] > 0 ? 1 : -1;
    }
    return PNSIM_OK;
}

static Status encode_row(Encoder *encoder, double *values, Rows *rows, int64_t row) {
    const Columns *inputs = &encoder->schema->inputs, *targets = &encoder->schema->targets;
    const Encoding *encoding = encoder->encoding;
    const bool has_gaps = encoder->table->request.keys->missing == MISSING_MEAN;
    Word *words = rows->inputs + row * encoded_inputs(encoder->schema, encoding->treatment);
    if (has_gaps)
        fill_missing(inputs, values);
    if (encoding->treatment == INPUTS_BIPOLAR)
        return polarize(encoder, values, words);
    if (encoding->treatment == INPUTS_NORMALIZED)
        return normalize(encoder, values, words);
    TRY(scale(encoder, inputs, 0, values, words,
              rows->unrounded ? rows->unrounded + row * inputs->count : NULL));
    if (encoder->table->targets == 0)
        return PNSIM_OK;
    values += inputs->count;
    if (has_gaps)
        fill_missing(targets, values);
    return scale(encoder, targets, inputs->count, values, rows->targets + row * targets->count,
                 rows->unrounded_targets + row * targets->count);
}

/* Renumbers the table's classes as the training data numbered them. */
static Status encode_labels(RawTable *table, const Schema *schema, Arena *arena, Rows *rows) {
    int32_t *numbers; /* shifted by one, to make room for NO_LABEL */
    TRY(ARENA_NEW(&table->arena, numbers, table->classes.texts.count + 1));
    bool *is_counted;
    TRY(ARENA_NEW(&table->arena, is_counted, table->classes.texts.count));
    TRY(ARENA_NEW(arena, rows->labels, rows->count));
    for (int32_t i = 0; i < schema->classes.count; i++)
        numbers[dictionary_find(&table->classes, span_of(schema->classes.items[i])) + 1] = i + 1;
    numbers[0] = 0;
    int64_t unseen = 0, example = 0;
    for (int64_t row = rows->count - 1; row >= 0; row--) {
        rows->labels[row] = numbers[table->labels[row] + 1] - 1;
        rows->labelled += table->labels[row] != NO_LABEL;
        if (rows->labels[row] == NO_LABEL && table->labels[row] != NO_LABEL) {
            unseen++;
            example = table->labels[row];
            rows->unseen_classes += !is_counted[example];
            is_counted[example] = true;
        }
    }
    if (unseen > 0)
        notice("%s: training never saw the label of %ld row%s, such as \"%s\"", table->request.name,
               unseen, unseen == 1 ? "" : "s", table->classes.texts.items[example]);
    return PNSIM_OK;
}

static void targets_from_labels(int64_t classes, const Encoding *encoding, Rows *rows) {
    const Interval targets =
        encoding->labels_are_certain ? (Interval){0, 1} : (Interval){TARGET_LOW, TARGET_HIGH};
    const Word no = word_from_real(targets.low, encoding->target_format),
               yes = word_from_real(targets.high, encoding->target_format);
    for (int64_t row = 0; row < rows->count; row++)
        for (int64_t i = 0; i < classes; i++) {
            const bool is_own = i == rows->labels[row];
            rows->targets[row * classes + i] = is_own ? yes : no;
            rows->unrounded_targets[row * classes + i] =
                (float)(is_own ? targets.high : targets.low);
        }
}

Status encode_table(RawTable *table, const Schema *schema, const Encoding *encoding, Arena *arena,
                    Rows *rows) {
    TRY(text_inputs_match(table, &schema->inputs));
    TRY(rows_create(table->rows, schema, encoding, arena, rows));
    TRY(ARENA_NEW(arena, rows->lines, table->rows));
    memcpy(rows->lines, table->lines, (size_t)table->rows * sizeof *rows->lines);

    const Format format = encoded_format(encoding, schema->scale);
    Encoder encoder = {table,
                       schema,
                       encoding,
                       format,
                       .reach = format_reach(format),
                       .target_reach = format_reach(encoding->target_format)};
    TRY(ARENA_NEW(&table->arena, encoder.centred, schema->inputs.count + 1));
    for (int64_t row = 0; row < table->rows; row++) {
        if (row % ROWS_PER_CANCEL_CHECK == 0)
            TRY(cancel_check());
        encoder.line = table->lines[row];
        TRY(encode_row(&encoder, raw_table_row(table, row), rows, row));
    }
    if (encoder.saturated > 0)
        notice("%s: saturated %ld value%s %s", table->request.name, encoder.saturated,
               encoder.saturated == 1 ? "" : "s",
               encoding->treatment == INPUTS_STANDARDIZED && schema->scale != SCALE_NONE
                   ? "too far from the training mean for the format, as training itself does"
                   : "beyond the range that training was scaled to");

    if (!table->labels || schema->classes.count == 0)
        return PNSIM_OK;
    TRY(encode_labels(table, schema, arena, rows));
    if (rows->targets)
        targets_from_labels(schema->classes.count, encoding, rows);
    return PNSIM_OK;
}
