#include "record/result.h"

#include <string.h>

#include "record/attributes.h"
#include "record/chunks.h"
#include "record/migrate.h"
#include "record/table.h"
#include "record/texts.h"

static const char *const kind_names[] = {[RESULT_RUN] = "run", [RESULT_STUDY] = "study"};

Status result_create(File *file, const char *path, ResultKind kind, const char *config_yaml) {
    TRY(file_create(file, path));
    attribute_write_count(file, file->id, "format_version", FORMAT_VERSION);
    attribute_write_text(file, file->id, "pnsim_version", PNSIM_VERSION);
    attribute_write_text(file, file->id, "kind", kind_names[kind]);
    attribute_write_text(file, file->id, "config", config_yaml);
    return file->status;
}

Status result_finish(File *file, Status status) {
    /* The table's own unit is the last text to gain a row. */
    const Tensor shape = {.unit = "hashes of a place and of its text",
                          .element = ELEMENT_INT64,
                          .rows = file->checksum_count + 1,
                          .columns = sizeof(TextChecksum) / sizeof(int64_t)};
    if (status == PNSIM_OK) {
        Table table = table_create(file, TEXT_CHECKSUMS_PATH, &shape);
        table_write(&table, (Range){0, shape.rows}, file->checksums);
        table_close(&table);
    }
    return file_close(file, status);
}

static Summary *read_top(File *file, Arena *arena) {
    Summary *top = summary_root(arena);
    attributes_read(file, file->id, top);
    return top;
}

static const char *text_in(const Summary *top, const char *name) {
    const Summary *figure = summary_find(top, name);
    return figure ? figure->text : NULL;
}

static Status read_version(File *file) {
    const Summary *top = read_top(file, &file->arena);
    TRY(file->status);
    const double version = summary_number(summary_find(top, "format_version"));
    if (!(version >= 1) || !text_in(top, "pnsim_version"))
        return INVALID("%s is not a pnsim result, though it is an HDF5 file", file->path);
    if (version > FORMAT_VERSION)
        return INVALID("%s has format version %.0f, and this pnsim reads up to %d: it needs a "
                       "newer pnsim",
                       file->path, version, FORMAT_VERSION);
    file->version = (int64_t)version;
    return PNSIM_OK;
}

static Status read_checksums(File *file) {
    Tensor table = {.path = TEXT_CHECKSUMS_PATH, .element = ELEMENT_INT64};
    if (!file_has(file, table.path))
        return file->status;
    table_load(file, &file->arena, &table);
    file_check(file, tensor_row_bytes(&table) == sizeof(TextChecksum) ? 0 : -1, table.path);
    TRY(file->status);
    file->checksums = table.memory;
    file->checksum_count = table.rows;
    texts_sort_checksums(file);
    return PNSIM_OK;
}

static Status identify(File *file, ResultKind kind) {
    TRY(read_version(file));
    TRY(read_checksums(file));
    const char *found = text_in(read_top(file, &file->arena), "kind");
    TRY(file->status);
    if (!found)
        return INVALID("%s is damaged: it does not say whether it holds a run or a study",
                       file->path);
    if (kind != RESULT_ANY && strcmp(found, kind_names[kind]) != 0)
        return INVALID("%s holds a %s, not a %s", file->path, found, kind_names[kind]);
    return PNSIM_OK;
}

Status result_open(File *file, const char *path, ResultKind kind) {
    TRY(file_open(file, path));
    return file->status = identify(file, kind);
}

/* Takes the config out of the figures of the file's root. */
static Status detach_config(File *file, Summary *top, const char **yaml) {
    TRY(file->status);
    Summary *previous = NULL, *figure = top->first;
    for (; figure && (strcmp(figure->name, "config") != 0 || !figure->text); figure = figure->next)
        previous = figure;
    if (!figure)
        return INVALID("%s is damaged: it holds no config", file->path);
    *(previous ? &previous->next : &top->first) = figure->next;
    top->last = figure->next ? top->last : previous;
    if (!yaml)
        return PNSIM_OK;
    *yaml = figure->text;
    return migrate_yaml(file->path, file->version, top->arena, yaml);
}

Status result_read_config(File *file, Arena *arena, const char **yaml) {
    return detach_config(file, read_top(file, arena), yaml);
}

Status result_read_summary(File *file, Summary *summary, const char **config_yaml) {
    attributes_read_tree(file, "", summary);
    return detach_config(file, summary, config_yaml);
}

static void check_dataset(File *file, hid_t dataset, const char *path, Arena *scratch) {
    const hid_t type = H5Dget_type(dataset), space = H5Dget_space(dataset);
    table_check_chunks(file, dataset, path);
    if (H5Tis_variable_str(type) > 0)
        texts_read_dataset(file, dataset, path, H5Sget_simple_extent_npoints(space), scratch);
    file_release(file, space);
    file_release(file, type);
}

static herr_t check_member(hid_t root, const char *path, const H5L_info_t *link, void *context) {
    File *file = context;
    if (!file_is_ready(file))
        return -1;
    if (link->type != H5L_TYPE_HARD)
        return 0;
    Arena scratch = {0};
    const hid_t member = file_check(file, H5Oopen(root, path, H5P_DEFAULT), path);
    attributes_read(file, member, summary_root(&scratch));
    if (H5Iget_type(member) == H5I_DATASET)
        check_dataset(file, member, path, &scratch);
    file_release(file, member);
    arena_free(&scratch);
    return 0;
}

Status result_check(File *file) {
    file_check(file, H5Lvisit(file->id, H5_INDEX_NAME, H5_ITER_NATIVE, check_member, file),
               "its groups");
    return file->status;
}

typedef struct {
    const char *offset, *factor, *mean, *names;
} ColumnPaths;

static const ColumnPaths input_paths = {"data/input_offset", "data/input_factor", "data/input_mean",
                                        "data/input_names"};
static const ColumnPaths target_paths = {"data/target_offset", "data/target_factor",
                                         "data/target_mean", "data/target_names"};

static void write_reals(File *file, const char *path, const char *unit, double *values,
                        int64_t count) {
    if (values)
        table_save(file, &(Tensor){.path = path,
                                   .unit = unit,
                                   .element = ELEMENT_DOUBLE,
                                   .rows = count,
                                   .memory = values});
}

static void write_columns(File *file, const ColumnPaths *paths, const Columns *columns) {
    if (columns->count == 0)
        return;
    write_reals(file, paths->offset, "data units", columns->offset, columns->count);
    write_reals(file, paths->factor, "1 / data units", columns->factor, columns->count);
    write_reals(file, paths->mean, "data units", columns->mean, columns->count);
    if (columns->names)
        table_save_texts(file, paths->names, (TextList){columns->names, columns->count});
}

static void write_origins(File *file, const Origins *origins, int64_t count) {
    if (!origins->values)
        return;
    table_save(file, &(Tensor){.path = "data/input_columns",
                               .unit = "column, from 0",
                               .element = ELEMENT_INT64,
                               .rows = count,
                               .memory = origins->columns});
    table_save_texts(file, "data/input_values", (TextList){origins->values, count});
    if (origins->names)
        table_save_texts(file, "data/input_column_names", (TextList){origins->names, count});
}

void result_write_schema(File *file, const Schema *schema) {
    write_origins(file, &schema->inputs.origins, schema->inputs.count);
    write_columns(file, &input_paths, &schema->inputs);
    write_columns(file, &target_paths, &schema->targets);
    if (schema->classes.count > 0)
        table_save_texts(file, "data/class_names", schema->classes);
}

static double *read_reals(File *file, const char *path, Arena *arena, int64_t count) {
    Tensor tensor = {.path = path, .element = ELEMENT_DOUBLE};
    table_load(file, arena, &tensor);
    file_check(file, tensor.rows == count ? 0 : -1, path);
    return tensor.memory;
}

static const char **read_texts(File *file, const char *path, Arena *arena, int64_t count) {
    TextList texts;
    table_load_texts(file, path, arena, &texts);
    file_check(file, texts.count == count ? 0 : -1, path);
    return texts.items;
}

static void read_columns(File *file, const ColumnPaths *paths, Arena *arena, Columns *columns) {
    if (columns->count == 0)
        return;
    columns->offset = read_reals(file, paths->offset, arena, columns->count);
    columns->factor = read_reals(file, paths->factor, arena, columns->count);
    columns->mean = read_reals(file, paths->mean, arena, columns->count);
    if (file_has(file, paths->names))
        columns->names = read_texts(file, paths->names, arena, columns->count);
}

static void read_origins(File *file, Arena *arena, Columns *inputs) {
    if (!file_has(file, "data/input_values"))
        return;
    Tensor columns = {.path = "data/input_columns", .element = ELEMENT_INT64};
    table_load(file, arena, &columns);
    file_check(file, columns.rows == inputs->count ? 0 : -1, columns.path);
    Origins *origins = &inputs->origins;
    origins->columns = columns.memory;
    origins->values = read_texts(file, "data/input_values", arena, inputs->count);
    if (inputs->names)
        origins->names = read_texts(file, "data/input_column_names", arena, inputs->count);
}

static int64_t read_size(File *file, const Summary *summary, const char *path) {
    const Summary *figure = summary_find(summary, path);
    const bool is_sound = figure && figure->kind == SUMMARY_COUNT && figure->count >= 0;
    file_check(file, is_sound ? 0 : -1, path);
    return is_sound ? figure->count : 0;
}

Status result_read_schema(File *file, const Summary *summary, Arena *arena, Schema *schema) {
    *schema = (Schema){.rows = read_size(file, summary, "data.rows"),
                       .endless = summary_find(summary, "data.endless") != NULL,
                       .inputs.count = read_size(file, summary, "data.inputs"),
                       .targets.count = read_size(file, summary, "data.targets"),
                       .classes.count = read_size(file, summary, "data.classes")};
    read_columns(file, &input_paths, arena, &schema->inputs);
    read_origins(file, arena, &schema->inputs);
    read_columns(file, &target_paths, arena, &schema->targets);
    if (schema->classes.count > 0)
        schema->classes.items = read_texts(file, "data/class_names", arena, schema->classes.count);
    return file->status;
}

Status result_write_tensors(Transport *transport, File *file, const TensorList *tensors) {
    for (const Tensor *tensor = tensors->first; tensor; tensor = tensor->next) {
        Table table = {0};
        if (transport->rank == 0)
            table = table_create(file, tensor->path, tensor);
        const Status status = chunks_gather(transport, tensor, table_write, &table);
        if (transport->rank == 0)
            table_close(&table);
        TRY(status);
    }
    return PNSIM_OK;
}

static bool has_shape(const Table *table, const Tensor *tensor) {
    return table->columns == tensor->columns && (table->rows == tensor->rows || tensor->resize);
}

static Status check_shape(const Table *table, const Tensor *tensor) {
    TRY(table->file->status);
    if (!has_shape(table, tensor) && !tensor->found)
        return INVALID("%s is damaged: /%s does not have the shape that its config implies",
                       table->file->path, tensor->path);
    return PNSIM_OK;
}

static Status read_tensor(Transport *transport, Table *table, Tensor *tensor) {
    TRY(transport_agree(transport, transport->rank == 0 ? check_shape(table, tensor) : PNSIM_OK));
    if (tensor->found) {
        *tensor->found = table->id >= 0 && has_shape(table, tensor);
        transport_broadcast(transport, 0, tensor->found, sizeof *tensor->found);
        if (!*tensor->found)
            return PNSIM_OK;
    }
    if (tensor->resize) {
        transport_broadcast(transport, 0, &table->rows, sizeof table->rows);
        TRY(transport_agree(transport, tensor->resize(tensor, table->rows)));
    }
    return chunks_scatter(transport, tensor, table_read, table);
}

Status result_read_tensors(Transport *transport, File *file, const TensorList *tensors,
                           const char *prefix) {
    for (Tensor *tensor = tensors->first; tensor; tensor = tensor->next) {
        if (tensor->derived || strncmp(tensor->path, prefix, strlen(prefix)) != 0)
            continue;
        Table table = {.file = file, .id = H5I_INVALID_HID};
        if (transport->rank == 0 && (!tensor->found || file_has(file, tensor->path)))
            table = table_open(file, tensor->path, tensor);
        const Status status = read_tensor(transport, &table, tensor);
        if (transport->rank == 0)
            table_close(&table);
        TRY(status);
    }
    return PNSIM_OK;
}
