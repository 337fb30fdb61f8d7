#include "data/readers/named_rows.h"

#include <math.h>
#include <stdarg.h>

#include "data/number.h"
#include "data/readers/marks.h"
#include "data/readers/reader.h"

/* ---- The header ---- */

/* The first column of that name from `first` on, or NO_COLUMN. */
static int64_t column_named(const Record *record, const char *name, int64_t first) {
    for (int64_t column = first; column < record->used; column++)
        if (span_is(record->cells[column], name))
            return column;
    return NO_COLUMN;
}

/* The row with the most of the names, or else the first of several words; or NULL. */
static const Record *find_header(const Sample *sample, TextList names) {
    const Record *best = NULL;
    int64_t most = 0;
    for (const Sampled *row = sample->rows; row < sample->rows + sample->count; row++) {
        int64_t found = 0;
        for (int64_t name = 0; name < names.count; name++)
            found += column_named(&row->record, names.items[name], 0) != NO_COLUMN;
        const bool is_words = row->record.used > 1 && row->numbers == 0;
        if (found > most || (!best && is_words)) {
            best = &row->record;
            most = found;
        }
    }
    return best;
}

static const char *usual_header(NamedRows *rows) {
    const char *text = rows->names.items[0];
    for (int64_t name = 1; text && name < rows->names.count; name++)
        text = arena_format(&rows->input.arena, "%s,%s", text, rows->names.items[name]);
    return text ? text : "";
}

static Status place_columns(NamedRows *rows, const Record *header) {
    const char *path = rows->input.name, *missing = "";
    TRY(ARENA_NEW(&rows->input.arena, rows->columns, rows->names.count));
    for (int64_t index = 0; index < rows->names.count; index++) {
        const char *name = rows->names.items[index];
        const int64_t column = rows->columns[index] = column_named(header, name, 0);
        if (column == NO_COLUMN)
            missing =
                arena_format(&rows->input.arena, "%s%s'%s'", missing, *missing ? " or " : "", name);
        else if (column_named(header, name, column + 1) != NO_COLUMN)
            return INVALID("%s, line %ld: has two columns named '%s'", path, header->line, name);
        TRY(arena_status(&rows->input.arena));
    }
    if (*missing)
        return INVALID("%s, line %ld: has no column %s; the header must name %s", path,
                       header->line, missing, usual_header(rows));
    rows->width = header->count;
    return PNSIM_OK;
}

static Status read_header(NamedRows *rows, Sample *sample) {
    Input *input = &rows->input;
    TRY(foreign_reader.recognise(input, NULL, &(bool){false}));
    TRY(sample_take(input, SEPARATOR_AUTO, sample));
    const Record *header = find_header(sample, rows->names);
    if (!header)
        return INVALID("%s: has no header; begin it with the line %s", input->name,
                       usual_header(rows));
    TRY(place_columns(rows, header));
    if (header != &sample->rows[0].record)
        notice("%s: the table starts on line %ld; the text above it is left out", input->name,
               header->line);
    rows->splitter = (Splitter){.input = input, .separator = sample->separator};
    input_release(input);
    TRY(ARENA_NEW(&input->arena, rows->above.items, header->line));
    for (Span line; input->line < header->last_line;) {
        TRY(input_any_line(input, &line));
        if (input->line < header->line)
            rows->above.items[rows->above.count++] =
                arena_format(&input->arena, "%.*s", (int)line.length, line.text);
    }
    return arena_status(&input->arena);
}

Status named_rows_open(const char *path, TextList names, NamedRows *rows) {
    *rows = (NamedRows){.names = names};
    TRY(input_open(path, &rows->input));
    Sample sample = {0};
    const Status status = read_header(rows, &sample);
    arena_free(&sample.arena);
    return status;
}

void named_rows_close(NamedRows *rows) {
    arena_free(&rows->splitter.arena);
    input_close(&rows->input);
}

/* ---- Rows ---- */

/* Where the first column is not one of ours, #12 may be its cell, and skipping would lose a row. */
static Status check_comment(const NamedRows *rows, Span line) {
    int64_t cells = 1;
    for (int64_t at = 0; at < line.length; at++)
        cells += line.text[at] == rows->splitter.separator;
    bool may_be_row = cells >= rows->width && line.text[0] == '#' && !is_blank(line.text[1]);
    for (int64_t name = 0; name < rows->names.count; name++)
        may_be_row &= rows->columns[name] > 0;
    return may_be_row ? INVALID("%s, line %ld: could be a comment or a row; put a space after "
                                "the #, or the cell in quotes",
                                rows->input.name, rows->input.line)
                      : PNSIM_OK;
}

static Status check_width(const NamedRows *rows) {
    const Record *record = &rows->splitter.record;
    bool fits = record->used <= rows->width;
    for (int64_t name = 0; name < rows->names.count; name++)
        fits &= rows->columns[name] < record->count;
    return fits ? PNSIM_OK
                : INVALID("%s, line %ld: has %ld cell%s, but the table has %ld columns",
                          rows->input.name, record->line, record->count,
                          record->count == 1 ? "" : "s", rows->width);
}

Status named_rows_next(NamedRows *rows, bool *has_row) {
    for (;;) {
        Span line;
        TRY(input_any_line(&rows->input, &line));
        *has_row = line.text != NULL;
        if (!*has_row)
            return PNSIM_OK;
        if (!line_has_content(line)) {
            TRY(check_comment(rows, line));
            continue;
        }
        TRY(splitter_split(&rows->splitter, line));
        if (rows->splitter.record.used > 0)
            return check_width(rows);
    }
}

Status named_rows_count(const NamedRows *rows, int name, int64_t *count) {
    static const double most_exact = 0x1p53;
    const Span cell = named_rows_cell(rows, name);
    if ((*count = span_to_count(cell)) >= 0)
        return PNSIM_OK;
    if (marks_may_group(cell, ',') ||
        (rows->splitter.separator != ',' && marks_may_group(cell, '.')))
        return ROW_INVALID(rows, name,
                           "\"%.*s\" could have a decimal mark or a thousands separator; write "
                           "its digits alone",
                           SPAN_SHOWN(cell));
    double value;
    if ((span_to_number(cell, '.', &value) || span_to_number(cell, ',', &value)) && value >= 0 &&
        value <= most_exact && value == floor(value))
        *count = (int64_t)value;
    return PNSIM_OK;
}

void named_rows_blame(const NamedRows *rows, int name, const char *format, ...) {
    char cause[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    error_set("%s, line %ld, column %ld (%s): %s", rows->input.name, rows->splitter.record.line,
              rows->columns[name] + 1, rows->names.items[name], cause);
}
