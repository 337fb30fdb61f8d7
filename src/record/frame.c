#include "record/frame.h"

#include <math.h>
#include <string.h>

#include "base/integer.h"

const char *const role_prefixes[ROLES] = {
    [ROLE_FIGURE] = "",      [ROLE_KEY] = "keys.", [ROLE_NUMBER] = "numbers.",
    [ROLE_RATIO] = "ratio.", [ROLE_LOW] = "low.",  [ROLE_HIGH] = "high."};

Status frame_create(int64_t rows, Frame **frame) {
    Arena arena = {0};
    TRY(ARENA_NEW(&arena, *frame, 1));
    **frame = (Frame){.rows = rows, .arena = arena};
    return ARENA_NEW(&(*frame)->arena, (*frame)->summaries, rows);
}

void pnsim_table_destroy(PnsimTable *table) {
    if (!table)
        return;
    for (int64_t row = 0; table->summaries && row < table->rows; row++)
        summary_destroy(table->summaries[row]);
    arena_free(&table->arena);
}

Status frame_keep_if(Status status, Frame **frame) {
    if (status != PNSIM_OK) {
        pnsim_table_destroy(*frame);
        *frame = NULL;
    }
    return status;
}

/* ---- Columns ---- */

/* This is several times quicker than snprintf. */
static char *join(char path[MESSAGE_BYTES], const char *prefix, const char *name) {
    char *rest = mempcpy(path, prefix, strnlen(prefix, MESSAGE_BYTES / 2));
    *(char *)mempcpy(rest, name, strnlen(name, MESSAGE_BYTES / 2 - 2)) = '\0';
    return path;
}

ColumnRole role_of(const char *path) {
    ColumnRole role = ROLES - 1;
    while (strncmp(path, role_prefixes[role], strlen(role_prefixes[role])) != 0)
        role--;
    return role;
}

const char *column_name(const Column *column) {
    return column->path + strlen(role_prefixes[column->role]);
}

static bool names_a_key(const Column *column) {
    return column->role == ROLE_KEY || column->role == ROLE_NUMBER;
}

const char *column_leaf(const Column *column) {
    const char *dot = strrchr(column->path, '.');
    return names_a_key(column) || column->is_formula || !dot ? column_name(column) : dot + 1;
}

Column *frame_find(const Frame *frame, const char *path) {
    const int32_t number = dictionary_find(&frame->paths, span_of(path));
    return number >= 0 ? frame->columns[number] : NULL;
}

Column *frame_find_as(const Frame *frame, ColumnRole role, const char *name) {
    return frame_find(frame, join((char[MESSAGE_BYTES]){0}, role_prefixes[role], name));
}

Status frame_borrow(Frame *frame, const Column *other, Column **column) {
    int32_t number;
    TRY(ARENA_RESERVE(&frame->arena, frame->columns, frame->column_room, frame->count + 1));
    TRY(ARENA_NEW(&frame->arena, *column, 1));
    TRY(dictionary_add(&frame->paths, span_of(other->path), &frame->arena, &number));
    **column = *other;
    (*column)->path = frame->paths.texts.items[number];
    frame->columns[number] = *column;
    frame->count = frame->paths.texts.count;
    return PNSIM_OK;
}

Status frame_column(Frame *frame, const char *path, Column **column) {
    if (frame->next >= frame->count || strcmp(frame->columns[frame->next]->path, path) != 0)
        frame->next = dictionary_find(&frame->paths, span_of(path));
    if (frame->next >= 0) {
        *column = frame->columns[frame->next++];
        return PNSIM_OK;
    }
    frame->next = 0;
    Column added = {.path = path, .role = role_of(path)};
    added.figure = names_a_key(&added) ? &plain_figure : figure_named(column_name(&added));
    TRY(ARENA_NEW(&frame->arena, added.cells, max64(frame->rows, frame->row_room)));
    return frame_borrow(frame, &added, column);
}

Status frame_column_as(Frame *frame, ColumnRole role, const char *name, Column **column) {
    char path[MESSAGE_BYTES];
    return frame_column(frame, join(path, role_prefixes[role], name), column);
}

Status frame_reindex(Frame *frame) {
    frame->paths = (Dictionary){0};
    for (int64_t i = 0; i < frame->count; i++)
        TRY(dictionary_add(&frame->paths, span_of(frame->columns[i]->path), &frame->arena,
                           &(int32_t){0}));
    return PNSIM_OK;
}

/* ---- Cells ---- */

Cell number_cell(double number) {
    return number == floor(number) && fabs(number) < 0x1p53 ? count_cell((int64_t)number)
                                                            : real_cell(number);
}

Cell cell_of(const Summary *figure) {
    return figure->kind == SUMMARY_COUNT  ? count_cell(figure->count)
           : figure->kind == SUMMARY_REAL ? real_cell(figure->real)
                                          : text_cell(figure->text);
}

Summary cell_figure(Cell cell) {
    return (Summary){.kind = cell.kind,
                     .count = cell.kind == SUMMARY_COUNT ? cell.count : 0,
                     .real = cell.kind == SUMMARY_REAL ? cell.real : 0,
                     .text = cell.kind == SUMMARY_TEXT ? cell.text : NULL};
}

Status frame_set(Frame *frame, Column *column, int64_t row, Cell cell) {
    if (cell.kind == SUMMARY_TEXT) {
        int32_t number;
        TRY(dictionary_add(&frame->texts, span_of(cell.text), &frame->arena, &number));
        cell.text = frame->texts.texts.items[number];
    }
    column->kind = (SummaryKind)max64(column->kind, cell.kind);
    column->cells[row] = cell;
    return PNSIM_OK;
}

Status frame_set_stored(Frame *frame, Column *column, int64_t row, Cell cell) {
    const bool is_empty = cell.kind == SUMMARY_COUNT  ? cell.count < 0
                          : cell.kind == SUMMARY_REAL ? isnan(cell.real)
                                                      : !*cell.text;
    column->kind = (SummaryKind)max64(column->kind, cell.kind);
    return frame_set(frame, column, row, is_empty ? (Cell){0} : cell);
}

Status frame_put(Frame *frame, int64_t row, const char *path, Cell cell) {
    Column *column;
    TRY(frame_column(frame, path, &column));
    return frame_set(frame, column, row, cell);
}

static Status put_group(Frame *frame, int64_t row, const Summary *group, const char *prefix) {
    for (const Summary *child = group->first; child; child = child->next) {
        char path[MESSAGE_BYTES];
        join(path, prefix, child->name);
        if (child->kind == SUMMARY_GROUP)
            memcpy(path + strlen(path), ".", sizeof ".");
        TRY(child->kind == SUMMARY_GROUP ? put_group(frame, row, child, path)
                                         : frame_put(frame, row, path, cell_of(child)));
    }
    return PNSIM_OK;
}

Status frame_put_summary(Frame *frame, int64_t row, const Summary *summary) {
    return put_group(frame, row, summary, "");
}

Status frame_add_row(Frame *frame) {
    if (frame->rows >= frame->row_room) {
        const int64_t room = 2 * frame->rows + 128;
        for (int64_t i = 0; i < frame->count; i++)
            TRY(ARENA_RESIZE(&frame->arena, frame->columns[i]->cells, room));
        frame->row_room = room;
    }
    for (int64_t i = 0; i < frame->count; i++)
        frame->columns[i]->cells[frame->rows] = (Cell){0};
    frame->rows++;
    return PNSIM_OK;
}

double column_number(const Column *column, int64_t row) {
    const Cell cell = column ? column->cells[row] : (Cell){0};
    if (cell.kind == SUMMARY_COUNT)
        return (double)cell.count;
    return cell.kind == SUMMARY_REAL ? cell.real : NAN;
}

const char *column_text(const Column *column, int64_t row) {
    return column && column->cells[row].kind == SUMMARY_TEXT ? column->cells[row].text : NULL;
}

bool column_has_numbers(const Frame *frame, const Column *column) {
    for (int64_t row = 0; row < frame->rows; row++)
        if (column->cells[row].kind == SUMMARY_COUNT || column->cells[row].kind == SUMMARY_REAL)
            return true;
    return false;
}

static void add_to_summary(const Column *column, Cell cell, Summary *group) {
    const char *name = column->path;
    for (const char *leaf = column_leaf(column); name < leaf;) {
        char part[MESSAGE_BYTES];
        const size_t length = strcspn(name, ".");
        *(char *)mempcpy(part, name, length) = '\0';
        group = summary_group(group, part);
        name += length + 1;
    }
    if (cell.kind == SUMMARY_COUNT)
        summary_count(group, name, cell.count);
    else if (cell.kind == SUMMARY_REAL)
        summary_real(group, name, cell.real);
    else
        summary_text(group, name, cell.text);
}

Status frame_summarise(const Frame *frame, int64_t row, Summary **summary) {
    if (!(*summary = summary_create()))
        return PNSIM_FAILED;
    for (int64_t i = 0; i < frame->count; i++)
        if (frame->columns[i]->cells[row].kind != CELL_EMPTY)
            add_to_summary(frame->columns[i], frame->columns[i]->cells[row], *summary);
    return summary_keep_if(arena_status((*summary)->arena), summary);
}
