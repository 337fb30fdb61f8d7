#include "data/raw_table.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/hash.h"

const char *raw_table_place(const RawTable *table, int64_t column, char place[PLACE_BYTES]) {
    if (table->heading.names && column < table->heading.count)
        snprintf(place, PLACE_BYTES, "column %ld (%.60s)", column + 1,
                 table->heading.names[column]);
    else
        snprintf(place, PLACE_BYTES, "column %ld", column + 1);
    return place;
}

void raw_table_blame(const RawTable *table, int64_t line, int64_t column, const char *format, ...) {
    char cause[MESSAGE_BYTES], row[40] = "", cell[PLACE_BYTES] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (line > 0)
        snprintf(row, sizeof row, ", %s %ld", table->heading.binary ? "row" : "line", line);
    if (column != NO_COLUMN)
        raw_table_place(table, column, cell);
    error_set("%s%s%s%s: %s", table->request.name, row, *cell ? ", " : "", cell, cause);
}

bool raw_table_has_text_inputs(const RawTable *table) {
    for (int64_t i = 0; i < table->inputs; i++)
        if (raw_table_takes_text(table, table->columns[i]))
            return true;
    return false;
}

static double *expand_row(RawTable *table, const double *stored) {
    for (int64_t i = 0; i < raw_table_width(table); i++) {
        const Expansion from = table->expansion[i];
        const double cell = stored[from.stored];
        table->expanded_row[i] = from.value == NO_VALUE || isnan(cell) ? cell : cell == from.value;
    }
    return table->expanded_row;
}

double *raw_table_row(RawTable *table, int64_t row) {
    const int64_t width = table->stored_width;
    if (row < table->staged.first || row >= range_end(table->staged)) {
        const Slab *slab = &table->slabs[row / table->slab_rows];
        table->staged = (Range){row - row % table->slab_rows, slab->rows};
        cells_widen(slab->type, slab->cells, slab->rows * width, table->stage);
    }
    double *stored = table->stage + (row - table->staged.first) * width;
    return table->expansion ? expand_row(table, stored) : stored;
}

uint64_t raw_table_digest(const RawTable *table, uint64_t hash) {
    for (int64_t i = 0; i < table->slab_count; i++) {
        const Slab *slab = &table->slabs[i];
        hash = hash_bytes(hash, slab->cells, slab->rows * table->stored_width * slab->type.bytes);
    }
    for (int64_t i = 0; i < table->classes.texts.count; i++)
        hash = hash_text(hash, table->classes.texts.items[i]);
    return hash_bytes(hash, table->labels, table->rows * (int64_t)sizeof *table->labels);
}
