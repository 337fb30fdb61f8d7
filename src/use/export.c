#include "use/export.h"

#include <string.h>
#include <unistd.h>

#include "pnsim/use.h"
#include "record/attributes.h"
#include "run/provenance.h"
#include "use/export_output.h"

enum { CHUNK_VALUES = 1 << 17 };

typedef struct {
    Stored stored;
    WeightLayout layout;
    const ExportForm *form;
    ExportFile *parts;
    int64_t count;
    Provenance inputs;
} Export;

static Status choose_form(Export *job, const char *path) {
    job->form = export_forms;
    while (job->form->extension && !text_ends_with(path, job->form->extension))
        job->form++;
    if (!job->form->extension)
        return INVALID("%s: the name must end in .csv, .npy, .cod or .hex", path);
    const int64_t axes = layout_is_map(&job->layout) ? job->layout.shape.sizes.count : 0;
    if (text_ends_with(path, ".cod") && axes != 1 && axes != 2)
        return INVALID("%s: a SOM_PAK codebook holds a map of one or two axes; write .csv or .npy",
                       path);
    if (text_ends_with(path, ".cod") && stored_lost_nodes(&job->stored) > 0)
        return INVALID("%s: a SOM_PAK codebook cannot say which nodes are lost; write .csv or .npy",
                       path);
    return PNSIM_OK;
}

/* A vector, such as of thresholds, classes or factors, has no format, and takes 64 bits. */
static int word_bits(const ExportFile *part) {
    return part->is_float ? 32 : part->table.columns == 0 ? 64 : part->layout->word_bits;
}

static Status open_part(Stored *stored, ExportFile *part) {
    File *file = &stored->file;
    Summary *attributes = summary_root(&stored->arena);
    part->table = table_open(file, part->array, &(Tensor){.element = ELEMENT_DOUBLE});
    TRY(file->status);
    attributes_read(file, part->table.id, attributes);
    const double fraction = summary_number(summary_find(attributes, "fraction_bits"));
    const hid_t type = H5Dget_type(part->table.id);
    part->is_float = H5Tget_class(type) == H5T_FLOAT;
    file_release(file, type);
    part->units.columns = part->table.columns;
    part->units.fraction = fraction > 0 && fraction < 63 ? (int)fraction : 0;
    part->bits = word_bits(part);
    if (part->layout->layers == 0 && part->table.columns > 0) {
        part->units.inputs = &stored->schema.inputs;
        const int64_t constant_inputs = part->table.columns - part->units.inputs->count;
        file_check(file, is_between(constant_inputs, 0, 1) ? 0 : -1, part->array);
    }
    return file->status;
}

/* A map or the prototypes take the name as it is; layers and the rest each add their own. */
static Status list_parts(Export *job, const char *path) {
    Stored *stored = &job->stored;
    const hid_t group = file_group(&stored->file, "weights");
    const TextList names = file_members(&stored->file, group, &stored->arena);
    file_release(&stored->file, group);
    TRY(stored->file.status);
    const int64_t count = names.count + (stored_lost_nodes(stored) > 0);
    TRY(ARENA_NEW(&stored->arena, job->parts, count));
    for (int64_t i = 0; i < count; i++) {
        ExportFile *part = &job->parts[job->count++];
        *part = (ExportFile){stored, &job->layout,
                             i < names.count
                                 ? arena_format(&stored->arena, "weights/%s", names.items[i])
                                 : LOST_NODES_PATH,
                             .table = {.file = &stored->file, .id = H5I_INVALID_HID}};
        TRY(arena_status(&stored->arena));
        TRY(open_part(stored, part));
        part->path = part->units.inputs ? path : array_file_path(path, part->array, &stored->arena);
    }
    return arena_status(&stored->arena);
}

typedef struct {
    Export *job;
    ExportFile *part;
} PartOrder;

static Status write_rows(FILE *file, void *context) {
    const PartOrder *order = context;
    const ExportForm *form = order->job->form;
    ExportFile *part = order->part;
    const int64_t width = max64(part->table.columns, 1), most = divide_up(CHUNK_VALUES, width);
    double *raw;
    TRY(ARENA_NEW(&order->job->stored.arena, raw, most * width));
    part->file = file;
    if (form->write_head)
        form->write_head(part);
    for (int64_t first = 0; first < part->table.rows && !ferror(file); first += most) {
        const Range chunk = {first, min64(most, part->table.rows - first)};
        TRY(table_read(&part->table, chunk, raw));
        for (int64_t i = 0; i < chunk.count; i++)
            form->write_row(part, raw + i * width);
    }
    return PNSIM_OK;
}

/* The flags of an earlier export would mark living nodes as lost, so they count as its part. */
static Status find_stale_flags(Export *job, const char *path, bool force, const char **stale) {
    *stale = NULL;
    if (stored_lost_nodes(&job->stored) > 0)
        return PNSIM_OK;
    const char *flags = array_file_path(path, LOST_NODES_PATH, &job->stored.arena);
    TRY(arena_status(&job->stored.arena));
    if (access(flags, F_OK) != 0)
        return PNSIM_OK;
    *stale = flags;
    return export_check(flags, &job->inputs, force);
}

/* No file takes its name until all of them are whole. */
static Status export_parts(Export *job, const char *run, const char *path, bool force) {
    TRY(stored_open(&job->stored, run));
    job->layout = model_kind(job->stored.config)->layout(job->stored.config);
    TRY(choose_form(job, path));
    TRY(list_parts(job, path));
    ExportFile *const end = job->parts + job->count;
    TRY(export_list_inputs(&job->stored, &job->inputs));
    for (const ExportFile *part = job->parts; part < end; part++)
        TRY(export_check(part->path, &job->inputs, force));
    const char *stale;
    TRY(find_stale_flags(job, path, force, &stale));
    for (ExportFile *part = job->parts; part < end; part++)
        TRY(export_write_draft(&part->draft, part->path, &job->stored.arena, write_rows,
                               &(PartOrder){job, part}));
    for (ExportFile *part = job->parts; part < end; part++) {
        TRY(draft_publish(&part->draft));
        if (!part->units.inputs)
            notice("/%s is in %s", part->array, part->path);
    }
    if (stale && unlink(stale) != 0)
        return cannot_write(stale);
    if (stale)
        notice("removed %s, since this network has lost no nodes", stale);
    return PNSIM_OK;
}

PnsimStatus pnsim_export(const char *run, const char *path, bool force) {
    Export job = {0};
    const Status status = export_parts(&job, run, path, force);
    for (int64_t i = 0; i < job.count; i++) {
        table_close(&job.parts[i].table);
        draft_discard(&job.parts[i].draft);
    }
    arena_free(&job.inputs.arena);
    return stored_close(&job.stored, status);
}
