/* This reads one dataset of an HDF5 file, named as "file.h5:/path" unless it is the only one. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "data/fill.h"
#include "data/readers/array.h"
#include "data/readers/hdf5_conventions.h"
#include "data/readers/hdf5_failure.h"
#include "data/readers/hdf5_storage.h"
#include "data/readers/reader.h"

enum { SLAB_VALUES = 1 << 16, USER_BLOCK_LEAST_BYTES = 512 };

typedef struct {
    RawTable *table;
    hid_t file, dataset, space, type, layout, text_type;
    int64_t datasets;
    const char *first_path;
    char paths[MESSAGE_BYTES / 2]; /* as many as fit */
    Array array;
    ValueConventions packing;
    Storage storage;
} Hdf5Source;

static const char signature[] = "\x89HDF\r\n\x1a\n";
enum { SIGNATURE_BYTES = sizeof signature - 1 };

/* A user block, such as MATLAB's, has a power of two bytes. A pipe cannot be read in this way. */
static bool has_user_block(const Input *input) {
    char bytes[SIGNATURE_BYTES];
    for (off_t at = USER_BLOCK_LEAST_BYTES;
         input->file && at < INT64_MAX / 2 &&
         pread(fileno(input->file), bytes, sizeof bytes, at) == (ssize_t)sizeof bytes;
         at *= 2)
        if (memcmp(bytes, signature, sizeof bytes) == 0)
            return true;
    return false;
}

static Status recognise(Input *input, const Request *request, bool *recognised) {
    TRY(input_starts_with(input, span_of(signature), recognised));
    *recognised = *recognised || has_user_block(input);
    if (*recognised || strcmp(request->name, input->name) == 0)
        return PNSIM_OK;
    TRY(foreign_reader.recognise(input, request, recognised));
    return INVALID("%s: is not an HDF5 file, so it has no dataset \"%s\"", input->name,
                   request->name + strlen(input->name));
}

/* An object that cannot be opened may be the dataset that is meant, so it counts as one. */
static herr_t note_dataset(hid_t root, const char *path, const H5L_info_t *link, void *context) {
    Hdf5Source *source = context;
    if (link->type != H5L_TYPE_HARD || strncmp(path, "#refs#", 6) == 0 ||
        strncmp(path, "#subsystem#", 11) == 0) /* MATLAB's own */
        return 0;
    const hid_t object = H5Oopen(root, path, H5P_DEFAULT);
    const bool is_newer = object < 0 && hdf5_met_newer_format();
    if (object < 0 || H5Iget_type(object) == H5I_DATASET) {
        const size_t used = strlen(source->paths);
        snprintf(source->paths + used, sizeof source->paths - used, "%s/%s%s", used ? ", " : "",
                 path, is_newer ? " (needs a newer HDF5)" : "");
        if (source->datasets++ == 0)
            source->first_path = arena_format(&source->table->arena, "%s", path);
    }
    return object < 0 ? 0 : H5Oclose(object);
}

static Status refuse_unreadable(const char *file, const char *path) {
    if (hdf5_met_newer_format())
        return hdf5_refuse_newer_format(file, path);
    return INVALID("%s: HDF5 cannot open it: it is damaged, gzipped, or open for writing", file);
}

static Status open_dataset(Hdf5Source *source, const char *file, const char *path) {
    source->file = storage_open_file(file);
    if (source->file < 0)
        return refuse_unreadable(file, NULL);
    if (*path && (source->dataset = storage_open_dataset(source->file, path)) >= 0)
        return PNSIM_OK;
    /* HDF5 keeps only the cause of its latest call's failure. */
    if (*path && (source->dataset = H5Dopen2(source->file, path, H5P_DEFAULT)) < 0 &&
        hdf5_met_newer_format())
        return hdf5_refuse_newer_format(file, path);
    if (H5Lvisit(source->file, H5_INDEX_NAME, H5_ITER_INC, note_dataset, source) < 0)
        return refuse_unreadable(file, NULL);
    TRY(arena_status(&source->table->arena));
    if (source->datasets == 0)
        return INVALID("%s: holds no dataset", file);
    if (*path)
        return INVALID("%s: has no dataset %s; it holds %s", file, path, source->paths);
    if (source->datasets > 1)
        return INVALID("%s: holds %ld datasets, so name one, as in \"%s:/%s\"; they are %s", file,
                       source->datasets, file, source->first_path, source->paths);
    source->dataset = H5Dopen2(source->file, source->first_path, H5P_DEFAULT);
    return source->dataset < 0 ? refuse_unreadable(file, source->first_path) : PNSIM_OK;
}

static int stored_axis(const Array *array, int axis) {
    return array->first_axis_fastest ? array->axes - 1 - axis : axis;
}

static Status describe(Hdf5Source *source) {
    const char *name = source->table->request.name;
    Array *array = &source->array;
    source->space = H5Dget_space(source->dataset);
    source->type = H5Dget_type(source->dataset);
    source->layout = H5Dget_create_plist(source->dataset);
    TRY(matlab_recognise(source->dataset, name, &array->first_axis_fastest));
    const H5T_class_t family = H5Tget_class(source->type); /* h5py's booleans are enums */
    array->is_text = family == H5T_STRING;
    if (family != H5T_INTEGER && family != H5T_FLOAT && family != H5T_ENUM && !array->is_text)
        return INVALID("%s: holds %s, not a plain array of numbers", name,
                       family == H5T_COMPOUND ? "records" : "another type");
    hsize_t shape[H5S_MAX_RANK];
    array->axes = (int)max64(H5Sget_simple_extent_dims(source->space, shape, NULL), 0);
    /* MATLAB has no array of one axis, so its labels may lie in a row. */
    if (array->axes == 2 && shape[1] == 1 && source->table->request.want == WANT_ONLY_LABELS)
        array->first_axis_fastest = false;
    double bytes = (double)H5Tget_size(source->type);
    for (int axis = 0; axis < array->axes; axis++) {
        const hsize_t length = shape[stored_axis(array, axis)];
        array->shape[axis] = length < INT64_MAX ? (int64_t)length : INT64_MAX;
        bytes *= (double)length;
    }
    if (H5Pget_layout(source->layout) == H5D_VIRTUAL) /* it stores nothing of its own */
        return PNSIM_OK;
    return expansion_check(name, (double)H5Dget_storage_size(source->dataset), bytes);
}

/* Whole chunks, since HDF5 unpacks a chunk anew for each read that touches it. */
static int64_t slab_rows(const Hdf5Source *source) {
    const Array *array = &source->array;
    hsize_t chunk[H5S_MAX_RANK] = {0};
    if (H5Pget_layout(source->layout) == H5D_CHUNKED)
        H5Pget_chunk(source->layout, H5S_MAX_RANK, chunk);
    const int64_t rows = divide_up(SLAB_VALUES, source->table->heading.count);
    return min64(round_up(rows, max64((int64_t)chunk[stored_axis(array, 0)], 1)), array->shape[0]);
}

static Status read_slab(const Hdf5Source *source, Range rows, hid_t type, void *cells) {
    const Array *array = &source->array;
    hsize_t start[H5S_MAX_RANK] = {0}, count[H5S_MAX_RANK];
    start[stored_axis(array, 0)] = (hsize_t)rows.first;
    for (int axis = 0; axis < array->axes; axis++)
        count[stored_axis(array, axis)] = (hsize_t)(axis ? array->shape[axis] : rows.count);
    const hid_t memory = H5Screate_simple(array->axes, count, NULL);
    const bool read =
        H5Sselect_hyperslab(source->space, H5S_SELECT_SET, start, NULL, count, NULL) >= 0 &&
        H5Dread(source->dataset, type, memory, source->space, H5P_DEFAULT, cells) >= 0;
    H5Sclose(memory);
    if (read)
        return PNSIM_OK;
    if (*source->storage.absent_filter)
        return INVALID("%s: needs the HDF5 filter %s, which is not installed; set HDF5_PLUGIN_PATH "
                       "to its folder, or save the data with gzip",
                       source->table->request.name, source->storage.absent_filter);
    return TABLE_INVALID(source->table, rows.first + 1, NO_COLUMN,
                         "HDF5 cannot read any further: the file is damaged");
}

static Status read_numbers(Hdf5Source *source) {
    RawTable *table = source->table;
    const Array *array = &source->array;
    const int64_t most = slab_rows(source), columns = table->heading.count;
    double *values, *turned;
    int64_t *places;
    TRY(ARENA_NEW(&table->arena, values, most * columns));
    TRY(ARENA_NEW(&table->arena, turned, columns));
    TRY(ARENA_NEW(&table->arena, places, columns));
    for (int64_t column = 0; column < columns; column++)
        places[column] = array_stored_column(array, column);
    for (int64_t first = 0; first < array->shape[0]; first += most) {
        const Range rows = {first, min64(most, array->shape[0] - first)};
        TRY(read_slab(source, rows, H5T_NATIVE_DOUBLE, values));
        packing_undo(&source->packing, values, rows.count * columns);
        for (int64_t i = 0; i < rows.count; i++) {
            for (int64_t column = 0; array->first_axis_fastest && column < columns; column++)
                turned[column] = values[places[column] * rows.count + i];
            TRY(raw_table_add(table, array->first_axis_fastest ? turned : values + i * columns,
                              (Span){0}, first + i + 1));
        }
    }
    return PNSIM_OK;
}

static Status read_texts(Hdf5Source *source) {
    RawTable *table = source->table;
    const int64_t most = slab_rows(source), count = source->array.shape[0];
    source->text_type = text_type_for(source->type);
    const bool is_variable = H5Tis_variable_str(source->text_type) > 0;
    const size_t bytes = H5Tget_size(source->text_type);
    void *cells = arena_alloc(&table->arena, most, bytes);
    Status status = arena_status(&table->arena);
    for (int64_t first = 0; status == PNSIM_OK && first < count; first += most) {
        const Range rows = {first, min64(most, count - first)};
        TRY(read_slab(source, rows, source->text_type, cells));
        for (int64_t i = 0; i < rows.count; i++) {
            char *text = is_variable ? ((char **)cells)[i] : (char *)cells + (size_t)i * bytes;
            if (status == PNSIM_OK)
                status = array_add_text(table, text ? text : "", first + i);
            if (is_variable)
                H5free_memory(text);
        }
    }
    return status;
}

static Status read_source(Hdf5Source *source, const char *file) {
    RawTable *table = source->table;
    const char *name = table->request.name, *after_file = name + strlen(file);
    TRY(open_dataset(source, file, after_file + (*after_file == ':')));
    TRY(describe(source));
    TRY(array_begin(&source->array, table));
    if (!source->array.is_text)
        TRY(packing_read(source->dataset, source->type, name, &source->packing));
    TRY(storage_check(source->dataset, name, &source->packing, &source->storage));
    return source->array.is_text ? read_texts(source) : read_numbers(source);
}

static Status read_hdf5(Input *input, RawTable *table) {
    Hdf5Source source = {.table = table};
    Status status;
    H5E_BEGIN_TRY {
        status = read_source(&source, input->name);
        const hid_t opened[] = {source.text_type, source.layout,  source.type,
                                source.space,     source.dataset, source.file};
        for (int i = 0; i < COUNT_OF(opened); i++)
            if (opened[i] > 0)
                H5Idec_ref(opened[i]);
    }
    H5E_END_TRY;
    return status;
}

const Reader hdf5_reader = {recognise, read_hdf5};
