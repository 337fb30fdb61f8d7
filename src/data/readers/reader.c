#include "data/readers/reader.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "data/number.h"

/* Delimited text is last, since it takes whatever is left. */
static const Reader *const readers[] = {&foreign_reader, &hdf5_reader,     &npy_reader,
                                        &idx_reader,     &esom_reader,     &sompak_reader,
                                        &fann_reader,    &delimited_reader};

Status word_to_value(const Sheet *sheet, Span word, int64_t line, int64_t column, double *value) {
    if (span_to_number(word, '.', value))
        return PNSIM_OK;
    *value = NAN;
    return span_is_missing(word)
               ? PNSIM_OK
               : SHEET_INVALID(sheet, line, column, "\"%.*s\" is not a number", SPAN_SHOWN(word));
}

Status name_column(Sheet *sheet, const char *name, int64_t line, Dictionary *names) {
    const int64_t column = names->texts.count;
    if (!span_is_utf8(span_of(name)))
        return SHEET_INVALID(sheet, line, column,
                             "the name is not UTF-8 text; save the file as \"CSV UTF-8\"");
    while (name && (!*name || dictionary_find(names, span_of(name)) >= 0))
        name = arena_format(&sheet->arena, "%s_%ld", *name ? name : "column", column + 1);
    int32_t number;
    return name ? dictionary_add(names, span_of(name), &sheet->arena, &number) : PNSIM_FAILED;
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

static Status read_input(Input *input, Sheet *sheet) {
    bool recognised = false;
    for (int i = 0; i < COUNT_OF(readers) && !recognised; i++) {
        TRY(readers[i]->recognise(input, &sheet->request, &recognised));
        input_rewind(input);
        if (recognised)
            TRY(readers[i]->read(input, sheet));
    }
    return sheet_finish(sheet);
}

static Status read_and_close(Status opened, Input *input, Sheet *sheet) {
    const Status status = opened == PNSIM_OK ? read_input(input, sheet) : opened;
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

Status sheet_read_file(Sheet *sheet) {
    Input input;
    const char *file = source_file(sheet->request.name, &sheet->arena);
    return read_and_close(input_open(file, &input), &input, sheet);
}

Status sheet_read_memory(Sheet *sheet, const void *bytes, int64_t size) {
    Input input;
    return read_and_close(input_open_memory(sheet->request.name, bytes, size, &input), &input,
                          sheet);
}
