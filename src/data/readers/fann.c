/*
 * This reads FANN's training data: "PAIRS INPUTS OUTPUTS", then numbers among which line ends mean
 * nothing.
 */
#include "data/fill.h"
#include "data/number.h"
#include "data/readers/fields.h"
#include "data/readers/reader.h"

#define IF_A_TABLE "; if it is a plain table, set data.format to table"

typedef struct {
    int64_t pairs, inputs, outputs;
} FannCounts;

typedef struct {
    Input *input;
    Span rest; /* of the latest line */
} Words;

/* Empty at the end of the file. */
static Status next_word(Words *words, Span *word) {
    for (*word = (Span){0}; words->rest.text;) {
        *word = span_next_word(&words->rest);
        if (word->length > 0)
            break;
        TRY(input_line(words->input, &words->rest));
    }
    return PNSIM_OK;
}

static Status read_counts(Words *words, FannCounts *counts, bool *found) {
    int64_t *const fields[] = {&counts->pairs, &counts->inputs, &counts->outputs};
    *found = true;
    for (int i = 0; i < COUNT_OF(fields); i++) {
        Span word;
        TRY(next_word(words, &word));
        *fields[i] = span_to_count(word);
        *found &= *fields[i] > 0;
    }
    return PNSIM_OK;
}

/* Whether each of the first lines has as many words as the first. */
static Status is_rectangular(Input *input, bool *rectangular) {
    input_rewind(input);
    *rectangular = true;
    for (int64_t i = 0, first = 0; i < 3; i++) {
        Span line;
        int64_t count = 0;
        TRY(input_line(input, &line));
        while (line.text && span_next_word(&line).length > 0)
            count++;
        first = i == 0 ? count : first;
        *rectangular &= count == first || !line.text;
    }
    return PNSIM_OK;
}

static Status recognise(Input *input, const Request *request, bool *recognised) {
    const TextFormat format = request->keys->format;
    *recognised = format == TEXT_FANN;
    if (format != TEXT_AUTO && request_is_training(request))
        return PNSIM_OK;
    if (format != TEXT_FANN && !input_has_extension(input, ".train") &&
        !input_has_extension(input, ".test") && !input_has_extension(input, ".data"))
        return PNSIM_OK;
    FannCounts counts;
    bool rectangular;
    TRY(read_counts(&(Words){input, span_of("")}, &counts, recognised));
    TRY(is_rectangular(input, &rectangular));
    /* With three numbers per line, only the total can tell a pair from a row of a table. */
    const bool pairs_by_three =
        counts.inputs + counts.outputs == 3 || (counts.inputs == 3 && counts.outputs == 3);
    if (rectangular && format != TEXT_FANN && (!pairs_by_three || format == TEXT_TABLE))
        *recognised = false;
    return PNSIM_OK;
}

static Status read_pair(Words *words, const RawTable *table, FannCounts counts, double *values,
                        int64_t *line) {
    for (int64_t column = 0; column < counts.inputs + counts.outputs; column++) {
        Span word;
        TRY(next_word(words, &word));
        *line = column == 0 ? words->input->line : *line;
        if (word.length == 0)
            return TABLE_INVALID(table, words->input->line, NO_COLUMN,
                                 "ends before the %ld FANN pairs that it promises" IF_A_TABLE,
                                 counts.pairs);
        TRY(word_to_value(table, word, words->input->line, column, &values[column]));
    }
    return PNSIM_OK;
}

/* The number of the largest output, from 1; a lone output is its own class. */
static double class_of(const double *outputs, int64_t count) {
    int64_t largest = 0;
    for (int64_t i = 0; i < count; i++) {
        if (!isfinite(outputs[i]))
            return NAN;
        largest = outputs[i] > outputs[largest] ? i : largest;
    }
    return count == 1 ? outputs[0] : (double)largest + 1;
}

static Status read_fann(Input *input, RawTable *table) {
    Words words = {input, span_of("")};
    FannCounts counts;
    bool found;
    input_release(input);
    TRY(read_counts(&words, &counts, &found));
    if (!found)
        return INVALID(
            "%s, line %ld: FANN data starts with its counts of pairs, inputs and outputs",
            input->name, input->line);
    const int64_t width = counts.inputs + counts.outputs;
    const bool has_class = table->request.want == WANT_LABELS;
    TRY(raw_table_begin(table, (Heading){.count = width + has_class,
                                         .targets = {counts.inputs, counts.outputs},
                                         .label = has_class ? width + 1 : 0}));
    double *values;
    TRY(ARENA_NEW(&table->arena, values, width + 1));
    for (int64_t pair = 0, line = 0; pair < counts.pairs; pair++) {
        TRY(read_pair(&words, table, counts, values, &line));
        values[width] = class_of(values + counts.inputs, counts.outputs);
        TRY(raw_table_add(table, values, (Span){0}, line));
    }
    Span extra;
    TRY(next_word(&words, &extra));
    if (extra.length > 0)
        return TABLE_INVALID(table, input->line, NO_COLUMN,
                             "has more data after the %ld FANN pairs that it promises" IF_A_TABLE,
                             counts.pairs);
    return PNSIM_OK;
}

const Reader fann_reader = {recognise, read_fann};
