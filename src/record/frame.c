#include "record/frame.h"

#include <string.h>

#include "record/table.h"

_Static_assert(sizeof(Cell) == sizeof(char *), "a column of cells serves as a list of texts");

static Cell absent(SummaryKind kind) {
    return kind == SUMMARY_COUNT  ? (Cell){.count = -1}
           : kind == SUMMARY_REAL ? (Cell){.real = NAN}
                                  : (Cell){.text = ""};
}

Column *frame_find(const Frame *frame, const char *name) {
    Column *column = frame->first;
    while (column && strcmp(column->name, name) != 0)
        column = column->next;
    return column;
}

static Status append(Frame *frame, const char *name, SummaryKind kind, Cell *cells,
                     Column **column) {
    Column **link = &frame->first;
    while (*link)
        link = &(*link)->next;
    name = arena_format(frame->arena, "%s", name);
    TRY(arena_status(frame->arena));
    TRY(ARENA_NEW(frame->arena, *column, 1));
    **column = (Column){.name = name, .kind = kind, .cells = cells};
    *link = *column;
    return PNSIM_OK;
}

Status frame_column(Frame *frame, const char *name, SummaryKind kind, Column **column) {
    *column = frame_find(frame, name);
    if (*column)
        return (*column)->kind == kind ? PNSIM_OK
                                       : INVALID("the column %s has the wrong type", name);
    Cell *cells;
    TRY(ARENA_NEW(frame->arena, cells, max64(frame->rows, frame->capacity)));
    for (int64_t row = 0; row < frame->rows; row++)
        cells[row] = absent(kind);
    return append(frame, name, kind, cells, column);
}

Status frame_put(Frame *frame, const char *name, SummaryKind kind, int64_t row, Cell cell) {
    Column *column = frame_find(frame, name);
    if (column && column->kind == SUMMARY_COUNT && kind == SUMMARY_REAL) {
        column_make_real(column, frame->rows);
    } else if (column && column->kind == SUMMARY_REAL && kind == SUMMARY_COUNT) {
        cell.real = cell.count < 0 ? NAN : (double)cell.count;
    } else if (!column || column->kind != kind) {
        TRY(frame_column(frame, name, kind, &column));
    }
    TRY(arena_status(frame->arena)); /* a text may be missing for lack of memory */
    column->cells[row] = cell;
    return PNSIM_OK;
}

Status frame_add_row(Frame *frame) {
    if (frame->rows >= frame->capacity) {
        const int64_t capacity = 2 * frame->rows + 128;
        for (Column *column = frame->first; column; column = column->next)
            TRY(ARENA_RESIZE(frame->arena, column->cells, capacity));
        frame->capacity = capacity;
    }
    for (Column *column = frame->first; column; column = column->next)
        column->cells[frame->rows] = absent(column->kind);
    frame->rows++;
    return PNSIM_OK;
}

void column_make_real(Column *column, int64_t rows) {
    for (int64_t row = 0; row < rows; row++)
        column->cells[row].real = column_number(column, row);
    column->kind = SUMMARY_REAL;
}

Summary column_figure(const Column *column, int64_t row) {
    const Cell cell = column->cells[row];
    return (Summary){.name = column->name,
                     .kind = column->kind,
                     .count = column->kind == SUMMARY_COUNT ? cell.count : 0,
                     .real = column_number(column, row),
                     .text = column->kind == SUMMARY_TEXT ? cell.text : NULL};
}

double column_number(const Column *column, int64_t row) {
    if (column && column->kind == SUMMARY_COUNT && column->cells[row].count >= 0)
        return (double)column->cells[row].count;
    return column && column->kind == SUMMARY_REAL ? column->cells[row].real : NAN;
}

void column_save(File *file, const char *group, const Column *column, int64_t rows,
                 const char *unit) {
    char path[MESSAGE_BYTES];
    snprintf(path, sizeof path, "%s/%s", group, column->name);
    if (column->kind == SUMMARY_TEXT)
        table_save_texts(file, path, (TextList){&column->cells->text, rows});
    else
        table_save(file, &(Tensor){.path = path,
                                   .unit = unit,
                                   .element = column->kind == SUMMARY_COUNT ? ELEMENT_INT64
                                                                            : ELEMENT_DOUBLE,
                                   .rows = rows,
                                   .memory = column->cells});
}

static void load_column(File *file, const char *path, const char *name, H5T_class_t class,
                        Frame *frame) {
    const SummaryKind kind = class == H5T_STRING    ? SUMMARY_TEXT
                             : class == H5T_INTEGER ? SUMMARY_COUNT
                                                    : SUMMARY_REAL;
    Tensor values = {.path = path,
                     .element = kind == SUMMARY_COUNT ? ELEMENT_INT64 : ELEMENT_DOUBLE};
    if (kind == SUMMARY_TEXT) {
        TextList texts;
        table_load_texts(file, path, frame->arena, &texts);
        values = (Tensor){.rows = texts.count, .memory = texts.items};
    } else {
        table_load(file, frame->arena, &values);
    }
    file_check(file, values.rows == frame->rows && values.columns == 0 ? 0 : -1, path);
    Column *column;
    if (file->status == PNSIM_OK)
        file->status = append(frame, name, kind, values.memory, &column);
}

void frame_load(File *file, const char *group, const char *prefix, Frame *frame) {
    const hid_t id = file_group(file, group);
    const TextList members = file_members(file, id, &file->arena);
    for (int64_t i = 0; i < members.count && file_is_ready(file); i++) {
        char path[MESSAGE_BYTES], name[MESSAGE_BYTES];
        const int length = snprintf(path, sizeof path, "%s/%s", group, members.items[i]);
        /* The limit also ends the walk of a file whose links form a loop. */
        const hid_t member = file_check(
            file, length < MESSAGE_BYTES ? H5Oopen(id, members.items[i], H5P_DEFAULT) : -1, path);
        const bool is_group = H5Iget_type(member) == H5I_GROUP;
        snprintf(name, sizeof name, "%s%s%s", prefix, members.items[i], is_group ? "/" : "");
        if (is_group) {
            frame_load(file, path, name, frame);
        } else {
            const hid_t type = file_check(file, H5Dget_type(member), path);
            load_column(file, path, name, H5Tget_class(type), frame);
            file_release(file, type);
        }
        file_release(file, member);
    }
    file_release(file, id);
}
