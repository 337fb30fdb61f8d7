#include "data/readers/reader.h"

#include <string.h>
#include <unistd.h>

#include "data/fill.h"
#include "data/readers/memory.h"

/* HDF5 is first, since a user block may hold anything. Delimited text takes whatever is left. */
static const Reader *const readers[] = {&hdf5_reader,   &foreign_reader, &npy_reader,
                                        &idx_reader,    &arff_reader,    &esom_reader,
                                        &sompak_reader, &fann_reader,    &delimited_reader};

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
    if (path_is_in_memory(table->request.name))
        return memory_read_provided(table);
    Input input;
    const char *file = source_file(table->request.name, &table->arena);
    return read_and_close(input_open(file, &input), &input, table);
}

Status raw_table_read_memory(RawTable *table, const void *bytes, int64_t size) {
    Input input;
    return read_and_close(input_open_memory(table->request.name, bytes, size, &input), &input,
                          table);
}
