#include "use/export_output.h"

#include "run/output.h"

enum { BUFFER_BYTES = 1 << 18 };

Status export_list_inputs(Stored *stored, Provenance *inputs) {
    TRY(provenance_add(inputs, "the result", stored->file.path));
    return provenance_add_stored(inputs, &stored->file, stored->yaml);
}

Status export_check(const char *path, const Provenance *inputs, bool force) {
    struct stat facts;
    TRY(output_check(path, inputs));
    return !force && lstat(path, &facts) == 0 ? INVALID("%s exists; --force replaces it", path)
                                              : PNSIM_OK;
}

Status export_write_draft(Draft *draft, const char *path, Arena *arena,
                          Status (*write)(FILE *file, void *context), void *context) {
    TRY(draft_begin(draft, path, arena));
    char *buffer;
    TRY(ARENA_NEW(arena, buffer, BUFFER_BYTES));
    FILE *file = fopen(draft->name, "we");
    if (!file)
        return cannot_write(path);
    setvbuf(file, buffer, _IOFBF, BUFFER_BYTES);
    const Status status = write(file, context);
    const bool has_failed = ferror(file);
    if ((fclose(file) != 0 || has_failed) && status == PNSIM_OK)
        return cannot_write(path);
    return status == PNSIM_OK ? draft_sync(draft) : status;
}
