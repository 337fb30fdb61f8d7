/* A trained map answers a row with the winner, its place on each axis, its distance and class. */
#include "models/kohonen/map.h"

static int64_t output_count(const Map *map) {
    return map->config->map.count + 2 + map->has_classes;
}

static Status check_classes(const Map *map) {
    for (int64_t i = 0; map->has_classes && i < map->shape.count; i++)
        if (!is_between(map->classes[i], 0, map->setup.schema->classes.count - 1))
            return refuse_state("classes/map");
    return PNSIM_OK;
}

Status kohonen_outputs(Model *model, Arena *arena, Outputs *outputs) {
    const Map *map = (Map *)model;
    TRY(transport_agree(map->setup.transport, check_classes(map)));
    const int64_t axes = map->config->map.count;
    const char **names;
    TRY(ARENA_NEW(arena, names, axes + 3));
    names[0] = "winner";
    for (int64_t axis = 1; axis <= axes; axis++)
        names[axis] = arena_format(arena, "axis%d", (int)axis);
    names[axes + 1] = "distance";
    names[axes + 2] = "class";
    *outputs = (Outputs){.names = {names, output_count(map)},
                         .class_column = map->has_classes ? axes + 2 : -1,
                         .text_column = -1,
                         .whole_columns = axes + 1};
    return arena_status(arena);
}

static void search_every_node(ShortDistance form, Codebook *codebook, const InputQueue *queue,
                              Ranked *candidates) {
    Match nearest[SEARCHED_TOGETHER];
    codebook_nearest_all(codebook, queue, nearest);
    for (int64_t at = 0; at < queue->count; at++) {
        if (form.leading > 0) {
            codebook_present(codebook, queued_input(queue, at));
            nearest[at] = short_distance_winner(form, codebook, nearest[at]);
        }
        candidates[at] = candidate_of(nearest[at]);
    }
}

void find_candidates(ShortDistance form, Codebook *codebook, Shortlist *shortlist,
                     const InputQueue *queue, Ranked *candidates) {
    for (int64_t first = 0; first < queue->count; first += SEARCHED_TOGETHER) {
        const InputQueue part = queue_part(queue, first, SEARCHED_TOGETHER);
        if (shortlist)
            shortlist_candidates(shortlist, form, &part, candidates + first, NULL);
        else
            search_every_node(form, codebook, &part, candidates + first);
    }
}

void kohonen_winners(Map *map, const InputQueue *queue, Ranked *winners) {
    find_candidates((ShortDistance){0}, map->codebook, map->shortlist, queue, winners);
    transport_least(map->setup.transport, winners, queue->count);
}

static double distance_to(Map *map, Metric metric, const float *row, int64_t local) {
    const Word *weights = map_weights(map, local);
    const Format format = map->shape.format;
    const double step = 1 / (double)(INT64_C(1) << format.fraction);
    double sum = 0;
    for (int64_t i = 0; i < map->shape.inputs; i++) {
        const double weight = format.is_float ? weights[i].real : weights[i].raw * step;
        const double gap = fabs(row[i] - weight) * map->stretches[i];
        sum = metric == METRIC_CHESSBOARD ? fmax(sum, gap)
                                          : sum + (metric == METRIC_EUCLIDEAN ? gap * gap : gap);
    }
    return (metric == METRIC_EUCLIDEAN ? sqrt(sum) : sum) * map->unit;
}

/* Only a node's rank knows the distance; the others offer no bits. */
void kohonen_distances(Map *map, Metric metric, const Rows *rows, Range which, const int64_t *nodes,
                       double *distances) {
    const float *row = rows->unrounded + which.first * map->shape.inputs;
    for (int64_t i = 0; i < which.count; i++, row += map->shape.inputs) {
        const int64_t local = map_local(map, nodes[i]);
        distances[i] = local >= 0 ? distance_to(map, metric, row, local) : 0;
    }
    transport_reduce(map->setup.transport, REDUCE_OR, (int64_t *)distances, which.count);
}

static void describe(IntegerList sizes, int64_t node, double distance, double *values) {
    values[0] = (double)node;
    for (int64_t axis = sizes.count; axis > 0; node /= sizes.items[--axis])
        values[axis] = (double)(node % sizes.items[axis - 1]);
    values[sizes.count + 1] = distance;
}

static void add_classes(Map *map, const int64_t *nodes, int64_t count, double *values) {
    int64_t classes[SEARCHED_TOGETHER];
    for (int64_t i = 0; i < count; i++) {
        const int64_t local = map_local(map, nodes[i]);
        classes[i] = local >= 0 ? map->classes[local] : 0;
    }
    transport_reduce(map->setup.transport, REDUCE_OR, classes, count);
    for (int64_t i = 0; i < count; i++)
        values[(i + 1) * output_count(map) - 1] = (double)classes[i];
}

static void apply_block(Map *map, const Rows *rows, Range which, double *values) {
    int64_t order[SEARCHED_TOGETHER] = {0}, nodes[SEARCHED_TOGETHER] = {0};
    for (int64_t i = 0; i < which.count; i++)
        order[i] = which.first + i;
    Ranked winners[SEARCHED_TOGETHER];
    kohonen_winners(map, &(InputQueue){rows->inputs, map->shape.inputs, order, which.count},
                    winners);
    for (int64_t i = 0; i < which.count; i++)
        nodes[i] = candidate_node(winners[i]);

    double distances[SEARCHED_TOGETHER];
    kohonen_distances(map, map->shape.metric, rows, which, nodes, distances);
    for (int64_t i = 0; i < which.count; i++)
        describe(map->config->map, nodes[i], distances[i], values + i * output_count(map));
    if (map->has_classes)
        add_classes(map, nodes, which.count, values);
}

Status kohonen_apply(Model *model, const Rows *rows, Range which, double *values) {
    Map *map = (Map *)model;
    for (int64_t done = 0; done < which.count; done += SEARCHED_TOGETHER)
        apply_block(map, rows, range_overlap(which, (Range){which.first + done, SEARCHED_TOGETHER}),
                    values + done * output_count(map));
    return PNSIM_OK;
}
