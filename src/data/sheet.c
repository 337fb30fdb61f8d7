#include "data/sheet.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "data/number.h"
#include "data/roles.h"

enum { SLAB_VALUES = 4096 };

void sheet_blame(const Sheet *sheet, int64_t line, int64_t column, const char *format, ...) {
    char cause[MESSAGE_BYTES], row[40] = "", cell[120] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const Heading *heading = &sheet->heading;
    if (line > 0)
        snprintf(row, sizeof row, ", %s %ld", heading->binary ? "row" : "line", line);
    if (column != NO_COLUMN && heading->names && column < heading->count)
        snprintf(cell, sizeof cell, ", column %ld (%.60s)", column + 1, heading->names[column]);
    else if (column != NO_COLUMN)
        snprintf(cell, sizeof cell, ", column %ld", column + 1);
    error_set("%s%s%s: %s", sheet->request.name, row, cell, cause);
}

Status sheet_begin(Sheet *sheet, Heading heading) {
    sheet->heading = heading;
    if (heading.count > COLUMNS_MOST)
        return INVALID("%s: has more than %d columns, which is the limit", sheet->request.name,
                       COLUMNS_MOST);
    TRY(roles_assign(sheet));
    const int64_t width = sheet_width(sheet);
    sheet->slab_rows = divide_up(SLAB_VALUES, max64(width, 1));
    TRY(ARENA_NEW(&sheet->arena, sheet->stage, sheet->slab_rows * width));
    TRY(ARENA_NEW(&sheet->arena, sheet->statistics, width));
    for (int64_t i = 0; i < width; i++)
        sheet->statistics[i] = (Statistics){.least = INFINITY, .most = -INFINITY};
    return PNSIM_OK;
}

/* Arrays double whenever their length reaches a power of two. */
#define MAKE_ROOM(sheet, array, length) \
    ((length) & ((length)-1) ? PNSIM_OK \
                             : ARENA_RESIZE(&(sheet)->arena, array, max64(2 * (length), 1)))

static void observe(Statistics *statistics, const double *row, int64_t width) {
    for (int64_t i = 0; i < width; i++) {
        Statistics *column = &statistics[i];
        if (isnan(row[i])) {
            column->missing++;
            continue;
        }
        column->least = column->least < row[i] ? column->least : row[i];
        column->most = column->most > row[i] ? column->most : row[i];
        column->sum += row[i];
    }
}

static Status store_stage(Sheet *sheet) {
    const int64_t width = sheet_width(sheet), count = sheet->staged.count * width;
    for (int64_t row = 0; row < sheet->staged.count; row++)
        observe(sheet->statistics, sheet->stage + row * width, width);
    Slab slab = {.rows = sheet->staged.count, .type = cells_narrowest(sheet->stage, count)};
    slab.cells = arena_alloc(&sheet->arena, count, (size_t)slab.type.bytes);
    TRY(arena_status(&sheet->arena));
    cells_narrow(slab.type, sheet->stage, count, slab.cells);
    TRY(MAKE_ROOM(sheet, sheet->slabs, sheet->slab_count));
    sheet->slabs[sheet->slab_count++] = slab;
    sheet->staged.count = 0;
    return PNSIM_OK;
}

/* Copies the inputs and targets, and returns the first column whose value is missing. */
static int64_t stage_row(Sheet *sheet, const double *values) {
    const int64_t width = sheet_width(sheet), *columns = sheet->columns;
    double *row = sheet->stage + sheet->staged.count * width;
    int64_t missing = NO_COLUMN;
    for (int64_t i = width - 1; i >= 0; i--) {
        row[i] = values[columns[i]];
        if (__builtin_expect(!isfinite(row[i]), false)) {
            row[i] = NAN;
            missing = columns[i];
        }
    }
    return missing;
}

/* A label file's entry, the cell's text, or its value; 3.0 and 3 are one class. Empty if absent. */
static Span label_of(const Sheet *sheet, const double *values, Span text, char *digits) {
    const Sheet *file = sheet->request.labels;
    if (file) {
        const int32_t label = file->labels[sheet->rows + sheet->dropped_count];
        return span_of(label == NO_LABEL ? "" : file->classes.texts.items[label]);
    }
    double value = values[sheet->label_column];
    if (text.text && (span_to_count(text) >= 0 || !span_to_number(text, '.', &value) ||
                      value != floor(value) || fabs(value) >= 1e15))
        return text.length == 1 && *text.text == '?' ? span_of("") : text;
    return span_of(isfinite(value) ? real_to_text(value + 0.0, digits) : "");
}

static Status keep_label(Sheet *sheet, Span label, int64_t line) {
    TRY(MAKE_ROOM(sheet, sheet->labels, sheet->rows));
    int32_t *number = &sheet->labels[sheet->rows];
    *number = dictionary_find(&sheet->classes, label);
    if (*number != NO_LABEL || label.length == 0)
        return PNSIM_OK;
    if (!span_is_utf8(label))
        return SHEET_INVALID(sheet, line, sheet->label_column,
                             "the label is not UTF-8 text; save the file as \"CSV UTF-8\"");
    return dictionary_add(&sheet->classes, label, &sheet->arena, number);
}

static Status drop_row(Sheet *sheet) {
    TRY(MAKE_ROOM(sheet, sheet->dropped, sheet->dropped_count));
    sheet->dropped[sheet->dropped_count] = sheet->rows + sheet->dropped_count;
    sheet->dropped_count++;
    return PNSIM_OK;
}

static Status check_label_count(const Sheet *sheet) {
    const Sheet *file = sheet->request.labels;
    const int64_t rows = sheet->rows + sheet->dropped_count;
    if (!file || file->rows == rows)
        return PNSIM_OK;
    return INVALID("%s: has %ld labels, but %s has %ld rows%s", file->request.name, file->rows,
                   sheet->request.name, rows,
                   file->rows == rows + 1 && !file->heading.binary ? "; put # before a header"
                                                                   : "");
}

Status sheet_add(Sheet *sheet, const double *values, Span label, int64_t line) {
    const Request *request = &sheet->request;
    const int64_t seen = sheet->rows + sheet->dropped_count;
    if (seen == ROWS_MOST)
        return INVALID("%s: has more than %d rows, which is the limit", request->name, ROWS_MOST);
    if (request->labels && seen >= request->labels->rows) {
        sheet->dropped_count++; /* only counted, for check_label_count */
        return PNSIM_OK;
    }

    char digits[REAL_TEXT_BYTES];
    const bool labelled = (request->labels || sheet->label_column != NO_COLUMN) && !sheet->targets;
    if (labelled)
        label = label_of(sheet, values, label, digits);
    const bool lacks_label = labelled && label.length == 0 &&
                             (request->want == WANT_LABELS || request->want == WANT_TARGETS);
    const int64_t missing = stage_row(sheet, values);
    if ((lacks_label || missing != NO_COLUMN) && request->keys->missing == MISSING_DROP)
        return drop_row(sheet);
    if (lacks_label)
        return SHEET_INVALID(sheet, line, sheet->label_column,
                             "the label is missing; data.missing: drop leaves such rows out");
    if (missing != NO_COLUMN && request->keys->missing == MISSING_REFUSE)
        return SHEET_INVALID(sheet, line, missing,
                             "the value is missing or not finite; for rows of data, set "
                             "data.missing to drop or mean");

    if (labelled)
        TRY(keep_label(sheet, label, line));
    TRY(MAKE_ROOM(sheet, sheet->lines, sheet->rows));
    sheet->lines[sheet->rows++] = line;
    return ++sheet->staged.count == sheet->slab_rows ? store_stage(sheet) : PNSIM_OK;
}

/* A spreadsheet's last row often sums the others, and would be learned as a class of its own. */
static Status check_totals(Sheet *sheet) {
    const int64_t last = sheet->rows - 1;
    if (!sheet->labels || sheet->labels[last] == NO_LABEL || sheet->heading.binary || last < 2)
        return PNSIM_OK;
    const Span label = span_of(sheet->classes.texts.items[sheet->labels[last]]);
    if (!span_is(label, "total") && !span_is(label, "totals") && !span_is(label, "grand total") &&
        !span_is(label, "sum"))
        return PNSIM_OK;
    for (int64_t i = 0; i < sheet->inputs; i++) {
        const double total = sheet_row(sheet, last)[i], above = sheet->statistics[i].sum - total;
        if (fabs(above - total) < fabs(total) / 100) /* the cells may be rounded */
            return SHEET_INVALID(
                sheet, sheet->lines[last], NO_COLUMN,
                "holds the totals of the rows above it; put # and a space before it");
    }
    return PNSIM_OK;
}

Status sheet_finish(Sheet *sheet) {
    const Request *request = &sheet->request;
    if (sheet->rows == 0)
        return INVALID("%s: has no %srows of data", request->name,
                       sheet->dropped_count ? "complete " : "");
    TRY(check_label_count(sheet));
    if (sheet->staged.count > 0)
        TRY(store_stage(sheet));
    TRY(check_totals(sheet));

    int64_t filled = 0;
    for (int64_t i = 0; i < sheet_width(sheet); i++) {
        filled += sheet->statistics[i].missing;
        if (sheet->statistics[i].missing == sheet->rows && !request->trained)
            return SHEET_INVALID(sheet, 0, sheet->columns[i],
                                 "has no values to take a mean of; name it in data.ignore");
    }
    if (filled > 0)
        notice("%s: filled %ld missing value%s with the training mean of the column", request->name,
               filled, filled == 1 ? "" : "s");
    if (sheet->dropped_count > 0)
        notice("%s: dropped %ld row%s with missing values", request->name, sheet->dropped_count,
               sheet->dropped_count == 1 ? "" : "s");
    return PNSIM_OK;
}

double *sheet_row(Sheet *sheet, int64_t row) {
    const int64_t width = sheet_width(sheet);
    if (row < sheet->staged.first || row >= range_end(sheet->staged)) {
        const Slab *slab = &sheet->slabs[row / sheet->slab_rows];
        sheet->staged = (Range){row - row % sheet->slab_rows, slab->rows};
        cells_widen(slab->type, slab->cells, slab->rows * width, sheet->stage);
    }
    return sheet->stage + (row - sheet->staged.first) * width;
}
