/* Writes a chart or a copy of a result, under the rules that every output follows. */
#include "pnsim/plot.h"
#include "pnsim/use.h"
#include "use/export_output.h"

typedef struct {
    const void *bytes;
    size_t size;
} Content;

static Status write_content(FILE *file, void *context) {
    const Content *content = context;
    fwrite(content->bytes, 1, content->size, file);
    return PNSIM_OK;
}

PnsimStatus pnsim_save_derived(const char *result, const char *path, const void *bytes, size_t size,
                               bool force) {
    TRY(pnsim_plot_check(result, path));
    TRY(export_check(path, &(Provenance){0}, force));
    Arena arena = {0};
    Draft draft = {0};
    Status status =
        export_write_draft(&draft, path, &arena, write_content, &(Content){bytes, size});
    if (status == PNSIM_OK)
        status = draft_publish(&draft);
    draft_discard(&draft);
    arena_free(&arena);
    return status;
}
