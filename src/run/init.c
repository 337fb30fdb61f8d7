#include "run/init.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "data/readers/reader.h"
#include "data/scaling.h"
#include "record/chunks.h"
#include "run/export.h"
#include "run/init_earlier.h"

/* Rank 0's source of one tensor after another. */
typedef struct {
    const Config *config;
    const Schema *schema;
    const Init *init;
    bool is_map, is_earlier_run;
    Earlier earlier;

    const Tensor *tensor;
    int64_t layer;
    DataConfig keys;
    RawTable table;
    Schema layer_schema;
    double *reals; /* of a chunk */
    int64_t saturated;
    Arena arena;
} Origin;

const Init *init_of(const Config *config) {
    static const Init none = {.kind = INIT_RANDOM};
    return config->model == MODEL_KOHONEN    ? &config->kohonen.init
           : config->model == MODEL_BACKPROP ? &config->backprop.init
                                             : &none;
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
    const bool may_be_parts = paths.count == 1 && config->model == MODEL_BACKPROP;
    for (int64_t layer = 0; may_be_parts && layer <= config->backprop.hidden.count; layer++) {
        char array[MESSAGE_BYTES];
        snprintf(array, sizeof array, "weights/layer%ld", layer + 1);
        const char *path = export_part_path(paths.items[0], array, scratch);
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
    bool is_known, is_hexagonal, wraps;
    IntegerList sizes; /* of a map's axes, or of the hidden layers */
} InitShape;

static Status keep_sizes(IntegerList sizes, Arena *arena, InitShape *shape) {
    shape->is_known = true;
    shape->sizes.items = arena_copy(arena, sizes.items, sizes.count, sizeof *sizes.items);
    shape->sizes.count = sizes.count;
    return arena_status(arena);
}

static Status read_earlier_shape(Config *config, const char *path, InitShape *shape) {
    Stored stored;
    Status status = stored_open(&stored, path);
    const Config *old = stored.config;
    if (status == PNSIM_OK && old->model == config->model) {
        shape->is_hexagonal = old->kohonen.lattice == LATTICE_HEXAGONAL;
        shape->wraps = old->kohonen.wrap;
        status = keep_sizes(old->model == MODEL_KOHONEN ? old->kohonen.map : old->backprop.hidden,
                            &config->arena, shape);
    }
    return stored_close(&stored, status);
}

static Status read_shape(Config *config, InitShape *shape) {
    const char *path = init_of(config)->paths.items[0];
    const bool is_map = config->model == MODEL_KOHONEN;
    struct stat facts;
    if (stat(source_file(path, &config->arena), &facts) != 0)
        return is_map && !config_is_set(config, &config->kohonen.map)
                   ? INVALID("%s: %s", path, strerror(errno))
                   : PNSIM_OK;
    if (!S_ISREG(facts.st_mode)) /* a pipe can be read only once */
        return PNSIM_OK;
    if (is_earlier_run(init_of(config)))
        return read_earlier_shape(config, path, shape);
    const Grid grid = is_map ? codebook_grid(path) : (Grid){0};
    const int64_t sizes[] = {grid.rows, grid.columns};
    const bool is_line = grid.rows == 1 && !grid.is_hexagonal;
    shape->is_hexagonal = grid.is_hexagonal;
    return grid.rows > 0
               ? keep_sizes((IntegerList){sizes + is_line, 2 - is_line}, &config->arena, shape)
               : PNSIM_OK;
}

static Status share_shape(Transport *transport, Arena *arena, InitShape *shape) {
    const int64_t *read = shape->sizes.items;
    transport_broadcast(transport, 0, shape, sizeof *shape);
    int64_t *sizes;
    TRY(transport_agree(transport, ARENA_NEW(arena, sizes, shape->sizes.count)));
    for (int64_t i = 0; read && i < shape->sizes.count; i++)
        sizes[i] = read[i];
    transport_broadcast(transport, 0, sizes, shape->sizes.count * (int64_t)sizeof *sizes);
    shape->sizes.items = sizes;
    return PNSIM_OK;
}

static bool lacks_shape(const Config *config) {
    const KohonenConfig *map = &config->kohonen;
    if (config->model != MODEL_KOHONEN)
        return !config_is_set(config, &config->backprop.hidden);
    return !config_is_set(config, &map->map) || !config_is_set(config, &map->lattice) ||
           !config_is_set(config, &map->wrap);
}

Status init_fill_shape(Config *config, Transport *transport) {
    if (init_of(config)->paths.count != 1 || !lacks_shape(config))
        return PNSIM_OK;
    InitShape shape = {0};
    const Status status = transport->rank == 0 ? read_shape(config, &shape) : PNSIM_OK;
    TRY(blame_init(config, transport_agree(transport, status)));
    TRY(share_shape(transport, &config->arena, &shape));
    if (shape.is_known && config->model == MODEL_BACKPROP) {
        CONFIG_DERIVE(config, backprop.hidden, shape.sizes);
    } else if (shape.is_known) {
        CONFIG_DERIVE(config, kohonen.map, shape.sizes);
        if (shape.is_hexagonal && config->kohonen.map.count == 2)
            CONFIG_DERIVE(config, kohonen.lattice, LATTICE_HEXAGONAL);
        if (shape.wraps)
            CONFIG_DERIVE(config, kohonen.wrap, true);
    }
    return PNSIM_OK;
}

/* ---- The weights ---- */

static Status open_origin(Origin *origin) {
    const TextList paths = origin->init->paths;
    origin->is_earlier_run = is_earlier_run(origin->init);
    return origin->is_earlier_run
               ? earlier_open(&origin->earlier, paths.items[0], origin->config, origin->schema)
               : PNSIM_OK;
}

/* One name also stands for the layers' files that `export` made of it. */
static Status find_path(Origin *origin, const char **path) {
    const TextList paths = origin->init->paths;
    const int64_t layers = origin->is_map ? 1 : origin->config->backprop.hidden.count + 1;
    if (paths.count == 1 && !origin->is_map) {
        *path = export_part_path(paths.items[0], origin->tensor->path, &origin->arena);
        if (!*path || access(*path, F_OK) == 0)
            return arena_status(&origin->arena);
    }
    if (paths.count != layers)
        return INVALID("takes a result file or %ld table%s, not %ld", layers,
                       layers == 1 ? "" : "s, one a layer", paths.count);
    *path = paths.items[origin->layer];
    return PNSIM_OK;
}

static Status check_shape(const Origin *origin) {
    const RawTable *table = &origin->table;
    const Config *config = origin->config;
    const IntegerList map = config->kohonen.map;
    const Grid grid = origin->is_map ? table->grid : (Grid){0};
    if (grid.rows > 1 && grid.columns > 1 &&
        (map.count != 2 || map.items[0] != grid.rows || map.items[1] != grid.columns))
        return INVALID("%s: has %ld rows of %ld nodes; set kohonen.map to [%ld, %ld]",
                       table->request.name, grid.rows, grid.columns, grid.rows, grid.columns);
    if (grid.is_hexagonal && map.count == 2 && !config_is_set(config, &config->kohonen.lattice))
        return INVALID("%s: is hexagonal; set kohonen.lattice", table->request.name);
    if (table->rows != origin->tensor->rows)
        return INVALID("%s: has %ld rows, but the %s has %ld nodes", table->request.name,
                       table->rows, origin->is_map ? "map" : "layer", origin->tensor->rows);
    return PNSIM_OK;
}

static Status open_tensor(Origin *origin) {
    const Tensor *tensor = origin->tensor;
    TRY(ARENA_RESIZE(&origin->arena, origin->reals, chunk_rows(tensor) * tensor->columns));
    if (origin->init->kind != INIT_FILES || origin->is_earlier_run)
        return PNSIM_OK;
    const char *path;
    TRY(find_path(origin, &path));
    /* A doubtful first row is taken as weights: a header would show as one row too many. */
    origin->keys = (DataConfig){.header = HEADER_ABSENT, .decimal = origin->config->data.decimal};
    origin->layer_schema.inputs.count = tensor->columns;
    arena_free(&origin->table.arena);
    origin->table =
        (RawTable){.request = {path, &origin->keys, WANT_INPUTS,
                               .trained = origin->is_map ? origin->schema : &origin->layer_schema}};
    TRY(raw_table_read_file(&origin->table));
    return check_shape(origin);
}

static void read_given(Origin *origin, Range rows) {
    double *real = origin->reals;
    for (int64_t row = rows.first; row < range_end(rows); row++) {
        const double *given = origin->table.rows ? raw_table_row(&origin->table, row) : NULL;
        for (int64_t i = 0; i < origin->tensor->columns; i++) {
            const double value = given ? given[i] : origin->init->constant;
            *real++ = origin->is_map ? scale_to_format(&origin->schema->inputs, i, value) : value;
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
        origin->is_map && !origin->is_earlier_run && origin->config->data.scale == SCALE_NONE;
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
    Origin origin = {config, schema, init_of(config), .is_map = config->model == MODEL_KOHONEN};
    Status status = fill_tensors(&origin, transport, tensors);
    if (origin.is_earlier_run)
        status = stored_close(&origin.earlier.stored, status);
    arena_free(&origin.table.arena);
    arena_free(&origin.arena);
    return blame_init(config, transport_agree(transport, status));
}
