#include "run/init.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "data/readers/reader.h"
#include "data/scaling.h"
#include "record/chunks.h"
#include "run/init_earlier.h"
#include "run/provenance.h"

/* Rank 0's source of one tensor after another. */
typedef struct {
    const Config *config;
    const Schema *schema;
    WeightLayout layout;
    bool is_codebook, is_earlier_run;
    Earlier earlier;

    const Tensor *tensor;
    int64_t layer;
    DataConfig keys;
    RawTable table;
    Schema table_schema;
    double *reals; /* of a chunk */
    int64_t saturated;
    Arena arena;
} Origin;

const Init *init_of(const Config *config) {
    static const Init none = {.kind = INIT_RANDOM};
    const Init *init = model_kind(config)->layout(config).init;
    return init ? init : &none;
}

static uint64_t hash_file(uint64_t hash, const char *path) {
    char block[1 << 16];
    FILE *file = fopen(path, "rbe");
    if (!file)
        return hash;
    while (!feof(file) && !ferror(file))
        hash = hash_bytes(hash, block, (int64_t)fread(block, 1, sizeof block, file));
    fclose(file);
    return hash;
}

Status init_fingerprint(const Config *config, Arena *scratch, uint64_t *hash) {
    const TextList paths = init_of(config)->paths;
    *hash = 0;
    for (int64_t i = 0; i < paths.count; i++)
        *hash = hash_file(*hash, paths.items[i]);
    const int64_t layers = paths.count == 1 ? model_kind(config)->layout(config).layers : 0;
    for (int64_t layer = 0; layer < layers; layer++) {
        const char *path = layer_file_path(paths.items[0], layer, scratch);
        TRY(arena_status(scratch));
        *hash = hash_file(*hash, path);
    }
    return PNSIM_OK;
}

static bool is_earlier_run(const Init *init) {
    bool is_hdf5 = false;
    H5E_BEGIN_TRY {
        is_hdf5 = init->paths.count == 1 && H5Fis_hdf5(init->paths.items[0]) > 0;
    }
    H5E_END_TRY;
    return is_hdf5;
}

static Status blame_init(const Config *config, Status status) {
    return status == PNSIM_INVALID ? CONFIG_INVALID(config, init_of(config), "%s", pnsim_error())
                                   : status;
}

/* ---- The shape ---- */

typedef struct {
    bool is_known;
    WeightShape shape;
} FoundShape;

static Status keep_shape(WeightShape shape, Arena *arena, FoundShape *found) {
    const IntegerList sizes = shape.sizes;
    shape.sizes.items = arena_copy(arena, sizes.items, sizes.count, sizeof *sizes.items);
    *found = (FoundShape){true, shape};
    return arena_status(arena);
}

static Status read_earlier_shape(Config *config, const char *path, FoundShape *found) {
    Stored stored;
    Status status = stored_open(&stored, path);
    const Config *old = stored.config;
    if (status == PNSIM_OK && old->model == config->model)
        status = keep_shape(model_kind(old)->layout(old).shape, &config->arena, found);
    return stored_close(&stored, status);
}

static Status read_shape(Config *config, const WeightLayout *layout, FoundShape *found) {
    const char *path = layout->init->paths.items[0];
    const bool is_map = layout_is_map(layout);
    struct stat facts;
    if (stat(source_file(path, &config->arena), &facts) != 0)
        return is_map && layout->lacks_sizes ? INVALID("%s: %s", path, strerror(errno)) : PNSIM_OK;
    if (!S_ISREG(facts.st_mode)) /* a pipe can be read only once */
        return PNSIM_OK;
    if (is_earlier_run(layout->init))
        return read_earlier_shape(config, path, found);
    const Grid grid = is_map ? codebook_grid(path) : (Grid){0};
    const int64_t sizes[] = {grid.rows, grid.columns};
    const bool is_line = grid.rows == 1 && !grid.is_hexagonal;
    const WeightShape shape = {{sizes + is_line, 2 - is_line}, .is_hexagonal = grid.is_hexagonal};
    return grid.rows > 0 ? keep_shape(shape, &config->arena, found) : PNSIM_OK;
}

static Status share_shape(Transport *transport, Arena *arena, FoundShape *found) {
    IntegerList *shared = &found->shape.sizes;
    const int64_t *read = shared->items;
    transport_broadcast(transport, 0, found, sizeof *found);
    int64_t *sizes;
    TRY(transport_agree(transport, ARENA_NEW(arena, sizes, shared->count)));
    for (int64_t i = 0; read && i < shared->count; i++)
        sizes[i] = read[i];
    transport_broadcast(transport, 0, sizes, shared->count * (int64_t)sizeof *sizes);
    shared->items = sizes;
    return PNSIM_OK;
}

Status init_fill_shape(Design *design, Transport *transport) {
    Config *config = design->config;
    const ModelKind *kind = design->kind;
    const WeightLayout layout = kind->layout(config);
    const bool lacks_shape = layout.lacks_sizes || layout.lacks_lattice || layout.lacks_other;
    if (!layout.init || layout.init->paths.count != 1 || !lacks_shape)
        return PNSIM_OK;
    FoundShape found = {0};
    const Status status = transport->rank == 0 ? read_shape(config, &layout, &found) : PNSIM_OK;
    TRY(blame_init(config, transport_agree(transport, status)));
    TRY(share_shape(transport, &config->arena, &found));
    if (!found.is_known)
        return PNSIM_OK;
    kind->take_shape(config, found.shape);
    return design_encode(design);
}

/* ---- The weights ---- */

static Status open_origin(Origin *origin) {
    const TextList paths = origin->layout.init->paths;
    origin->is_earlier_run = is_earlier_run(origin->layout.init);
    return origin->is_earlier_run
               ? earlier_open(&origin->earlier, paths.items[0], origin->config, origin->schema)
               : PNSIM_OK;
}

/* One name also stands for the layers' files that `export` made of it. */
static Status find_path(Origin *origin, const char **path) {
    const TextList paths = origin->layout.init->paths;
    const int64_t layers = max64(origin->layout.layers, 1);
    if (paths.count == 1 && !origin->is_codebook) {
        *path = array_file_path(paths.items[0], origin->tensor->path, &origin->arena);
        if (!*path || access(*path, F_OK) == 0)
            return arena_status(&origin->arena);
    }
    if (paths.count != layers)
        return INVALID("takes a result file or %ld table%s, not %ld", layers,
                       layers == 1 ? "" : "s, one per layer", paths.count);
    *path = paths.items[origin->layer];
    return PNSIM_OK;
}

static Status check_shape(const Origin *origin) {
    const RawTable *table = &origin->table;
    const WeightLayout *layout = &origin->layout;
    const IntegerList map = layout->shape.sizes;
    const Grid grid = layout_is_map(layout) ? table->grid : (Grid){0};
    if (grid.rows > 1 && grid.columns > 1 &&
        (map.count != 2 || map.items[0] != grid.rows || map.items[1] != grid.columns))
        return INVALID("%s: has %ld rows of %ld nodes; set %s to [%ld, %ld]", table->request.name,
                       grid.rows, grid.columns, layout->sizes_key, grid.rows, grid.columns);
    if (grid.is_hexagonal && map.count == 2 && layout->lacks_lattice)
        return INVALID("%s: is hexagonal; set %s.lattice", table->request.name,
                       config_word(origin->config, &origin->config->model));
    if (table->rows != origin->tensor->rows)
        return INVALID("%s: has %ld rows, but the %s has %ld nodes", table->request.name,
                       table->rows, origin->is_codebook ? "map" : "layer", origin->tensor->rows);
    return PNSIM_OK;
}

static Status open_tensor(Origin *origin) {
    const Tensor *tensor = origin->tensor;
    TRY(ARENA_RESIZE(&origin->arena, origin->reals, chunk_rows(tensor) * tensor->columns));
    if (origin->layout.init->kind != INIT_FILES || origin->is_earlier_run)
        return PNSIM_OK;
    const char *path;
    TRY(find_path(origin, &path));
    /* A doubtful first row is taken as weights: a header would show as one row too many. */
    origin->keys = (DataConfig){.header = HEADER_ABSENT, .decimal = origin->config->data.decimal};
    origin->table_schema.inputs =
        (Columns){.count = tensor->columns,
                  .names = origin->is_codebook ? origin->schema->inputs.names : NULL};
    arena_free(&origin->table.arena);
    origin->table =
        (RawTable){.request = {path, &origin->keys, WANT_INPUTS, .trained = &origin->table_schema}};
    TRY(raw_table_read_file(&origin->table));
    return check_shape(origin);
}

static void read_given(Origin *origin, Range rows) {
    double *real = origin->reals;
    for (int64_t row = rows.first; row < range_end(rows); row++) {
        const double *given = origin->table.rows ? raw_table_row(&origin->table, row) : NULL;
        for (int64_t i = 0; i < origin->tensor->columns; i++) {
            const double value = given ? given[i] : origin->layout.init->constant;
            *real++ =
                origin->is_codebook ? scale_to_format(&origin->schema->inputs, i, value) : value;
        }
    }
}

static Status give_chunk(void *context, Range rows, void *values) {
    Origin *origin = context;
    Word *words = values;
    const Tensor *tensor = origin->tensor;
    if (origin->is_earlier_run)
        TRY(earlier_read(&origin->earlier, tensor, origin->layer, rows, origin->reals));
    else
        read_given(origin, rows);
    const bool must_fit =
        origin->is_codebook && !origin->is_earlier_run && origin->config->data.scale == SCALE_NONE;
    const Interval reach = format_reach(tensor->format);
    for (int64_t i = 0; i < rows.count * tensor->columns; i++) {
        const double real = origin->reals[i], held = fmax(reach.low, fmin(real, reach.high));
        char text[REAL_TEXT_BYTES], name[FORMAT_NAME_BYTES];
        if (held != real && must_fit)
            return INVALID("%s, for node %ld, is beyond the range of %s", real_to_text(real, text),
                           rows.first + i / tensor->columns, format_name(tensor->format, name));
        origin->saturated += held != real;
        words[i] = word_within_reach(held, tensor->format);
    }
    return PNSIM_OK;
}

static Status fill_tensors(Origin *origin, Transport *transport, const TensorList *tensors) {
    const bool reads = transport->rank == 0;
    TRY(transport_agree(transport, reads ? open_origin(origin) : PNSIM_OK));
    for (const Tensor *tensor = tensors->first; tensor; tensor = tensor->next) {
        if (!tensor_is_weights(tensor))
            continue;
        origin->tensor = tensor;
        TRY(transport_agree(transport, reads ? open_tensor(origin) : PNSIM_OK));
        TRY(chunks_scatter(transport, tensor, give_chunk, origin));
        origin->layer++;
    }
    if (origin->saturated > 0)
        notice("saturated %ld first weight%s beyond the range of the format", origin->saturated,
               origin->saturated == 1 ? "" : "s");
    return PNSIM_OK;
}

Status init_weights(const Config *config, const Schema *schema, Transport *transport,
                    const TensorList *tensors) {
    const WeightLayout layout = model_kind(config)->layout(config);
    Origin origin = {config, schema, layout, .is_codebook = layout.layers == 0};
    Status status = fill_tensors(&origin, transport, tensors);
    if (origin.is_earlier_run)
        status = stored_close(&origin.earlier.stored, status);
    arena_free(&origin.table.arena);
    arena_free(&origin.arena);
    return blame_init(config, transport_agree(transport, status));
}
