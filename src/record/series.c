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

Status series_add(Series *series, const Summary *row) {
    Frame *frame = &series->frame;
    TRY(frame_add_row(frame));
    TRY(frame_put_summary(frame, frame->rows - 1, row));
    /* A new gap is in this row, or in all the earlier rows of a new column. */
    for (int64_t i = 0; i < frame->count; i++) {
        const Cell *cells = frame->columns[i]->cells;
        if (cells[0].kind == CELL_EMPTY || cells[frame->rows - 1].kind == CELL_EMPTY)
            frame->columns[i]->kind = SUMMARY_REAL;
    }
    return PNSIM_OK;
}

double series_last(const Series *series, const char *name) {
    const Frame *frame = &series->frame;
    return frame->rows > 0 ? column_number(frame_find(frame, name), frame->rows - 1) : NAN;
}

void series_write(const Series *series, File *file) {
    char path[MESSAGE_BYTES];
    for (int64_t i = 0; i < series->frame.count; i++) {
        const Column *column = series->frame.columns[i];
        column_save(file, column_dataset(column, series->path, path), column, series->frame.rows,
                    unit_of(column->path));
    }
}

Status series_read(Series *series, File *file) {
    if (!file_has(file, series->path))
        return file->status;
    char path[MESSAGE_BYTES];
    snprintf(path, sizeof path, "%s/presentations", series->path);
    const Table table = table_open(file, path, &(Tensor){.element = ELEMENT_DOUBLE});
    arena_free(&series->frame.arena);
    series->frame = (Frame){.rows = table.rows};
    table_close(&table);
    frame_load(file, series->path, "", &series->frame);
    return file->status;
}
