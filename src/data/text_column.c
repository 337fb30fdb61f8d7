#include "data/text_column.h"

#include <string.h>

#include "data/number.h"

enum { VALUES_MOST = 1000, EMPTY_CELL = -1 };

Span cell_word(const RawTable *table, double value, Span text, char digits[REAL_TEXT_BYTES]) {
    if (text.text && table->heading.keeps_text)
        return text;
    if (text.text && (span_to_count(text) >= 0 || !span_to_number(text, '.', &value) ||
                      value != floor(value) || fabs(value) >= 1e15))
        return text.length == 1 && *text.text == '?' ? span_of("") : text;
    return span_of(isfinite(value) ? real_to_text(value + 0.0, digits) : "");
}

Status text_column_declare(RawTable *table, int64_t column, bool is_declared) {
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

Status text_column_expect(RawTable *table, int64_t column, Range inputs) {
    const char **values = table->request.trained->inputs.origins.values;
    TRY(text_column_declare(table, column, true));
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
        isnan(*cell) ? span_of("") : cell_word(table, *cell, table->texts[column], digits);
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

Status text_columns_number(RawTable *table, const double **values, int64_t line) {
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
               raw_table_place(table, column, place),
               values.count > VALUES_MOST ? "first 1000 " : "");
    else if (values.count > VALUES_MOST)
        return TABLE_INVALID(table, 0, column,
                             "has more than %d different values, which is the limit for an input "
                             "of text; name it in data.ignore",
                             VALUES_MOST);
    return PNSIM_OK;
}

Status text_columns_settle(RawTable *table, bool *has_gaps) {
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

void text_columns_mark_gaps(const RawTable *table, double *row) {
    for (int64_t i = 0; i < table->inputs; i++) {
        const TextColumn *text = text_column(table, i);
        if (text && !text->is_left_out && row[i] == EMPTY_CELL)
            row[i] = NAN;
    }
}
