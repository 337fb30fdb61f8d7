/* This reads Weka's ARFF: @relation, an @attribute for each column, and the rows after @data. */
#include <string.h>

#include "data/fill.h"
#include "data/readers/fields.h"
#include "data/readers/reader.h"

typedef struct {
    Input *input;
    RawTable *table;
    Heading heading;
    Dictionary names;
    Dictionary *declared; /* per column, the values of a nominal one */
    int64_t kinds_room, declared_room;
    Span rest;  /* of the line */
    char *text; /* that line's words so far, without their quotes and each with a NUL */
    int64_t text_bytes, text_room;
} Arff;

/* The next line that is no % comment; its text is NULL at the end. */
static Status next_line(Input *input, Span *line) {
    do {
        TRY(input_any_line(input, line));
        *line = line->text ? span_trim(*line) : *line;
    } while (line->text && (line->length == 0 || *line->text == '%'));
    return PNSIM_OK;
}

static Status recognise(Input *input, const Request *request, bool *recognised) {
    Span line = {0};
    if (request->keys->format == TEXT_AUTO || !request_is_training(request))
        TRY(next_line(input, &line));
    *recognised = line.text && span_is(span_next_word(&line), "@relation");
    return PNSIM_OK;
}

/* ---- Words ---- */

static Status begin_line(Arff *arff) {
    TRY(next_line(arff->input, &arff->rest));
    arff->text_bytes = 0;
    return ARENA_RESERVE(&arff->table->arena, arff->text, arff->text_room,
                         2 * arff->rest.length + 2);
}

static char take_letter(Arff *arff) {
    arff->rest.length--;
    return *arff->rest.text++;
}

/* The next letter that is not blank, or NUL where only a comment is left. */
static char peek_letter(Arff *arff) {
    arff->rest = span_trim(arff->rest);
    if (arff->rest.length == 0 || *arff->rest.text == '%')
        return '\0';
    return *arff->rest.text;
}

static bool take_if(Arff *arff, char letter) {
    return peek_letter(arff) == letter && take_letter(arff);
}

static char take_escaped(Arff *arff) {
    static const char letters[] = "tnr", meanings[] = "\t\n\r";
    const char letter = take_letter(arff), *special = strchr(letters, letter);
    if (special)
        return meanings[special - letters];
    return letter;
}

/* A word is in either kind of quotes, or runs up to one of the `ends`. */
static Status take_word(Arff *arff, const char *ends, Span *word) {
    char *const first = arff->text + arff->text_bytes, *at = first;
    const char quote = peek_letter(arff);
    if (take_if(arff, '"') || take_if(arff, '\'')) {
        while (arff->rest.length > 0 && *arff->rest.text != quote)
            if ((*at++ = take_letter(arff)) == '\\' && arff->rest.length > 0)
                at[-1] = take_escaped(arff);
        if (!take_if(arff, quote))
            return TABLE_INVALID(arff->table, arff->input->line, NO_COLUMN,
                                 "a quote is opened and never closed");
    } else {
        while (quote && arff->rest.length > 0 && !strchr(ends, *arff->rest.text))
            *at++ = take_letter(arff);
    }
    *word = span_trim((Span){first, at - first});
    first[word->text - first + word->length] = '\0';
    arff->text_bytes += at - first + 1;
    return PNSIM_OK;
}

/* Cells end at a comma or a tab. In a line without commas, they end at a space too. */
static const char *cell_ends(const Arff *arff) {
    return memchr(arff->rest.text, ',', (size_t)arff->rest.length) ? ",\t}%" : " \t}%";
}

/* ---- The header ---- */

static Status read_nominal_values(Arff *arff, Dictionary *values) {
    for (const char *ends = cell_ends(arff); !take_if(arff, '}'); take_if(arff, ',')) {
        Span value;
        if (!peek_letter(arff))
            return TABLE_INVALID(arff->table, arff->input->line, NO_COLUMN,
                                 "the list of values has no closing }");
        TRY(take_word(arff, ends, &value));
        TRY(dictionary_add(values, value, &arff->table->arena, &(int32_t){0}));
    }
    return PNSIM_OK;
}

static Status read_attribute(Arff *arff) {
    RawTable *table = arff->table;
    const int64_t column = arff->heading.count++, line = arff->input->line;
    if (column == COLUMNS_MOST)
        return INVALID("%s: has more than %d columns, which is the limit", table->request.name,
                       COLUMNS_MOST);
    TRY(ARENA_RESERVE(&table->arena, arff->heading.kinds, arff->kinds_room, column + 1));
    TRY(ARENA_RESERVE(&table->arena, arff->declared, arff->declared_room, column + 1));
    ColumnKind *kind = &arff->heading.kinds[column];
    arff->declared[column] = (Dictionary){0};
    Span name, type;
    TRY(take_word(arff, " \t{", &name));
    TRY(name_column(table, name.text, line, &arff->names));
    if (take_if(arff, '{')) {
        *kind = COLUMN_NOMINAL;
        return read_nominal_values(arff, &arff->declared[column]);
    }
    TRY(take_word(arff, " \t[%", &type));
    *kind = span_is(type, "string") || span_is(type, "date") ? COLUMN_TEXT : COLUMN_NUMBERS;
    if (*kind == COLUMN_TEXT || span_is(type, "numeric") || span_is(type, "real") ||
        span_is(type, "integer"))
        return PNSIM_OK;
    return TABLE_INVALID(table, line, NO_COLUMN,
                         "the type of %.60s is \"%.*s\", not numeric, string, date or a list of "
                         "values in braces",
                         name.text, SPAN_SHOWN(type));
}

static Status read_header(Arff *arff) {
    TRY(begin_line(arff)); /* the @relation */
    for (;;) {
        TRY(begin_line(arff));
        if (!arff->rest.text)
            return INVALID("%s: is ARFF, but has no @data line", arff->input->name);
        const Span keyword = span_next_word(&arff->rest);
        if (span_is(keyword, "@data") && arff->heading.count > 0)
            break;
        if (!span_is(keyword, "@attribute"))
            return TABLE_INVALID(arff->table, arff->input->line, NO_COLUMN,
                                 "expected @attribute%s, not \"%.*s\"",
                                 arff->heading.count ? " or @data" : "", SPAN_SHOWN(keyword));
        TRY(read_attribute(arff));
    }
    Heading *heading = &arff->heading;
    heading->names = arff->names.texts.items;
    if (heading->kinds[heading->count - 1] == COLUMN_NOMINAL)
        heading->usual_label = heading->count;
    return raw_table_begin(arff->table, *heading);
}

/* ---- Rows ---- */

static Status split_row(Arff *arff, Span *cells) {
    const int64_t line = arff->input->line, columns = arff->heading.count;
    if (peek_letter(arff) == '{')
        return TABLE_INVALID(arff->table, line, NO_COLUMN,
                             "is a row of sparse ARFF; convert the file with Weka's filter "
                             "SparseToNonSparse");
    int64_t count = 0;
    const char *ends = cell_ends(arff);
    for (bool has_more = true; has_more && count < columns; count++) {
        TRY(take_word(arff, ends, &cells[count]));
        has_more = take_if(arff, ',') || peek_letter(arff);
    }
    if (peek_letter(arff) == '{')
        return TABLE_INVALID(arff->table, line, NO_COLUMN,
                             "gives the row a weight, which is not supported");
    if (count < columns || peek_letter(arff))
        return TABLE_INVALID(arff->table, line, NO_COLUMN,
                             "has %s cells than the %ld attributes of the ARFF header",
                             count < columns ? "fewer" : "more", columns);
    return PNSIM_OK;
}

static Status check_declared(const Arff *arff, int64_t column, Span cell) {
    if (arff->heading.kinds[column] != COLUMN_NOMINAL || cell.length == 0 || span_is(cell, "?") ||
        dictionary_find(&arff->declared[column], cell) >= 0)
        return PNSIM_OK;
    return TABLE_INVALID(arff->table, arff->input->line, column,
                         "\"%.*s\" is not among the values of its @attribute", SPAN_SHOWN(cell));
}

static Status add_row(const Arff *arff, const Span *cells, double *values) {
    RawTable *table = arff->table;
    const int64_t line = arff->input->line, label = table->label_column;
    for (int64_t i = 0; i < raw_table_width(table); i++) {
        const int64_t column = table->columns[i];
        TRY(check_declared(arff, column, cells[column]));
        TRY(read_field(table, cells[column], line, column, values));
    }
    if (label != NO_COLUMN)
        TRY(check_declared(arff, label, cells[label]));
    return raw_table_add(table, values, label == NO_COLUMN ? (Span){0} : cells[label], line);
}

static Status read_arff(Input *input, RawTable *table) {
    Arff arff = {.input = input, .table = table};
    Span *cells;
    double *values;
    input_release(input);
    TRY(read_header(&arff));
    TRY(ARENA_NEW(&table->arena, cells, arff.heading.count));
    TRY(ARENA_NEW(&table->arena, values, arff.heading.count));
    for (;;) {
        TRY(begin_line(&arff));
        if (!arff.rest.text)
            return PNSIM_OK;
        TRY(split_row(&arff, cells));
        TRY(add_row(&arff, cells, values));
    }
}

const Reader arff_reader = {recognise, read_arff};
