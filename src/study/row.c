#include "study/row.h"

#include <string.h>

#include "base/hash.h"
#include "study/figures.h"

enum { PATH_BYTES = 128 };

/* A row has room for several times the figures of any model. */
static void put(Row *row, const char *path, const Summary *figure) {
    const Cell cell = figure->kind == SUMMARY_COUNT ? (Cell){.count = figure->count}
                                                    : (Cell){.real = figure->real};
    const size_t path_bytes = strlen(path) + 1;
    const size_t value_bytes = figure->text ? strlen(figure->text) + 1 : sizeof cell;
    if (row->bytes + 1 + path_bytes + value_bytes > ROW_MOST_BYTES)
        return;
    char *entry = row->entries + (row->bytes - ROW_HEAD_BYTES);
    *entry = (char)figure->kind;
    memcpy(entry + 1, path, path_bytes);
    memcpy(entry + 1 + path_bytes, figure->text ? (const void *)figure->text : &cell, value_bytes);
    row->bytes += (int64_t)(1 + path_bytes + value_bytes);
}

/* Follows `rest` of the figure's pattern down from a group whose path has `length` bytes. */
static void gather(Row *row, const Figure *figure, const char *rest, const Summary *group,
                   char path[PATH_BYTES], size_t length) {
    const size_t part = strcspn(rest, "/");
    const bool is_last = rest[part] == '\0', is_any = *rest == '*';
    for (const Summary *child = group->first; child; child = child->next) {
        if (!is_any && (strncmp(child->name, rest, part) != 0 || child->name[part] != '\0'))
            continue;
        const size_t end = length + strlen(child->name);
        if (is_last == (child->kind == SUMMARY_GROUP) || end + 1 >= PATH_BYTES)
            continue;
        memcpy(path + length, child->name, end - length);
        path[end] = is_last ? '\0' : '/';
        if (!is_last)
            gather(row, figure, rest + part + 1, child, path, end + 1);
        else if (!is_any || figure_named(path) == figure)
            put(row, path, child);
    }
}

void row_fill(Row *row, int64_t run, const Summary *training, const Summary *machine) {
    const Summary *sources[] = {[FROM_TRAINING] = training, [FROM_MACHINE] = machine};
    char path[PATH_BYTES];
    row->bytes = ROW_HEAD_BYTES;
    row->run = run;
    for (const Figure *figure = figures; figure->pattern; figure++)
        if (sources[figure->source])
            gather(row, figure, figure->pattern, sources[figure->source], path, 0);
}

void row_add_curve(Row *row, const Curve *curve) {
    const size_t bytes = (size_t)curve->count * sizeof *curve->points;
    if (bytes == 0 || row->bytes + 1 + bytes > ROW_MOST_BYTES)
        return;
    char *entry = row->entries + (row->bytes - ROW_HEAD_BYTES);
    *entry = SUMMARY_GROUP;
    memcpy(entry + 1, curve->points, bytes);
    row->bytes += (int64_t)(1 + bytes);
}

uint64_t row_seal(const Row *row, const Study *study) {
    const uint64_t identity = hash_term(study->fingerprint, study->data_fingerprint);
    return hash_bytes(hash_term(identity, study->seeds), (const char *)row + sizeof row->seal,
                      row->bytes - (int64_t)sizeof row->seal);
}

Status row_enter(const Row *row, Study *study) {
    if (study_outcome(study, row->run) == RUN_FAILED)
        TRY(frame_put(&study->runs, "message", SUMMARY_TEXT, row->run, (Cell){.text = ""}));
    const char *end = row->entries + (row->bytes - ROW_HEAD_BYTES);
    for (const char *at = row->entries; at < end;) {
        const SummaryKind kind = (unsigned char)*at;
        if (kind == SUMMARY_GROUP)
            return study_keep_curve(study, row->run, at + 1,
                                    (end - at - 1) / (int64_t)sizeof(CurvePoint));
        const char *name = at + 1, *value = name + strlen(name) + 1;
        Cell cell;
        if (kind == SUMMARY_TEXT)
            cell.text = arena_format(&study->arena, "%s", value);
        else
            memcpy(&cell, value, sizeof cell);
        TRY(frame_put(&study->runs, name, kind, row->run, cell));
        at = value + (kind == SUMMARY_TEXT ? strlen(value) + 1 : sizeof(Cell));
    }
    return PNSIM_OK;
}
