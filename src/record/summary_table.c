#include "record/summary_table.h"

#include <string.h>

#include "data/csv_text.h"
#include "data/dictionary.h"
#include "record/print.h"

Status summary_table_create(int64_t rows, SummaryTable **table) {
    Arena arena = {0};
    TRY(ARENA_NEW(&arena, *table, 1));
    SummaryTable *made = *table;
    made->arena = arena;
    TRY(ARENA_NEW(&made->arena, made->rows, rows));
    for (; made->count < rows; made->count++)
        made->rows[made->count] = summary_root(&made->arena);
    return arena_status(&made->arena);
}

int64_t pnsim_table_rows(const PnsimTable *table) {
    return table->count;
}

const PnsimSummary *pnsim_table_row(const PnsimTable *table, int64_t row) {
    return row >= 0 && row < table->count ? table->rows[row] : NULL;
}

void pnsim_table_destroy(PnsimTable *table) {
    if (table)
        arena_free(&table->arena);
}

/* ---- Text ---- */

static const char *const headlines[] = {
    "machine.pns",  "machine.chips", "cost.cycles",   "cost.communication_cycles",
    "cost.seconds", "cost.joules",   "cost.area_mm2", "cost.timing"};

/* print_text lays out groups that hold the same figures as rows. */
static Status write_text(const SummaryTable *table, Arena *scratch, FILE *out) {
    Summary *lines;
    TRY(ARENA_NEW(scratch, lines, table->count));
    for (int64_t row = 0; row < table->count; row++) {
        const char *name = pnsim_summary_text(table->rows[row], "variant");
        lines[row] = (Summary){.name = name ? name : "all",
                               .next = row + 1 < table->count ? &lines[row + 1] : NULL};
        for (int i = COUNT_OF(headlines); i-- > 0;) {
            const Summary *figure = summary_find(table->rows[row], headlines[i]);
            Summary *cell = figure ? arena_copy(scratch, figure, 1, sizeof *figure) : NULL;
            if (cell) {
                cell->next = lines[row].first;
                lines[row].first = cell;
            }
        }
    }
    TRY(arena_status(scratch));
    print_text(out, &(Summary){.name = "variant", .first = lines}, false);
    return PNSIM_OK;
}

/* ---- CSV ---- */

typedef struct {
    Dictionary names;
    const Summary **cells; /* of one row, once all names are known */
    Arena *arena;
} CsvColumns;

/* A varied key goes under its own name. A figure of that name, such as machine.pns, replaces it. */
static Status place_figures(CsvColumns *columns, const Summary *group, const char *path) {
    for (const Summary *child = group->first; child; child = child->next) {
        char name[MESSAGE_BYTES];
        int32_t column;
        snprintf(name, sizeof name, "%s%s%s", path, *path ? "." : "", child->name);
        if (child->kind == SUMMARY_GROUP) {
            TRY(place_figures(columns, child, strcmp(name, "keys") == 0 ? "" : name));
            continue;
        }
        TRY(dictionary_add(&columns->names, span_of(name), columns->arena, &column));
        if (columns->cells)
            columns->cells[column] = child;
    }
    return PNSIM_OK;
}

static Status write_csv(const SummaryTable *table, Arena *scratch, FILE *out) {
    CsvColumns columns = {.arena = scratch};
    for (int64_t row = 0; row < table->count; row++)
        TRY(place_figures(&columns, table->rows[row], ""));
    const TextList names = columns.names.texts;
    TRY(ARENA_NEW(scratch, columns.cells, names.count));
    for (int64_t column = 0; column < names.count; column++) {
        csv_write_text(out, names.items[column]);
        fputc(column + 1 < names.count ? ',' : '\n', out);
    }
    for (int64_t row = 0; row < table->count; row++) {
        TRY(place_figures(&columns, table->rows[row], ""));
        for (int64_t column = 0; column < names.count; column++) {
            if (columns.cells[column])
                print_csv_cell(out, columns.cells[column]);
            columns.cells[column] = NULL;
            fputc(column + 1 < names.count ? ',' : '\n', out);
        }
    }
    return PNSIM_OK;
}

PnsimStatus pnsim_table_write(const PnsimTable *table, PnsimStyle style, FILE *out) {
    if (style == PNSIM_JSON) {
        print_json_list(out, table->rows, table->count);
        return PNSIM_OK;
    }
    Arena scratch = {0};
    const Status status = (style == PNSIM_CSV ? write_csv : write_text)(table, &scratch, out);
    arena_free(&scratch);
    return status;
}
