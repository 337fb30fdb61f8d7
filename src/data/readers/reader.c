#include "data/readers/reader.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "data/number.h"

/* Delimited text is last, since it takes whatever is left. */
static const Reader *const readers[] = {&foreign_reader, &hdf5_reader,     &npy_reader,
                                        &idx_reader,     &esom_reader,     &sompak_reader,
                                        &fann_reader,    &delimited_reader};

Status word_to_value(const RawTable *table, Span word, int64_t line, int64_t column,
                     double *value) {
    if (span_to_number(word, '.', value))
        return PNSIM_OK;
    *value = NAN;
    return span_is_missing(word)
               ? PNSIM_OK
               : TABLE_INVALID(table, line, column, "\"%.*s\" is not a number", SPAN_SHOWN(word));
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

Status input_starts_with(Input *input, Span magic, bool *starts) {
    Span head;
    TRY(input_peek(input, magic.length, &head));
    *starts = head.length == magic.length && !memcmp(head.text, magic.text, (size_t)magic.length);
    return PNSIM_OK;
}

bool input_has_extension(const Input *input, const char *extension) {
    char gzipped[16];
    snprintf(gzipped, sizeof gzipped, "%s.gz", extension);
    return text_ends_with(input->name, extension) || text_ends_with(input->name, gzipped);
}

static Status read_input(Input *input, RawTable *table) {
    bool recognised = false;
    for (int i = 0; i < COUNT_OF(readers) && !recognised; i++) {
        TRY(readers[i]->recognise(input, &table->request, &recognised));
        input_rewind(input);
        if (recognised)
            TRY(readers[i]->read(input, table));
    }
    return raw_table_finish(table);
}

static Status read_and_close(Status opened, Input *input, RawTable *table) {
    const Status status = opened == PNSIM_OK ? read_input(input, table) : opened;
    input_close(input);
    return status;
}

const char *source_file(const char *name, Arena *arena) {
    for (const char *colon = name; access(name, F_OK) != 0 && (colon = strchr(colon, ':'));) {
        const char *file = arena_format(arena, "%.*s", (int)(colon++ - name), name);
        if (file && access(file, F_OK) == 0)
            return file;
    }
    return name;
}

Status raw_table_read_file(RawTable *table) {
    Input input;
    const char *file = source_file(table->request.name, &table->arena);
    return read_and_close(input_open(file, &input), &input, table);
}

Status raw_table_read_memory(RawTable *table, const void *bytes, int64_t size) {
    Input input;
    return read_and_close(input_open_memory(table->request.name, bytes, size, &input), &input,
                          table);
}
