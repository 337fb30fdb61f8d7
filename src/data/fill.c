#include "data/fill.h"

#include <string.h>

#include "data/roles.h"
#include "data/text_column.h"
#include "transport/cancel.h"

enum { SLAB_VALUES = 4096 };

static Status prepare_slabs(RawTable *table) {
    const int64_t width = table->stored_width = raw_table_width(table);
    table->slab_rows = divide_up(SLAB_VALUES, max64(width, 1));
    TRY(ARENA_NEW(&table->arena, table->stage, table->slab_rows * width));
    TRY(ARENA_NEW(&table->arena, table->statistics, width));
    for (int64_t i = 0; i < width; i++)
        table->statistics[i] = (Statistics){.least = INFINITY, .most = -INFINITY};
    return PNSIM_OK;
}

Status raw_table_begin(RawTable *table, Heading heading) {
    table->heading = heading;
    if (heading.count > COLUMNS_MOST)
        return INVALID("%s: has more than %d columns, which is the limit", table->request.name,
                       COLUMNS_MOST);
    TRY(roles_assign(table));
    return prepare_slabs(table);
}

/* Arrays double whenever their length reaches a power of two. */
#define MAKE_ROOM(table, array, length) \
    ((length) & ((length)-1) ? PNSIM_OK \
                             : ARENA_RESIZE(&(table)->arena, array, max64(2 * (length), 1)))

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

static Status store_stage(RawTable *table) {
    const int64_t width = raw_table_width(table), count = table->staged.count * width;
    TRY(cancel_check());
    for (int64_t row = 0; row < table->staged.count; row++)
        observe(table->statistics, table->stage + row * width, width);
    Slab slab = {.rows = table->staged.count, .type = cells_narrowest(table->stage, count)};
    slab.cells = arena_alloc(&table->arena, count, (size_t)slab.type.bytes);
    TRY(arena_status(&table->arena));
    cells_narrow(slab.type, table->stage, count, slab.cells);
    TRY(MAKE_ROOM(table, table->slabs, table->slab_count));
    table->slabs[table->slab_count++] = slab;
    table->staged.count = 0;
    return PNSIM_OK;
}

/* Copies the inputs and targets, and returns the first column whose value is missing. */
static int64_t stage_row(RawTable *table, const double *values) {
    const int64_t width = raw_table_width(table), *columns = table->columns;
    double *row = table->stage + table->staged.count * width;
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

static Span stored_label(const RawTable *table, int64_t row) {
    const int32_t label = table->labels ? table->labels[row] : NO_LABEL;
    return span_of(label == NO_LABEL ? "" : table->classes.texts.items[label]);
}

static Span label_of(const RawTable *table, const double *values, Span text, char *digits) {
    const RawTable *file = table->request.labels;
    return file ? stored_label(file, table->rows + table->dropped_count)
                : cell_word(table, values[table->label_column], text, digits);
}

static Status keep_label(RawTable *table, Span label, int64_t line) {
    TRY(MAKE_ROOM(table, table->labels, table->rows));
    int32_t *number = &table->labels[table->rows];
    *number = dictionary_find(&table->classes, label);
    if (*number != NO_LABEL || label.length == 0)
        return PNSIM_OK;
    if (!span_is_utf8(label))
        return TABLE_INVALID(table, line, table->label_column,
                             "the label is not UTF-8 text; save the file as \"CSV UTF-8\"");
    return dictionary_add(&table->classes, label, &table->arena, number);
}

static Status drop_row(RawTable *table) {
    TRY(MAKE_ROOM(table, table->dropped, table->dropped_count));
    table->dropped[table->dropped_count] = table->rows + table->dropped_count;
    table->dropped_count++;
    return PNSIM_OK;
}

static Status check_label_count(const RawTable *table) {
    const RawTable *file = table->request.labels;
    const int64_t rows = table->rows + table->dropped_count;
    if (!file || file->rows == rows)
        return PNSIM_OK;
    return INVALID("%s: has %ld labels, but %s has %ld rows%s", file->request.name, file->rows,
                   table->request.name, rows,
                   file->rows == rows + 1 && !file->heading.binary ? "; put # before a header"
                                                                   : "");
}

static Status keep_staged_row(RawTable *table, int64_t line) {
    TRY(MAKE_ROOM(table, table->lines, table->rows));
    table->lines[table->rows++] = line;
    return ++table->staged.count == table->slab_rows ? store_stage(table) : PNSIM_OK;
}

static Status add_row(RawTable *table, const double *values, Span label, int64_t line) {
    const Request *request = &table->request;
    const int64_t seen = table->rows + table->dropped_count;
    if (seen == ROWS_MOST)
        return INVALID("%s: has more than %d rows, which is the limit", request->name, ROWS_MOST);
    if (request->labels && seen >= request->labels->rows) {
        table->dropped_count++; /* only counted, for check_label_count */
        return PNSIM_OK;
    }

    char digits[REAL_TEXT_BYTES];
    const bool labelled = (request->labels || table->label_column != NO_COLUMN) && !table->targets;
    if (labelled)
        label = label_of(table, values, label, digits);
    const bool lacks_label = labelled && label.length == 0 &&
                             (request->want == WANT_LABELS || request->want == WANT_TARGETS);
    const int64_t missing = stage_row(table, values);
    if ((lacks_label || missing != NO_COLUMN) && request->keys->missing == MISSING_DROP)
        return drop_row(table);
    if (lacks_label)
        return TABLE_INVALID(table, line, table->label_column,
                             "the label is missing; data.missing: drop leaves such rows out");
    if (missing != NO_COLUMN && request->keys->missing == MISSING_REFUSE)
        return TABLE_INVALID(table, line, missing,
                             "the value is missing or not finite; for rows of data, set "
                             "data.missing to drop or mean");

    if (labelled)
        TRY(keep_label(table, label, line));
    return keep_staged_row(table, line);
}

Status raw_table_add(RawTable *table, const double *values, Span label, int64_t line) {
    if (table->text_columns)
        TRY(text_columns_number(table, &values, line));
    return add_row(table, values, label, line);
}

/* Adds the rows anew, now that it is known which empty cells of text are missing values. */
static Status add_again(RawTable *table) {
    RawTable before = *table;
    table->rows = table->slab_count = table->dropped_count = 0;
    table->slabs = NULL;
    table->labels = NULL;
    table->lines = table->dropped = NULL;
    table->classes = (Dictionary){0};
    TRY(prepare_slabs(table));
    for (int64_t row = 0, dropped = 0; row < before.rows || dropped < before.dropped_count;) {
        if (dropped < before.dropped_count && before.dropped[dropped] == row + dropped) {
            TRY(drop_row(table));
            dropped++;
            continue;
        }
        double *cells = raw_table_row(&before, row);
        text_columns_mark_gaps(table, cells);
        for (int64_t i = 0; i < table->stored_width; i++)
            table->numbered[table->columns[i]] = cells[i];
        TRY(add_row(table, table->numbered, stored_label(&before, row), before.lines[row]));
        row++;
    }
    return PNSIM_OK;
}

/* A spreadsheet's last row often sums the others, and would be learned as a class of its own. */
static Status check_totals(RawTable *table) {
    const int64_t last = table->rows - 1;
    if (!table->labels || table->labels[last] == NO_LABEL || table->heading.binary || last < 2)
        return PNSIM_OK;
    const Span label = span_of(table->classes.texts.items[table->labels[last]]);
    if (!span_is(label, "total") && !span_is(label, "totals") && !span_is(label, "grand total") &&
        !span_is(label, "sum"))
        return PNSIM_OK;
    for (int64_t i = 0; i < table->inputs; i++) {
        if (raw_table_takes_text(table, table->columns[i]))
            continue;
        const double total = raw_table_row(table, last)[i],
                     above = table->statistics[i].sum - total;
        if (fabs(above - total) < fabs(total) / 100) /* the cells may be rounded */
            return TABLE_INVALID(
                table, table->lines[last], NO_COLUMN,
                "holds the totals of the rows above it; put # and a space before it to skip it");
    }
    return PNSIM_OK;
}

/* Rows for a trained network take its means, and need none of their own. */
static Status check_means(const RawTable *table) {
    for (int64_t i = 0; !table->request.trained && i < raw_table_width(table); i++)
        if (table->statistics[i].missing == table->rows)
            return TABLE_INVALID(table, 0, table->columns[i],
                                 "has no values to take a mean of; name it in data.ignore");
    return PNSIM_OK;
}

static Status end_rows(RawTable *table) {
    if (table->rows == 0)
        return INVALID("%s: has no %srows of data", table->request.name,
                       table->dropped_count ? "complete " : "");
    TRY(check_label_count(table));
    return table->staged.count > 0 ? store_stage(table) : PNSIM_OK;
}

Status raw_table_finish(RawTable *table) {
    const Request *request = &table->request;
    bool has_gaps;
    TRY(end_rows(table));
    TRY(text_columns_settle(table, &has_gaps));
    if (has_gaps) {
        TRY(add_again(table));
        TRY(end_rows(table));
    }
    TRY(check_totals(table));
    TRY(check_means(table));

    int64_t filled = 0;
    for (int64_t i = 0; i < raw_table_width(table); i++)
        filled += table->statistics[i].missing;
    if (filled > 0)
        notice("%s: filled %ld missing value%s with the training mean of the column", request->name,
               filled, filled == 1 ? "" : "s");
    if (table->dropped_count > 0)
        notice("%s: dropped %ld row%s with missing values", request->name, table->dropped_count,
               table->dropped_count == 1 ? "" : "s");
    return PNSIM_OK;
}

static Status copy_row(RawTable *whole, int64_t row, RawTable *part) {
    const int64_t width = raw_table_width(whole);
    memcpy(part->stage + part->staged.count * width, raw_table_row(whole, row),
           (size_t)width * sizeof *part->stage);
    if (whole->labels) {
        TRY(MAKE_ROOM(part, part->labels, part->rows));
        part->labels[part->rows] = whole->labels[row];
    }
    return keep_staged_row(part, whole->lines[row]);
}

Status raw_table_select(RawTable *whole, const bool *flags, bool wanted, RawTable *part) {
    *part = (RawTable){.request = part->request,
                       .heading = whole->heading,
                       .inputs = whole->inputs,
                       .targets = whole->targets,
                       .columns = whole->columns,
                       .label_column = whole->label_column,
                       .text_columns = whole->text_columns,
                       .classes = whole->classes};
    TRY(prepare_slabs(part));
    for (int64_t row = 0; row < whole->rows; row++)
        if (flags[row] == wanted)
            TRY(copy_row(whole, row, part));
    if (part->staged.count > 0)
        TRY(store_stage(part));
    for (int64_t i = 0; whole->has_known_range && i < raw_table_width(whole); i++) {
        part->statistics[i].least = whole->statistics[i].least;
        part->statistics[i].most = whole->statistics[i].most;
    }
    return check_means(part);
}
