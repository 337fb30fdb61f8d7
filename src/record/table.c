#include "record/table.h"

#include <string.h>

#include "data/readers/hdf5_conventions.h"
#include "record/attributes.h"
#include "record/chunks.h"
#include "record/texts.h"

enum { MOST_MEAN_PADDING = 64 }; /* bytes per text; a variable length costs about as much */

static hid_t memory_type(const Tensor *tensor) {
    if (tensor->element == ELEMENT_WORD)
        return tensor->format.is_float ? H5T_NATIVE_FLOAT : H5T_NATIVE_INT32;
    return tensor->element == ELEMENT_INT64 ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE;
}

static bool is_fixed_point(const Tensor *tensor) {
    return tensor->element == ELEMENT_WORD && !tensor->format.is_float &&
           format_bits(tensor->format) > 0;
}

/* Weights take 16 bits where their format allows. State, such as a copy, may exceed its format. */
static hid_t stored_type(const Tensor *tensor) {
    if (!is_fixed_point(tensor) || tensor->columns == 0 || format_bits(tensor->format) > 16 ||
        !tensor_is_weights(tensor))
        return memory_type(tensor);
    return format_max(tensor->format) > INT16_MAX ? H5T_STD_U16LE : H5T_STD_I16LE;
}

static hid_t create(File *file, const char *path, hid_t type, int64_t rows, int64_t columns,
                    int64_t chunk_rows, bool compress) {
    file_make_groups_above(file, path);
    if (!file_is_ready(file))
        return H5I_INVALID_HID;

    const int axes = columns > 0 ? 2 : 1;
    const hid_t space = H5Screate_simple(axes, (hsize_t[]){rows, columns}, NULL);
    const hid_t properties = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_obj_track_times(properties, false);
    if (chunk_rows > 0) {
        H5Pset_chunk(properties, axes, (hsize_t[]){chunk_rows, columns});
        if (compress)
            H5Pset_deflate(properties, 1);
        H5Pset_fletcher32(properties);
    }
    const hid_t dataset = file_check(
        file, H5Dcreate2(file->id, path, type, space, H5P_DEFAULT, properties, H5P_DEFAULT), path);
    file_release(file, properties);
    file_release(file, space);
    return dataset;
}

Table table_create(File *file, const char *path, const Tensor *like) {
    /* Reports per PN and per link repeat themselves, and can outweigh the weights. */
    const bool compress = like->derived && like->rows > chunk_rows(like) / 16;
    const hid_t id = create(file, path, stored_type(like), like->rows, like->columns,
                            min64(like->rows, chunk_rows(like)), compress);
    attribute_write_text(file, id, "unit", like->unit ? like->unit : "1");
    if (is_fixed_point(like) || (like->element == ELEMENT_INT64 && like->format.fraction > 0))
        attribute_write_count(file, id, "fraction_bits", like->format.fraction);
    return (Table){file, path, id, memory_type(like), like->rows, like->columns};
}

/* Before format 3 the index of chunks had no checksum, and a lost chunk would read as zeros. */
void table_check_chunks(File *file, hid_t dataset, const char *path) {
    const hid_t properties = H5Dget_create_plist(dataset), space = H5Dget_space(dataset);
    hsize_t shape[H5S_MAX_RANK] = {0}, chunk[H5S_MAX_RANK] = {0}, corner[H5S_MAX_RANK] = {0};
    const bool is_ours = H5Pget_filter_by_id2(properties, H5Z_FILTER_FLETCHER32, NULL, NULL, NULL,
                                              0, NULL, NULL) >= 0 &&
                         H5Pget_chunk(properties, H5S_MAX_RANK, chunk) > 0 &&
                         H5Sget_simple_extent_dims(space, shape, NULL) > 0;
    for (; is_ours && corner[0] < shape[0] && file->status == PNSIM_OK; corner[0] += chunk[0]) {
        hsize_t bytes = 0;
        H5Dget_chunk_storage_size(dataset, corner, &bytes);
        file_check(file, bytes > 0 ? 0 : -1, path);
    }
    file_release(file, space);
    file_release(file, properties);
}

static Table open_as(File *file, const char *path, hid_t type) {
    Table table = {file, path, H5I_INVALID_HID, type, 0, 0};
    if (!file_is_ready(file))
        return table;
    table.id = file_check(file, H5Dopen2(file->id, path, H5P_DEFAULT), path);
    const hid_t space = H5Dget_space(table.id);
    const int axes = H5Sget_simple_extent_ndims(space);
    hsize_t shape[2] = {0};
    file_check(file, axes == 1 || axes == 2 ? H5Sget_simple_extent_dims(space, shape, NULL) : -1,
               path);
    file_release(file, space);
    table_check_chunks(file, table.id, path);
    table.rows = (int64_t)shape[0];
    table.columns = (int64_t)shape[1];
    return table;
}

Table table_open(File *file, const char *path, const Tensor *like) {
    return open_as(file, path, memory_type(like));
}

void table_close(const Table *table) {
    file_release(table->file, table->id);
}

/* HDF5 would otherwise clamp a value that does not fit, and say nothing. */
static H5T_conv_ret_t refuse_to_clamp(H5T_conv_except_t exception, hid_t from, hid_t to,
                                      void *source, void *target, void *context) {
    (void)from, (void)to, (void)source, (void)target, (void)context;
    return exception == H5T_CONV_EXCEPT_RANGE_HI || exception == H5T_CONV_EXCEPT_RANGE_LOW
               ? H5T_CONV_ABORT
               : H5T_CONV_UNHANDLED;
}

static Status transfer(const Table *table, Range rows, void *values, bool is_write) {
    File *file = table->file;
    if (rows.count == 0 || !file_is_ready(file))
        return file->status;
    const hsize_t start[] = {rows.first, 0}, shape[] = {rows.count, table->columns};
    const hid_t stored = H5Dget_space(table->id), properties = H5Pcreate(H5P_DATASET_XFER);
    const hid_t memory = H5Screate_simple(table->columns > 0 ? 2 : 1, shape, NULL);
    H5Pset_type_conv_cb(properties, refuse_to_clamp, NULL);
    if (file_check(file, H5Sselect_hyperslab(stored, H5S_SELECT_SET, start, NULL, shape, NULL),
                   table->path) >= 0)
        file_check(file,
                   is_write
                       ? H5Dwrite(table->id, table->memory_type, memory, stored, properties, values)
                       : H5Dread(table->id, table->memory_type, memory, stored, properties, values),
                   table->path);
    file_release(file, memory);
    file_release(file, properties);
    file_release(file, stored);
    return file->status;
}

Status table_write(void *table, Range rows, void *values) {
    return transfer(table, rows, values, true);
}

Status table_read(void *table, Range rows, void *values) {
    return transfer(table, rows, values, false);
}

void table_save(File *file, const Tensor *tensor) {
    Table table = table_create(file, tensor->path, tensor);
    table_write(&table, (Range){0, tensor->rows}, tensor->memory);
    table_close(&table);
}

void table_load(File *file, Arena *arena, Tensor *tensor) {
    Table table = table_open(file, tensor->path, tensor);
    tensor->rows = table.rows;
    tensor->columns = table.columns;
    tensor->memory = NULL;
    if (file->status == PNSIM_OK) {
        tensor->memory = arena_alloc(arena, table.rows, tensor_row_bytes(tensor));
        file->status = arena_status(arena);
    }
    table_read(&table, (Range){0, table.rows}, tensor->memory);
    table_close(&table);
}

/* Every cell is as long as the longest text, so only a chunk of them is in memory at a time. */
static int64_t text_chunk_rows(int64_t rows, size_t cell_bytes) {
    return min64(rows, max64(1, CHUNK_BYTES / max64(1, (int64_t)cell_bytes)));
}

static void save_fixed_texts(File *file, const char *path, hid_t type, TextList texts) {
    const int64_t bytes = (int64_t)H5Tget_size(type), step = text_chunk_rows(texts.count, bytes);
    const bool compress = texts.count > 1 && texts.count * bytes > CHUNK_BYTES / 16;
    Table table = {file, path,        create(file, path, type, texts.count, 0, step, compress),
                   type, texts.count, 0};
    Arena scratch = {0};
    char *cells = NULL;
    if (file->status == PNSIM_OK)
        file->status = ARENA_NEW(&scratch, cells, step * bytes);
    for (int64_t first = 0; first < texts.count && file->status == PNSIM_OK; first += step) {
        const Range rows = {first, min64(step, texts.count - first)};
        for (int64_t i = 0; i < rows.count; i++)
            strncpy(cells + i * bytes, texts.items[first + i], bytes);
        table_write(&table, rows, cells);
    }
    arena_free(&scratch);
    table_close(&table);
}

static void save_variable_texts(File *file, const char *path, hid_t type, TextList texts) {
    Table table = {file, path,        create(file, path, type, texts.count, 0, 0, false),
                   type, texts.count, 0};
    table_write(&table, (Range){0, texts.count}, texts.items);
    texts_note_dataset(file, path, texts);
    table_close(&table);
}

/*
 * Every reader checks cells of a fixed length, so they come first. But they pad each text to the
 * longest, and one long text among many would cost time, disk and h5py's memory for all of them.
 */
void table_save_texts(File *file, const char *path, TextList texts) {
    if (!file_is_ready(file))
        return;
    int64_t longest = 0, total = 0;
    for (int64_t i = 0; i < texts.count; i++) {
        const int64_t length = (int64_t)strlen(texts.items[i]);
        longest = max64(longest, length);
        total += length;
    }
    const bool is_uneven =
        longest * texts.count - total > CHUNK_BYTES + MOST_MEAN_PADDING * texts.count;
    const hid_t type = texts_type(file, is_uneven ? H5T_VARIABLE : (size_t)longest + 1);
    if (is_uneven)
        save_variable_texts(file, path, type, texts);
    else
        save_fixed_texts(file, path, type, texts);
    file_release(file, type);
}

static Status read_fixed_texts(Table *table, Arena *scratch, Arena *arena, TextList *texts) {
    const size_t bytes = H5Tget_size(table->memory_type);
    const int64_t step = text_chunk_rows(table->rows, bytes - 1);
    char *cells = arena_alloc(scratch, step, bytes);
    TRY(arena_status(scratch));
    const char **items;
    TRY(ARENA_NEW(arena, items, table->rows));
    for (int64_t first = 0; first < table->rows; first += step) {
        const Range rows = {first, min64(step, table->rows - first)};
        TRY(table_read(table, rows, cells));
        for (int64_t i = 0; i < rows.count; i++) {
            const char *text = cells + (size_t)i * bytes;
            items[first + i] = *text ? arena_format(arena, "%s", text) : "";
        }
        TRY(arena_status(arena));
    }
    *texts = (TextList){items, table->rows};
    return PNSIM_OK;
}

void table_load_texts(File *file, const char *path, Arena *arena, TextList *texts) {
    *texts = (TextList){0};
    Table table = open_as(file, path, H5I_INVALID_HID);
    const hid_t stored = H5Dget_type(table.id);
    file_check(file, table.columns == 0 && H5Tget_class(stored) == H5T_STRING ? 0 : -1, path);
    table.memory_type = file_check(file, text_type_for(stored), path);
    Arena scratch = {0};
    if (H5Tis_variable_str(stored) > 0)
        *texts = texts_read_dataset(file, table.id, path, table.rows, arena);
    else if (file->status == PNSIM_OK)
        file->status = read_fixed_texts(&table, &scratch, arena, texts);
    arena_free(&scratch);
    file_release(file, table.memory_type);
    file_release(file, stored);
    table_close(&table);
}
