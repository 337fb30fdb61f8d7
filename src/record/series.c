#include "record/series.h"

#include <stdio.h>

#include "record/table.h"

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

static Status fill_last_row(Frame *frame, const char *prefix, const Summary *group) {
    const int64_t row = frame->rows - 1;
    for (const Summary *figure = group->first; figure; figure = figure->next) {
        char name[MESSAGE_BYTES];
        snprintf(name, sizeof name, "%s%s%s", prefix, figure->name,
                 figure->kind == SUMMARY_GROUP ? "/" : "");
        if (figure->kind == SUMMARY_GROUP)
            TRY(fill_last_row(frame, name, figure));
        else if (figure->kind == SUMMARY_COUNT)
            TRY(frame_put(frame, name, figure->kind, row, (Cell){.count = figure->count}));
        else if (figure->kind == SUMMARY_REAL)
            TRY(frame_put(frame, name, figure->kind, row, (Cell){.real = figure->real}));
    }
    return PNSIM_OK;
}

Status series_add(Series *series, const Summary *row) {
    Frame *frame = &series->frame;
    frame->arena = &series->arena;
    TRY(frame_add_row(frame));
    TRY(fill_last_row(frame, "", row));
    /* A new gap is in this row, or in all the earlier rows of a new column. */
    for (Column *column = frame->first; column; column = column->next)
        if (column->kind == SUMMARY_COUNT &&
            (column->cells[0].count < 0 || column->cells[frame->rows - 1].count < 0))
            column_make_real(column, frame->rows);
    return PNSIM_OK;
}

double series_last(const Series *series, const char *name) {
    const Frame *frame = &series->frame;
    return frame->rows > 0 ? column_number(frame_find(frame, name), frame->rows - 1) : NAN;
}

void series_write(const Series *series, File *file) {
    for (const Column *column = series->frame.first; column; column = column->next)
        column_save(file, series->path, column, series->frame.rows, unit_of(column->name));
}

Status series_read(Series *series, File *file) {
    if (!file_has(file, series->path))
        return file->status;
    char path[MESSAGE_BYTES];
    snprintf(path, sizeof path, "%s/presentations", series->path);
    const Table table = table_open(file, path, &(Tensor){.element = ELEMENT_DOUBLE});
    series->frame = (Frame){.rows = table.rows, .arena = &series->arena};
    table_close(&table);
    frame_load(file, series->path, "", &series->frame);
    return file->status;
}
