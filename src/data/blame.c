#include "data/blame.h"

#include <stdarg.h>
#include <stdio.h>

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
