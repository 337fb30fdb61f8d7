/* This is what a result file holds of a map. */
#include <inttypes.h>
#include <string.h>

#include "models/kohonen/map.h"

static void get_weights(const Tensor *tensor, Range local_rows, void *values) {
    const Map *map = tensor->owner;
    codebook_get(map->codebook, local_rows, values);
}

static void put_weights(const Tensor *tensor, Range local_rows, const void *values) {
    Map *map = tensor->owner;
    codebook_put(map->codebook, local_rows, values);
}

static void get_lost(const Tensor *tensor, Range local_rows, void *values) {
    const Map *map = tensor->owner;
    for (int64_t row = 0; row < local_rows.count; row++)
        ((int64_t *)values)[row] = codebook_is_lost(map->codebook, local_rows.first + row);
}

static void put_lost(const Tensor *tensor, Range local_rows, const void *values) {
    Map *map = tensor->owner;
    for (int64_t row = 0; row < local_rows.count; row++)
        if (((const int64_t *)values)[row])
            codebook_lose(map->codebook, local_rows.first + row);
}

/* Room for the whole run was made at the start. */
static Status resize_presented(Tensor *tensor, int64_t rows) {
    const Map *map = tensor->owner;
    if (rows > map->presented.capacity)
        return INVALID("/%s has %" PRId64 " rows, more than the run's presentations", tensor->path,
                       rows);
    tensor->rows = rows;
    return PNSIM_OK;
}

static Tensor inputs_tensor(const Map *map, const char *path, int64_t rows, Word *memory) {
    return (Tensor){.path = path,
                    .unit = "scaled input",
                    .element = ELEMENT_WORD,
                    .format = map->shape.format,
                    .rows = rows,
                    .columns = map->shape.inputs,
                    .memory = memory};
}

static void add_per_node(TensorList *list, Map *map, Tensor tensor, bool in_snapshots) {
    tensor.spread = true;
    tensor.in_snapshots = in_snapshots;
    tensor.share = map->shape.share;
    tensor.owner = map;
    tensor_add(list, tensor);
}

static void add_per_presentation(TensorList *list, Map *map, Tensor tensor) {
    tensor.resize = resize_presented;
    tensor.owner = map;
    tensor_add(list, tensor);
}

static Tensor settings_tensor(const char *path, int64_t rows, Setting *memory) {
    return (Tensor){.path = path,
                    .unit = "rate, radius, alpha, beta, stretch",
                    .element = ELEMENT_DOUBLE,
                    .rows = rows,
                    .columns = sizeof(Setting) / sizeof(double),
                    .memory = memory};
}

static void list_batch(Map *map, TensorList *list) {
    BatchSums *sums = &map->trainer->sums;
    Tensor totals =
        counts_tensor("state/batch_sums", "raw inputs times shares, then shares",
                      sums->lattice.nodes, sums->totals + map->trainer->owned.first * sums->width);
    totals.columns = sums->width;
    /* Between batches all are zero, and a file has none. A map that has not begun may read some. */
    totals.found = &map->trainer->has_stored_sums;
    if (map->counts.updated < map->counts.presented || !map->has_begun)
        add_per_node(list, map, totals, false);
    tensor_add(list, settings_tensor("state/batch_schedules", 1, &sums->setting));
}

/* These are the user's rows, so a file keeps only those whose updates still wait. */
static void get_waiting_inputs(const Tensor *tensor, Range places, void *values) {
    const Map *map = tensor->owner;
    const int64_t length = map->pipeline.length, bytes = tensor_row_bytes(tensor);
    memset(values, 0, (size_t)(places.count * bytes));
    for (int64_t waiting = map->counts.updated; waiting < map->counts.presented; waiting++) {
        const int64_t place = waiting % length, row = place - places.first;
        if (row >= 0 && row < places.count)
            memcpy((char *)values + row * bytes, map->pipeline.inputs + place * tensor->columns,
                   (size_t)bytes);
    }
}

static void put_waiting_inputs(const Tensor *tensor, Range places, const void *values) {
    const Map *map = tensor->owner;
    memcpy(map->pipeline.inputs + places.first * tensor->columns, values,
           (size_t)(places.count * tensor_row_bytes(tensor)));
}

static void list_waiting(Map *map, TensorList *list) {
    const Pipeline *ring = &map->pipeline;
    Tensor inputs = inputs_tensor(map, "state/waiting_inputs", ring->length, NULL);
    inputs.get = get_waiting_inputs;
    inputs.put = put_waiting_inputs;
    inputs.owner = map;
    tensor_add(list, inputs);
    tensor_add(list, counts_tensor("state/waiting_winners", "node", ring->length, ring->winners));
    tensor_add(list, settings_tensor("state/waiting_schedules", ring->length, ring->settings));
}

/* Evaluation finds them, so a checkpoint may have none, and a resume needs none. */
static void list_classes(Map *map, TensorList *list) {
    const bool is_stored = !map->setup.rows;
    if (!map->classes || !(is_stored || map->has_classes))
        return;
    Tensor classes = counts_tensor("classes/map", "class number", map->neighbourhood.lattice.nodes,
                                   map->classes);
    classes.found = &map->has_classes;
    add_per_node(list, map, classes, false);
}

void kohonen_list(Model *model, TensorList *list) {
    Map *map = (Map *)model;
    const int64_t nodes = map->neighbourhood.lattice.nodes;
    Tensor weights = inputs_tensor(map, "weights/map", nodes, NULL);
    weights.get = get_weights;
    weights.put = put_weights;
    add_per_node(list, map, weights, true);
    add_per_node(list, map, counts_tensor("metrics/wins", "presentations", nodes, map->wins), true);
    list_classes(map, list);
    Tensor lost = counts_tensor(LOST_NODES_PATH, LOST_NODES_UNIT, nodes, NULL);
    lost.get = get_lost;
    lost.put = put_lost;
    if (map->shape.may_lose_nodes)
        add_per_node(list, map, lost, false);

    tensor_add(list, counts_tensor("state/map_counts", "presentations",
                                   sizeof(MapCounters) / sizeof(int64_t), &map->counts));
    tensor_add(list, (Tensor){.path = "state/error_sum",
                              .unit = "raw distance",
                              .element = ELEMENT_DOUBLE,
                              .rows = 1,
                              .memory = &map->error_sum});
    if (map->config->delay > 0)
        list_waiting(map, list);
    if (map->trainer)
        list_batch(map, list);
    if (map->setup.config->record.winners) {
        const int64_t rows = clamp64(map->counts.presented, 0, map->presented.capacity);
        add_per_presentation(list, map,
                             inputs_tensor(map, "presented/inputs", rows, map->presented.inputs));
        add_per_presentation(
            list, map, counts_tensor("presented/winners", "node", rows, map->presented.winners));
    }
}

/* Within the limits of the keys; a NaN is not. */
static bool is_possible(const Setting *setting, const KohonenConfig *config) {
    const double values[] = {setting->rate, setting->radius, setting->alpha, setting->beta,
                             setting->stretch};
    for (int i = 0; i < COUNT_OF(values); i++)
        if (!(values[i] >= 0 && values[i] <= INT32_MAX))
            return false;
    return setting->rate <= 2 && (config->rule != RULE_SHIFT || setting->stretch >= 1);
}

static Status check_batch(const Map *map) {
    const MapCounters *counts = &map->counts;
    const Config *config = map->setup.config;
    const bool is_over = counts->presented == config->presentations;
    if (is_over ? counts->updated != counts->presented
                : !is_between(counts->updated, 0, counts->presented) ||
                      counts->updated % map->config->batch != 0 ||
                      batch_end(config, counts->updated) <= counts->presented)
        return refuse_state("state/map_counts");
    if (counts->updated == counts->presented)
        return PNSIM_OK;
    if (!is_possible(&map->trainer->sums.setting, map->config))
        return refuse_state("state/batch_schedules");
    const bool is_sound =
        map->trainer->has_stored_sums &&
        batch_sums_are_possible(&map->trainer->sums, counts->presented - counts->updated);
    return is_sound ? PNSIM_OK : refuse_state("state/batch_sums");
}

Status kohonen_resume(Model *model) {
    Map *map = (Map *)model;
    map->has_begun = true;
    const MapCounters *counts = &map->counts;
    const Pipeline *ring = &map->pipeline;
    const int64_t presented = counts->presented;
    if (!is_between(presented, 0, map->setup.config->presentations) ||
        counts->decided != presented || !is_between(counts->errors, 0, presented))
        return refuse_state("state/map_counts");
    if (trains_in_batches(map->config))
        return check_batch(map);
    if (!is_between(counts->updated, max64(presented - map->config->delay, 0), presented))
        return refuse_state("state/map_counts");
    for (int64_t waiting = counts->updated; waiting < presented; waiting++) {
        const int64_t place = waiting % ring->length;
        if (!is_between(ring->winners[place], 0, map->neighbourhood.lattice.nodes - 1))
            return refuse_state("state/waiting_winners");
        if (!is_possible(&ring->settings[place], map->config))
            return refuse_state("state/waiting_schedules");
    }
    return PNSIM_OK;
}
