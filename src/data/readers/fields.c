#include "data/readers/fields.h"

#include "data/number.h"

Status word_to_value(const RawTable *table, Span word, int64_t line, int64_t column,
                     double *value) {
    if (span_to_number(word, '.', value))
        return PNSIM_OK;
    *value = NAN;
    return span_is_missing(word)
               ? PNSIM_OK
               : TABLE_INVALID(table, line, column, "\"%.*s\" is not a number", SPAN_SHOWN(word));
}

Status read_field(RawTable *table, Span cell, int64_t line, int64_t column, double *values) {
    if (!raw_table_takes_text(table, column))
        return word_to_value(table, cell, line, column, &values[column]);
    table->texts[column] = cell;
    return PNSIM_OK;
}

Status name_column(RawTable *table, const char *name, int64_t line, Dictionary *names) {
    const int64_t column = names->texts.count;
    if (!span_is_utf8(span_of(name)))
        return TABLE_INVALID(table, line, column,
                             "the name is not UTF-8 text; save the file as \"CSV UTF-8\"");
    while (name && (!*name || dictionary_find(names, span_of(name)) >= 0))
        name = arena_format(&table->arena, "%s_%ld", *name ? name : "column", column + 1);
    int32_t number;
    return name ? dictionary_add(names, span_of(name), &table->arena, &number) : PNSIM_FAILED;
}
