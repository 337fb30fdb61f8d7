#include "pnsim/plot.h"

#include <errno.h>
#include <string.h>

#include "plot/cells.h"
#include "record/print.h"
#include "run/output.h"

static Status write_summary(Summary *summary, const char *yaml, FILE *out) {
    summary_text(summary_group(summary, "plot"), "config", yaml);
    TRY(arena_status(summary->arena));
    print_json(out, summary);
    fputc('\0', out);
    return PNSIM_OK;
}

static Status write_run(Stored *stored, const char *path, FILE *out) {
    TRY(stored_open(stored, path));
    const ModelKind *kind = model_kind(stored->config);
    if (!kind->drawing)
        return write_summary(stored->summary, stored->yaml, out);
    const Drawing *drawing;
    Summary *geometry = summary_group(stored->summary, "plot");
    TRY(kind->drawing(stored->config, &stored->schema, geometry, &drawing));
    plot_describe_cells(stored, geometry);
    TRY(write_summary(stored->summary, stored->yaml, out));
    return plot_write_cells(stored, drawing, out);
}

static Status write_result(File *file, const char *path, FILE *out) {
    const char *yaml;
    TRY(result_open(file, path, RESULT_ANY));
    Summary *summary = summary_root(&file->arena);
    TRY(result_read_summary(file, summary, &yaml));
    if (strcmp(summary_find(summary, "kind")->text, "study") == 0)
        return write_summary(summary, yaml, out);
    Stored stored;
    return stored_close(&stored, write_run(&stored, path, out));
}

PnsimStatus pnsim_plot_write(const char *path, FILE *out) {
    File file;
    TRY(file_close(&file, write_result(&file, path, out)));
    if (fflush(out) != 0 || ferror(out))
        return FAILED("cannot keep the numbers to draw: %s", strerror(errno));
    return PNSIM_OK;
}

static Status read_inputs(File *file, const char *path, Provenance *inputs) {
    const char *yaml;
    TRY(result_open(file, path, RESULT_ANY));
    TRY(result_check(file));
    TRY(result_read_config(file, &file->arena, &yaml));
    TRY(provenance_add(inputs, "the result", path));
    return provenance_add_stored(inputs, file, yaml);
}

PnsimStatus pnsim_plot_check(const char *result, const char *path) {
    File file;
    Provenance inputs = {0};
    Status status = file_close(&file, read_inputs(&file, result, &inputs));
    if (status == PNSIM_OK)
        status = output_check(path, &inputs);
    arena_free(&inputs.arena);
    return status;
}
