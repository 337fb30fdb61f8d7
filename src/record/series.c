#include "record/series.h"

#include <stdio.h>
#include <string.h>

#include "record/table.h"

typedef union {
    int64_t count;
    double real;
} Cell;

static const char *unit_of(const char *path) {
    static const char *const units[][2] = {
        {"presentations", "presentations"},
        {"messages", "messages"},
        {"bits", "bits"},
        {"cycles", "cycles"},
        {"joules", "joules"},
        {"seconds", "seconds"},
        {"quantization_error", "data units"},
        {"radius", "grid steps"},
    };
    for (int i = 0; i < COUNT_OF(units); i++)
        if (text_ends_with(path, units[i][0]))
            return units[i][1];
    return "1";
}

static void make_real(Tensor *column, int64_t rows) {
    Cell *cells = column->memory;
    for (int64_t row = 0; column->element == ELEMENT_INT64 && row < rows; row++)
        cells[row].real = (double)cells[row].count;
    column->element = ELEMENT_DOUBLE;
}

/* A column's `rows` are those that have been filled. */
static void pad(Tensor *column, int64_t rows) {
    if (column->rows < rows)
        make_real(column, column->rows);
    for (; column->rows < rows; column->rows++)
        ((Cell *)column->memory)[column->rows].real = NAN;
}

static Status add_column(Series *series, const char *path, Element element, Tensor **column) {
    series->columns.arena = &series->arena;
    tensor_add(&series->columns,
               (Tensor){.path = arena_format(&series->arena, "%s", path),
                        .unit = unit_of(path),
                        .element = element,
                        .memory = arena_alloc(&series->arena, series->capacity, sizeof(Cell))});
    TRY(arena_status(&series->arena));
    *column = series->columns.last;
    return PNSIM_OK;
}

static Status fill_row(Series *series, const char *path, const Summary *group) {
    for (const Summary *figure = group->first; figure; figure = figure->next) {
        char below[MESSAGE_BYTES];
        snprintf(below, sizeof below, "%s/%s", path, figure->name);
        if (figure->kind == SUMMARY_GROUP)
            TRY(fill_row(series, below, figure));
        if (figure->kind != SUMMARY_COUNT && figure->kind != SUMMARY_REAL)
            continue;
        Tensor *column = tensor_find(&series->columns, below);
        if (!column)
            TRY(add_column(series, below,
                           figure->kind == SUMMARY_COUNT ? ELEMENT_INT64 : ELEMENT_DOUBLE,
                           &column));
        pad(column, series->rows);
        if (figure->kind == SUMMARY_REAL)
            make_real(column, column->rows);
        ((Cell *)column->memory)[series->rows] = column->element == ELEMENT_INT64
                                                     ? (Cell){.count = figure->count}
                                                     : (Cell){.real = summary_number(figure)};
        column->rows = series->rows + 1;
    }
    return PNSIM_OK;
}

static Status grow(Series *series) {
    const int64_t capacity = 2 * series->capacity + 128;
    for (Tensor *column = series->columns.first; column; column = column->next)
        TRY(arena_resize(&series->arena, &column->memory, capacity, sizeof(Cell)));
    series->capacity = capacity;
    return PNSIM_OK;
}

Status series_add(Series *series, const Summary *row) {
    if (series->rows == series->capacity)
        TRY(grow(series));
    TRY(fill_row(series, series->path, row));
    series->rows++;
    for (Tensor *column = series->columns.first; column; column = column->next)
        pad(column, series->rows);
    return PNSIM_OK;
}

void series_write(const Series *series, File *file) {
    for (const Tensor *column = series->columns.first; column; column = column->next)
        table_save(file, column);
}

static Status read_column(Series *series, File *file, const char *path, hid_t dataset) {
    const hid_t type = H5Dget_type(dataset);
    const Element element = H5Tget_class(type) == H5T_INTEGER ? ELEMENT_INT64 : ELEMENT_DOUBLE;
    file_release(file, type);
    Table table = table_open(file, path, &(Tensor){.element = element});
    if (!series->columns.first)
        series->rows = series->capacity = table.rows;
    file_check(file, table.rows == series->rows && table.columns == 0 ? 0 : -1, path);
    Tensor *column = NULL;
    Status status = add_column(series, path, element, &column);
    if (status == PNSIM_OK) {
        column->rows = series->rows;
        status = table_read(&table, (Range){0, series->rows}, column->memory);
    }
    table_close(&table);
    return status;
}

static Status read_group(Series *series, File *file, const char *path) {
    const hid_t group = file_group(file, path);
    int64_t count;
    const char **names = file_members(file, group, &count);
    file_release(file, group);
    Status status = file->status;
    for (int64_t i = 0; i < count && status == PNSIM_OK; i++) {
        char below[MESSAGE_BYTES];
        const bool fits = snprintf(below, sizeof below, "%s/%s", path, names[i]) < MESSAGE_BYTES;
        const hid_t member = fits ? H5Oopen(file->id, below, H5P_DEFAULT) : H5I_INVALID_HID;
        if (file_check(file, member, below) < 0)
            return file->status;
        status = H5Iget_type(member) == H5I_GROUP ? read_group(series, file, below)
                                                  : read_column(series, file, below, member);
        file_release(file, member);
    }
    return status;
}

Status series_read(Series *series, File *file) {
    return file_has(file, series->path) ? read_group(series, file, series->path) : file->status;
}
