#include "plot/cells.h"

#include "record/chunks.h"
#include "record/table.h"

enum { MOST_DRAWN_NODES = 1000000000, WINS_AT_ONCE = 1 << 16 };

/* The chunks of the weights that were used last, as real values in the unit of the distances. */
typedef struct {
    Table table;
    int64_t chunk_rows, clock;
    double *units; /* of each column's raw value */
    int count;
    struct Chunk {
        Range nodes;
        int64_t used;
        float *values;
    } * chunks;
    int64_t *neighbours; /* room for those of one node */
    uint8_t *is_lost;    /* NULL where no node is */
} Weights;

static Status read_flags(Stored *stored, const char *path, int64_t count, uint8_t **flags) {
    Tensor tensor = {.path = path, .element = ELEMENT_INT64};
    table_load(&stored->file, &stored->arena, &tensor);
    file_check(&stored->file, tensor.rows == count && tensor.columns == 0 ? 0 : -1, path);
    TRY(stored->file.status);
    TRY(ARENA_NEW(&stored->arena, *flags, count));
    for (int64_t row = 0; row < count; row++)
        (*flags)[row] = ((const int64_t *)tensor.memory)[row] != 0;
    return PNSIM_OK;
}

Status plot_remap_nodes(Stored *stored) {
    Config *config = stored->config;
    const MachineConfig *machine = &config->machine;
    if (may_lose_nodes(config) || !file_has(&stored->file, "faults/pns"))
        return stored->file.status;
    uint8_t *is_dead;
    Living *living;
    TRY(read_flags(stored, "faults/pns", machine->pns, &is_dead));
    TRY(ARENA_NEW(&stored->arena, living, 1));
    TRY(living_create(is_dead, config_replica_pns(config), machine->split_inputs, &stored->arena,
                      living));
    config->living = living;
    file_check(&stored->file, living->count > 0 ? 0 : -1, "faults/pns");
    return stored->file.status;
}

/* Columns with factors of their own share no unit but the format's. */
static bool has_data_units(const Config *config) {
    return config->data.scale != SCALE_COLUMNS;
}

/* Only the first replica's chips have nodes of their own. */
static Status add_wins(Stored *stored, const Drawing *drawing, Summary *group) {
    const Config *config = stored->config;
    const int64_t chips = divide_up(config_replica_pns(config), config->machine.levels[0].size);
    int64_t *sums, *wins;
    TRY(ARENA_NEW(&stored->arena, sums, chips));
    TRY(ARENA_NEW(&stored->arena, wins, WINS_AT_ONCE));
    Table table = table_open(&stored->file, "metrics/wins", &(Tensor){.element = ELEMENT_INT64});
    file_check(&stored->file, table.rows == drawing->nodes && table.columns == 0 ? 0 : -1,
               table.path);
    for (int64_t first = 0; first < drawing->nodes; first += WINS_AT_ONCE) {
        const Range nodes = {first, min64(WINS_AT_ONCE, drawing->nodes - first)};
        if (table_read(&table, nodes, wins) != PNSIM_OK)
            break;
        for (int64_t i = 0; i < nodes.count; i++)
            sums[drawing->cell(drawing, first + i).chip] += wins[i];
    }
    table_close(&table);
    for (int64_t chip = 0; chip < chips; chip++) {
        const char *name = arena_format(&stored->arena, "%lld", (long long)chip);
        TRY(arena_status(&stored->arena));
        summary_count(group, name, sums[chip]);
    }
    return stored->file.status;
}

Status plot_describe_cells(Stored *stored, const Drawing *drawing, Summary *group) {
    if (drawing->nodes > MOST_DRAWN_NODES)
        return INVALID("%s: a map of more than %d nodes is too large to draw", stored->file.path,
                       MOST_DRAWN_NODES);
    summary_text(group, "distance_unit",
                 has_data_units(stored->config) ? "data units" : "scaled units");
    if (stored_lost_nodes(stored) > 0)
        summary_count(group, "lost_at",
                      stored->config->faults.at == FAULTS_AT_END
                          ? pnsim_summary_count(stored->summary, "presentations")
                          : stored->config->faults.at);
    return file_has(&stored->file, "machine/chip_places")
               ? add_wins(stored, drawing, summary_group(group, "wins_per_chip"))
               : PNSIM_OK;
}

static Status weights_open(Weights *weights, Stored *stored, const Drawing *drawing) {
    const Columns *inputs = &stored->schema.inputs;
    const Tensor like = {
        .element = ELEMENT_WORD, .format = {.is_float = true}, .columns = inputs->count};
    const Format format = model_kind(stored->config)->layout(stored->config).format;
    /* A node needs its own chunk, and at most one for each neighbour. */
    *weights = (Weights){.table = table_open(&stored->file, drawing->array, &like),
                         .chunk_rows = chunk_rows(&like),
                         .count = drawing->most_neighbours + 1};
    const bool fits =
        weights->table.rows == drawing->nodes && weights->table.columns == inputs->count;
    file_check(&stored->file, fits ? 0 : -1, weights->table.path);
    TRY(stored->file.status);
    if (stored_lost_nodes(stored) > 0)
        TRY(read_flags(stored, LOST_NODES_PATH, drawing->nodes, &weights->is_lost));
    TRY(ARENA_NEW(&stored->arena, weights->chunks, weights->count));
    TRY(ARENA_NEW(&stored->arena, weights->neighbours, drawing->most_neighbours));
    TRY(ARENA_NEW(&stored->arena, weights->units, inputs->count));
    for (int64_t i = 0; i < inputs->count; i++)
        weights->units[i] = ldexp(1, format.is_float ? 0 : -format.fraction) /
                            (has_data_units(stored->config) ? inputs->factor[i] : 1);
    for (int i = 0; i < weights->count; i++)
        TRY(ARENA_NEW(&stored->arena, weights->chunks[i].values,
                      min64(weights->chunk_rows, drawing->nodes) * inputs->count));
    return PNSIM_OK;
}

/* A failure to read sticks to the file. */
static const float *weights_of(Weights *weights, int64_t node) {
    struct Chunk *found = NULL, *oldest = weights->chunks;
    for (struct Chunk *chunk = oldest; !found && chunk < weights->chunks + weights->count; chunk++)
        if (node >= chunk->nodes.first && node < range_end(chunk->nodes))
            found = chunk;
        else if (chunk->used < oldest->used)
            oldest = chunk;
    if (!found) {
        const int64_t first = node - node % weights->chunk_rows;
        found = oldest;
        found->nodes = (Range){first, min64(weights->chunk_rows, weights->table.rows - first)};
        table_read(&weights->table, found->nodes, found->values);
    }
    found->used = ++weights->clock;
    return found->values + (node - found->nodes.first) * weights->table.columns;
}

static float mean_distance(Weights *weights, const Drawing *drawing, int64_t node) {
    const uint8_t *is_lost = weights->is_lost;
    const int listed =
        is_lost && is_lost[node] ? 0 : drawing->neighbours(drawing, node, weights->neighbours);
    int count = 0;
    for (int n = 0; n < listed; n++)
        if (!is_lost || !is_lost[weights->neighbours[n]])
            weights->neighbours[count++] = weights->neighbours[n];
    const float *own = weights_of(weights, node);
    double sum = 0;
    for (int n = 0; n < count; n++) {
        const float *other = weights_of(weights, weights->neighbours[n]);
        double squares = 0;
        for (int64_t i = 0; i < weights->table.columns; i++) {
            const double gap = ((double)own[i] - other[i]) * weights->units[i];
            squares += gap * gap;
        }
        sum += sqrt(squares);
    }
    return count > 0 ? (float)(sum / count) : NAN;
}

Status plot_write_cells(Stored *stored, const Drawing *drawing, FILE *out) {
    Weights weights;
    const Status status = weights_open(&weights, stored, drawing);
    for (int64_t node = 0; status == PNSIM_OK && node < drawing->nodes; node++) {
        PnsimCell cell = drawing->cell(drawing, node);
        cell.distance = mean_distance(&weights, drawing, node);
        if (stored->file.status != PNSIM_OK || fwrite(&cell, sizeof cell, 1, out) != 1)
            break;
    }
    table_close(&weights.table);
    return status != PNSIM_OK ? status : stored->file.status;
}
