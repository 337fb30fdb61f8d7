#include "data/text_inputs.h"

#include <string.h>

#include "data/blame.h"
#include "data/lookalikes.h"
#include "data/number.h"

enum { VALUES_MOST = 1000, EMPTY_CELL = -1, PLACE_BYTES = 96 };

struct TextColumn {
    bool is_declared, repeats, has_gaps, is_left_out;
    Dictionary values;
    int64_t most_values; /* that are kept apart; all further ones share the last number */
    int64_t quantities;  /* values that are numbers, with or without a unit */
    int64_t quantity_line, word_line; /* of the first such value, and of the first other one */
    const char *word;
};

static TextColumn *text_column(const RawTable *table, int64_t input) {
    return table->text_columns[table->columns[input]];
}

static const char *place_of(const RawTable *table, int64_t column, char place[PLACE_BYTES]) {
    if (table->heading.names)
        snprintf(place, PLACE_BYTES, "column %ld (%.60s)", column + 1,
                 table->heading.names[column]);
    else
        snprintf(place, PLACE_BYTES, "column %ld", column + 1);
    return place;
}

/* ---- While a table is read ---- */

Status text_inputs_declare(RawTable *table, int64_t column, bool is_declared) {
    if (!table->text_columns) {
        TRY(ARENA_NEW(&table->arena, table->text_columns, table->heading.count));
        TRY(ARENA_NEW(&table->arena, table->texts, table->heading.count));
        TRY(ARENA_NEW(&table->arena, table->numbered, table->heading.count));
    }
    TRY(ARENA_NEW(&table->arena, table->text_columns[column], 1));
    *table->text_columns[column] =
        (TextColumn){.is_declared = is_declared, .most_values = VALUES_MOST + 1};
    return PNSIM_OK;
}

Status text_inputs_expect(RawTable *table, int64_t column, Range inputs) {
    const char **values = table->request.trained->inputs.origins.values;
    TRY(text_inputs_declare(table, column, true));
    TextColumn *text = table->text_columns[column];
    for (int64_t i = inputs.first; i < range_end(inputs); i++)
        TRY(dictionary_add(&text->values, span_of(values[i]), &table->arena, &(int32_t){0}));
    text->most_values = text->values.texts.count + 1; /* one more shows what training never saw */
    return PNSIM_OK;
}

/* One run of digits and marks, such as 7, 5.1 kg or $3. Before it, "A-100" has a letter. */
static bool is_quantity(const char *value) {
    static const char digits[] = "0123456789";
    const char *at = value + strspn(value, "$<>~+-. ");
    return span_to_number(span_of(value), '.', &(double){0}) ||
           (strspn(at, digits) > 0 && !strpbrk(at + strspn(at, "0123456789.,"), digits));
}

static Status add_value(RawTable *table, int64_t column, Span value, int64_t line) {
    TextColumn *text = table->text_columns[column];
    int32_t number;
    if (!span_is_utf8(value))
        return TABLE_INVALID(table, line, column,
                             "the value is not UTF-8 text; save the file as \"CSV UTF-8\"");
    TRY(dictionary_add(&text->values, value, &table->arena, &number));
    const char *kept = text->values.texts.items[number];
    if (is_quantity(kept)) {
        text->quantity_line = text->quantities++ ? text->quantity_line : line;
    } else if (!text->word) {
        text->word = kept;
        text->word_line = line;
    }
    return PNSIM_OK;
}

static Status number_cell(RawTable *table, int64_t column, int64_t line) {
    TextColumn *text = table->text_columns[column];
    double *cell = &table->numbered[column];
    char digits[REAL_TEXT_BYTES];
    const Span value =
        isnan(*cell) ? span_of("") : raw_table_word(table, *cell, table->texts[column], digits);
    if (value.length == 0) {
        text->has_gaps = true;
        *cell = table->request.trained ? NAN : EMPTY_CELL;
        return PNSIM_OK;
    }
    const int32_t number = dictionary_find(&text->values, value);
    const int64_t count = text->values.texts.count;
    const bool is_full = count == text->most_values;
    text->repeats |= number >= 0 && !is_full;
    *cell = (double)(number >= 0 ? number : count - is_full);
    return number >= 0 || is_full ? PNSIM_OK : add_value(table, column, value, line);
}

Status text_inputs_number(RawTable *table, const double **values, int64_t line) {
    *values = memcpy(table->numbered, *values, (size_t)table->heading.count * sizeof **values);
    for (int64_t i = 0; i < table->inputs; i++)
        if (text_column(table, i))
            TRY(number_cell(table, table->columns[i], line));
    return PNSIM_OK;
}

static Status settle_column(RawTable *table, int64_t column) {
    TextColumn *text = table->text_columns[column];
    const TextList values = text->values.texts;
    char place[PLACE_BYTES];
    if (!text->is_declared && text->quantities > 0 && 2 * text->quantities >= values.count)
        return TABLE_INVALID(table, text->word ? text->word_line : text->quantity_line, column,
                             "\"%.60s\" is text, but the column's values mostly look like numbers; "
                             "write plain numbers, or name the column in data.text or data.ignore",
                             text->word ? text->word : values.items[0]);
    text->is_left_out = !text->is_declared && !text->repeats;
    if (text->is_left_out)
        notice("%s: %s is left out, since its %svalues never repeat", table->request.name,
               place_of(table, column, place), values.count > VALUES_MOST ? "first 1000 " : "");
    else if (values.count > VALUES_MOST)
        return TABLE_INVALID(table, 0, column,
                             "has more than %d different values, which is the limit for an input "
                             "of text; name it in data.ignore",
                             VALUES_MOST);
    return PNSIM_OK;
}

Status text_inputs_settle(RawTable *table, bool *has_gaps) {
    *has_gaps = false;
    for (int64_t i = 0; table->text_columns && !table->request.trained && i < table->inputs; i++) {
        const TextColumn *text = text_column(table, i);
        if (!text)
            continue;
        TRY(settle_column(table, table->columns[i]));
        *has_gaps |= text->has_gaps && !text->is_left_out;
    }
    return PNSIM_OK;
}

void text_inputs_mark_gaps(const RawTable *table, double *row) {
    for (int64_t i = 0; i < table->inputs; i++) {
        const TextColumn *text = text_column(table, i);
        if (text && !text->is_left_out && row[i] == EMPTY_CELL)
            row[i] = NAN;
    }
}

/* ---- Once it is finished ---- */

/* The table's inputs become the first `inputs` of `expansion`, and its targets follow them. */
static Status expand(RawTable *table, Expansion *expansion, int64_t inputs) {
    const int64_t width = inputs + table->targets;
    int64_t *columns;
    TRY(ARENA_NEW(&table->arena, columns, width));
    TRY(ARENA_NEW(&table->arena, table->expanded_row, width));
    for (int64_t i = 0; i < table->targets; i++)
        expansion[inputs + i] = (Expansion){table->inputs + i, NO_VALUE};
    for (int64_t i = 0; i < width; i++)
        columns[i] = table->columns[expansion[i].stored];
    table->columns = columns;
    table->inputs = inputs;
    table->expansion = expansion;
    return PNSIM_OK;
}

/* The values of a column of text, among the rows of a table that may be part of its file. */
typedef struct {
    int64_t *rows;  /* per value */
    int32_t *order; /* of first appearance */
    int64_t count;
} Tally;

static Status tally_values(RawTable *table, Tally *tallies) {
    for (int64_t i = 0; i < table->inputs; i++) {
        const TextColumn *text = text_column(table, i);
        if (text && !text->is_left_out) {
            TRY(ARENA_NEW(&table->arena, tallies[i].rows, text->values.texts.count));
            TRY(ARENA_NEW(&table->arena, tallies[i].order, text->values.texts.count));
        }
    }
    for (int64_t row = 0; row < table->rows; row++) {
        const double *cells = raw_table_row(table, row);
        for (int64_t i = 0; i < table->inputs; i++)
            if (tallies[i].rows && !isnan(cells[i]) && tallies[i].rows[(int32_t)cells[i]]++ == 0)
                tallies[i].order[tallies[i].count++] = (int32_t)cells[i];
    }
    return PNSIM_OK;
}

static Status notice_inputs(const RawTable *table, const Tally *tallies) {
    char list[MESSAGE_BYTES / 2] = "", place[PLACE_BYTES];
    for (int64_t i = 0; i < table->inputs; i++) {
        if (tallies[i].count == 0)
            continue;
        const size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%ld for %s", used ? ", " : "",
                 tallies[i].count, place_of(table, table->columns[i], place));
        TRY(notice_lookalikes(table->request.name, text_column(table, i)->values.texts, "values",
                              "inputs"));
    }
    if (*list)
        notice("%s: text becomes one input per value: %s", table->request.name, list);
    return PNSIM_OK;
}

static Status expand_by_tallies(RawTable *table, const Tally *tallies, int64_t inputs) {
    Expansion *expansion;
    Statistics *statistics;
    TRY(ARENA_NEW(&table->arena, expansion, inputs + table->targets));
    TRY(ARENA_NEW(&table->arena, statistics, inputs + table->targets));
    int64_t next = 0;
    for (int64_t i = 0; i < raw_table_width(table); i++) {
        if (!text_column(table, i)) {
            statistics[next] = table->statistics[i];
            expansion[next++] = (Expansion){i, NO_VALUE};
            continue;
        }
        for (const int32_t *value = tallies[i].order; value < tallies[i].order + tallies[i].count;
             value++) {
            statistics[next] = (Statistics){.most = 1,
                                            .sum = (double)tallies[i].rows[*value],
                                            .missing = table->statistics[i].missing};
            expansion[next++] = (Expansion){i, *value};
        }
    }
    table->statistics = statistics;
    return expand(table, expansion, inputs);
}

Status text_inputs_fit(RawTable *table) {
    if (!table->text_columns)
        return PNSIM_OK;
    Tally *tallies;
    TRY(ARENA_NEW(&table->arena, tallies, table->inputs));
    TRY(tally_values(table, tallies));
    int64_t inputs = 0;
    for (int64_t i = 0; i < table->inputs; i++)
        inputs += text_column(table, i) ? tallies[i].count : 1;
    if (inputs == 0)
        return INVALID("%s: has no column left for inputs", table->request.name);
    if (inputs > COLUMNS_MOST)
        return INVALID("%s: its text gives more than %d inputs, which is the limit",
                       table->request.name, COLUMNS_MOST);
    TRY(notice_inputs(table, tallies));
    return expand_by_tallies(table, tallies, inputs);
}

Status text_inputs_describe(const RawTable *table, Arena *arena, Columns *inputs) {
    if (!raw_table_has_text_inputs(table))
        return PNSIM_OK;
    Origins *origins = &inputs->origins;
    TRY(ARENA_NEW(arena, origins->columns, inputs->count));
    TRY(ARENA_NEW(arena, origins->values, inputs->count));
    origins->names = inputs->names;
    if (origins->names)
        TRY(ARENA_NEW(arena, inputs->names, inputs->count));
    for (int64_t i = 0; i < inputs->count; i++) {
        const TextColumn *text = text_column(table, i);
        const char *value = text ? text->values.texts.items[table->expansion[i].value] : "";
        origins->columns[i] = table->columns[i];
        origins->values[i] = arena_format(arena, "%s", value);
        if (origins->names)
            inputs->names[i] =
                arena_format(arena, "%s%s%s", origins->names[i], text ? "=" : "", value);
    }
    return arena_status(arena);
}

/* Of the rows whose text sets none of a column's inputs. */
typedef struct {
    bool *is_known; /* per value */
    int64_t rows;
    int32_t example;
} Unseen;

static void notice_unseen(RawTable *table, Unseen *unseen) {
    for (int64_t row = 0; row < table->rows; row++) {
        const double *cells = raw_table_row(table, row);
        for (int64_t i = 0; i < table->inputs; i++)
            if (unseen[i].is_known && !isnan(cells[i]) && !unseen[i].is_known[(int32_t)cells[i]] &&
                unseen[i].rows++ == 0)
                unseen[i].example = (int32_t)cells[i];
    }
    char place[PLACE_BYTES];
    for (int64_t i = 0; i < table->inputs; i++)
        if (unseen[i].rows > 0)
            notice("%s: training never saw the value of %s in %ld row%s, such as \"%.60s\"; it "
                   "sets none of that column's inputs",
                   table->request.name, place_of(table, table->columns[i], place), unseen[i].rows,
                   unseen[i].rows == 1 ? "" : "s",
                   text_column(table, i)->values.texts.items[unseen[i].example]);
}

/* Only rows that were held out of the training file have columns that are left out. */
static bool is_left_out(const RawTable *table, int64_t input) {
    return text_column(table, input) && text_column(table, input)->is_left_out;
}

Status text_inputs_match(RawTable *table, const Columns *inputs) {
    if (!table->text_columns || table->expansion)
        return PNSIM_OK;
    Expansion *expansion;
    Unseen *unseen;
    TRY(ARENA_NEW(&table->arena, expansion, inputs->count + table->targets));
    TRY(ARENA_NEW(&table->arena, unseen, table->inputs));
    for (int64_t stored = 0, input = 0; stored < table->inputs; stored++) {
        if (is_left_out(table, stored))
            continue;
        const TextColumn *text = text_column(table, stored);
        if (text)
            TRY(ARENA_NEW(&table->arena, unseen[stored].is_known, text->values.texts.count));
        for (const int64_t end = range_end(inputs_of_column(inputs, input)); input < end; input++) {
            expansion[input] = (Expansion){stored, NO_VALUE};
            if (!text)
                continue;
            expansion[input].value =
                dictionary_find(&text->values, span_of(inputs->origins.values[input]));
            unseen[stored].is_known[expansion[input].value] = true;
        }
    }
    notice_unseen(table, unseen);
    return expand(table, expansion, inputs->count);
}
