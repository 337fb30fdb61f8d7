/*
 * This reads CSV and its kin. Plain rows are scanned in one pass; any other goes through the
 * splitter.
 */
#include <string.h>

#include "data/fill.h"
#include "data/number.h"
#include "data/readers/layout.h"
#include "data/readers/marks.h"
#include "data/readers/reader.h"

typedef enum { USE_SKIP, USE_NUMBER, USE_TEXT, USE_LABEL, USE_NOTHING_THERE } Use;

typedef struct {
    RawTable *table;
    Splitter splitter;
    Sample sample;
    unsigned char *uses; /* one Use per column */
    double *values;
    Marks marks;
    Range empty_lines; /* rows of empty cells that count, should a row of data follow */
    double *missing;   /* the values of such a row */
} Parser;

/* ---- Plain rows ---- */

static inline const char *skip_padding(const char *at, char separator) {
    while (*at == ' ' || (*at == '\t' && separator != '\t'))
        at++;
    return at;
}

/* Returns the end of a cell's text, or NULL where it takes the splitter to find it. */
static const char *scan_text(const char *at, const char *end, char separator, bool quoted) {
    if (quoted)
        return memchr(at, '"', (size_t)(end - at));
    for (; at < end && *at != separator && !(separator == ' ' && *at == '\t'); at++)
        if (*at == '"')
            return NULL;
    return at;
}

/* Any cell but a bare number. Returns where the next one starts, or NULL. */
static const char *scan_cell(const Parser *parser, Span rest, int mark, int64_t column,
                             Span *label) {
    const char separator = parser->splitter.separator, *end = rest.text + rest.length;
    const char *at = skip_padding(rest.text, separator);
    const Use use = parser->uses[column];
    const bool quoted = *at == '"';
    const char *first = at + quoted;
    at = use == USE_NUMBER ? number_scan(first, true, mark, &parser->values[column])
                           : scan_text(first, end, separator, quoted);
    if (!at || first == end || (use == USE_NOTHING_THERE && at > first))
        return NULL;
    if (use == USE_LABEL)
        *label = span_trim((Span){first, at - first});
    if (use == USE_TEXT)
        parser->table->texts[column] = span_trim((Span){first, at - first});
    if (quoted && *at++ != '"')
        return NULL;
    if (separator == ' ' && is_blank(*at))
        return at + 1;
    at = skip_padding(at, separator);
    return *at == separator || at == end ? at + 1 : NULL;
}

/* False where the line holds anything but a well-formed cell for each column. */
static bool scan_row(const Parser *parser, Span line, int mark, Span *label) {
    const char separator = parser->splitter.separator, *at = line.text, *end = at + line.length;
    const int64_t count = parser->table->heading.count;
    const unsigned char *uses = parser->uses;
    double *values = parser->values;
    mark = mark == separator ? NO_MARK : mark;
    for (int64_t column = 0; column < count; column++) {
        if (at > end)
            return false;
        const char *after =
            uses[column] == USE_NUMBER ? number_scan(at, true, mark, &values[column]) : NULL;
        if (after && (*after == separator || after == end))
            at = after + 1;
        else if (!(at = scan_cell(parser, (Span){at, end - at}, mark, column, label)))
            return false;
    }
    while (at < end && (*at == separator || is_blank(*at)))
        at++;
    return at >= end;
}

/* ---- All other rows ---- */

static Status refuse_cell(const Parser *parser, Span cell, int64_t line, int64_t column) {
    const CellKind kind = cell_kind(cell);
    const char *advice =
        kind == CELL_NUMBER
            ? "its decimal mark differs from the file's; if it has a thousands separator, set "
              "data.decimal"
        : kind == CELL_FIGURE
            ? "write digits with a plain minus in front and no units, set data.decimal for "
              "thousands "
              "separators, or name the column in data.label, data.text or data.ignore"
            : "correct it, put # before a line that is not data, or name the column in data.label, "
              "data.text or data.ignore";
    return TABLE_INVALID(parser->table, line, column, "\"%.*s\" is not a number: %s",
                         SPAN_SHOWN(cell), advice);
}

/* Where rows pair with lines of output or of another file, none may be skipped. */
static void note_empty_row(Parser *parser, int64_t line) {
    const Request *request = &parser->table->request;
    if (request->want != WANT_INPUTS && request->want != WANT_ONLY_LABELS && !request->labels)
        return;
    if (parser->empty_lines.count++ == 0)
        parser->empty_lines.first = line;
}

static Status add_row(Parser *parser, Span label, int64_t line) {
    for (; parser->empty_lines.count > 0; parser->empty_lines.count--)
        TRY(raw_table_add(parser->table, parser->missing, span_of(""),
                          parser->empty_lines.first++));
    return raw_table_add(parser->table, parser->values, label, line);
}

static Status add_record(Parser *parser, const Record *record) {
    RawTable *table = parser->table;
    const int64_t count = table->heading.count, used = record->used;
    if (used == 0) {
        note_empty_row(parser, record->line);
        return PNSIM_OK;
    }
    if (record->count < count || used > count)
        return TABLE_INVALID(
            table, record->line, NO_COLUMN, "has %ld cell%s, but the table has %ld columns",
            used > count ? used : record->count, record->count == 1 ? "" : "s", count);
    Span label = {0};
    for (int64_t column = 0; column < count; column++) {
        const Span cell = record->cells[column];
        const Use use = parser->uses[column];
        if (use == USE_LABEL)
            label = cell;
        if (use == USE_TEXT)
            table->texts[column] = cell;
        if (use == USE_NOTHING_THERE && cell.length > 0)
            return TABLE_INVALID(
                table, record->line, column,
                "holds \"%.*s\", but is empty in the first rows; give the column a "
                "name in a header",
                SPAN_SHOWN(cell));
        if (use != USE_NUMBER ||
            marks_read(&parser->marks, cell, record->line, &parser->values[column]))
            continue;
        if (!span_is_missing(cell))
            return refuse_cell(parser, cell, record->line, column);
        parser->values[column] = NAN;
    }
    return add_row(parser, label, record->line);
}

/* ---- The file ---- */

static Status plan_columns(Parser *parser) {
    RawTable *table = parser->table;
    TRY(ARENA_NEW(&table->arena, parser->uses, table->heading.count));
    TRY(ARENA_NEW(&table->arena, parser->values, table->heading.count));
    TRY(ARENA_NEW(&table->arena, parser->missing, table->heading.count));
    for (int64_t column = 0; column < table->heading.count; column++) {
        parser->missing[column] = NAN;
        if (table->heading.kinds[column] == COLUMN_EMPTY)
            parser->uses[column] = USE_NOTHING_THERE;
    }
    if (table->label_column != NO_COLUMN)
        parser->uses[table->label_column] = USE_LABEL;
    for (int64_t i = 0; i < raw_table_width(table); i++)
        parser->uses[table->columns[i]] =
            raw_table_takes_text(table, table->columns[i]) ? USE_TEXT : USE_NUMBER;
    return PNSIM_OK;
}

/* Where the first column is text, #ff0000 may be a label, and skipping it would lose a row. */
static Status check_comment(const Parser *parser, Span line, int64_t number) {
    Span label;
    if (line.length < 2 || line.text[0] != '#' || is_blank(line.text[1]) ||
        parser->table->heading.count < 2 ||
        !scan_row(parser, line, parser->marks.decimal == NO_MARK ? '.' : parser->marks.decimal,
                  &label))
        return PNSIM_OK;
    return TABLE_INVALID(parser->table, number, NO_COLUMN,
                         "could be a comment or a row; put a space after the #, or the cell in "
                         "quotes");
}

/* A spreadsheet saves an empty row as tabs, or in a lone column as nothing at all. */
static bool is_blank_row(const Parser *parser, Span line) {
    const RawTable *table = parser->table;
    if (span_trim(line).length > 0)
        return false;
    if (table->heading.count == 1)
        return table->request.want == WANT_INPUTS;
    return parser->splitter.separator == '\t' && memchr(line.text, '\t', (size_t)line.length);
}

static Status read_rows(Parser *parser, Input *input, int64_t first_line) {
    input_release(input);
    for (;;) {
        Span line, label = {0};
        TRY(input_any_line(input, &line));
        if (!line.text)
            return PNSIM_OK;
        if (input->line < first_line || !line_has_content(line)) {
            TRY(check_comment(parser, line, input->line));
            if (input->line >= first_line && is_blank_row(parser, line))
                note_empty_row(parser, input->line);
        } else if (scan_row(parser, line, parser->marks.decimal, &label)) {
            TRY(add_row(parser, label, input->line));
        } else {
            TRY(splitter_split(&parser->splitter, line));
            TRY(add_record(parser, &parser->splitter.record));
        }
    }
}

static Status parse(Parser *parser, Input *input) {
    RawTable *table = parser->table;
    const DataConfig *keys = table->request.keys;
    const bool is_training = request_is_training(&table->request);
    TRY(sample_take(input, is_training ? keys->separator : SEPARATOR_AUTO, &parser->sample));
    Heading heading;
    int64_t first_line;
    TRY(layout_find(&parser->sample, table, &heading, &first_line));
    heading.label = heading.label ? heading.label : table->heading.label;
    TRY(raw_table_begin(table, heading));
    TRY(plan_columns(parser));

    parser->splitter = (Splitter){.input = input, .separator = parser->sample.separator};
    parser->marks = marks_begin(table, &parser->sample, first_line);
    TRY(read_rows(parser, input, first_line));
    return marks_finish(&parser->marks, table);
}

static Status read_delimited(Input *input, RawTable *table) {
    Parser parser = {.table = table};
    const Status status = parse(&parser, input);
    arena_free(&parser.splitter.arena);
    arena_free(&parser.sample.arena);
    return status;
}

static Status recognise(Input *input, const Request *request, bool *recognised) {
    (void)input, (void)request;
    *recognised = true;
    return PNSIM_OK;
}

const Reader delimited_reader = {recognise, read_delimited};
