/* Writes and reads the columns of a frame as datasets. */
#include <string.h>

#include "record/frame.h"
#include "record/table.h"

/* An array of these also serves as a list of texts. */
typedef union {
    int64_t count;
    double real;
    const char *text;
} StoredCell;

_Static_assert(sizeof(StoredCell) == sizeof(char *), "stored cells must serve as a list of texts");

const char *column_dataset(const Column *column, const char *group, char path[MESSAGE_BYTES]) {
    const char *leaf = column_leaf(column);
    snprintf(path, MESSAGE_BYTES, "%s/%.*s", group, (int)(leaf - column->path), column->path);
    char *at = path;
    for (; *at; at++)
        if (*at == '.')
            *at = '/';
    snprintf(at, (size_t)(path + MESSAGE_BYTES - at), "%s", leaf);
    return path;
}

static StoredCell stored_cell(const Column *column, int64_t row) {
    if (column->kind == SUMMARY_TEXT)
        return (StoredCell){.text = column_text(column, row) ? column_text(column, row) : ""};
    if (column->kind != SUMMARY_COUNT)
        return (StoredCell){.real = column_number(column, row)};
    const Cell cell = column->cells[row];
    return (StoredCell){.count = cell.kind == SUMMARY_COUNT ? cell.count : -1};
}

void column_save(File *file, const char *path, const Column *column, int64_t rows,
                 const char *unit) {
    Arena scratch = {0};
    StoredCell *cells;
    if (file->status != PNSIM_OK || (file->status = ARENA_NEW(&scratch, cells, rows)) != PNSIM_OK)
        return;
    for (int64_t row = 0; row < rows; row++)
        cells[row] = stored_cell(column, row);
    if (column->kind == SUMMARY_TEXT)
        table_save_texts(file, path, (TextList){&cells->text, rows});
    else
        table_save(file, &(Tensor){.path = path,
                                   .unit = unit,
                                   .element = column->kind == SUMMARY_COUNT ? ELEMENT_INT64
                                                                            : ELEMENT_DOUBLE,
                                   .rows = rows,
                                   .memory = cells});
    arena_free(&scratch);
}

static Status fill_column(Frame *frame, const char *name, H5T_class_t class,
                          const StoredCell *cells) {
    Column *column;
    TRY(frame_column(frame, name, &column));
    for (int64_t row = 0; row < frame->rows; row++)
        TRY(frame_set_stored(frame, column, row,
                             class == H5T_STRING    ? text_cell(cells[row].text)
                             : class == H5T_INTEGER ? count_cell(cells[row].count)
                                                    : real_cell(cells[row].real)));
    return PNSIM_OK;
}

static void load_column(File *file, const char *path, const char *name, H5T_class_t class,
                        Frame *frame) {
    Arena scratch = {0};
    Tensor values = {.path = path,
                     .element = class == H5T_INTEGER ? ELEMENT_INT64 : ELEMENT_DOUBLE};
    if (class == H5T_STRING) {
        TextList texts;
        table_load_texts(file, path, &scratch, &texts);
        values = (Tensor){.rows = texts.count, .memory = texts.items};
    } else {
        table_load(file, &scratch, &values);
    }
    file_check(file, values.rows == frame->rows && values.columns == 0 ? 0 : -1, path);
    if (file->status == PNSIM_OK)
        file->status = fill_column(frame, name, class, values.memory);
    arena_free(&scratch);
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
        snprintf(name, sizeof name, "%s%s%s", prefix, members.items[i], is_group ? "." : "");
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
