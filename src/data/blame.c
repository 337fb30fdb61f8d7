#include "data/blame.h"

#include <stdarg.h>
#include <stdio.h>

void raw_table_blame(const RawTable *table, int64_t line, int64_t column, const char *format, ...) {
    char cause[MESSAGE_BYTES], row[40] = "", cell[120] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const Heading *heading = &table->heading;
    if (line > 0)
        snprintf(row, sizeof row, ", %s %ld", heading->binary ? "row" : "line", line);
    if (column != NO_COLUMN && heading->names && column < heading->count)
        snprintf(cell, sizeof cell, ", column %ld (%.60s)", column + 1, heading->names[column]);
    else if (column != NO_COLUMN)
        snprintf(cell, sizeof cell, ", column %ld", column + 1);
    error_set("%s%s%s: %s", table->request.name, row, cell, cause);
}
