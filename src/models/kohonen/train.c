/* A presentation searches this rank's nodes, agrees on the winner, and moves its neighbourhood. */
#include <string.h>

#include "models/kohonen/map.h"

enum { CACHE_LINE_WORDS = 16, PREFETCHED_WORDS = 8 * CACHE_LINE_WORDS };

static inline double raw_distance(const Map *map, Wide exact) {
    const Word bits = {.raw = (int32_t)exact};
    const double distance = map->shape.format.is_float ? bits.real
                            : exact <= INT64_MAX       ? (double)(int64_t)exact
                                                       : (double)exact;
    return map->shape.metric == METRIC_EUCLIDEAN ? sqrt(distance) : distance;
}

/*
 * A winner is tallied a presentation late. A small map would otherwise wait for the root of its
 * distance, and a large one for its count to come from memory.
 */
static inline void tally_last_winner(Map *map) {
    if (!map->last_winner.is_waiting)
        return;
    if (map->last_winner.local >= 0)
        map->wins[map->last_winner.local]++;
    map->error_sum += raw_distance(map, map->last_winner.distance);
    map->counts.errors++;
    map->last_winner.is_waiting = false;
}

/* Counts the winner of the next undecided presentation, and gives its node. */
static inline int64_t declare_winner(Map *map, Match winner, const Word *input) {
    const int64_t node = winner.node, presentation = map->counts.decided++;
    const int64_t local = map_local(map, node);
    tally_last_winner(map);
    map->last_winner = (LastWinner){winner.distance, local, true};
    __builtin_prefetch(map->wins + max64(local, 0), 1);
    if (presentation < map->presented.capacity) {
        map->presented.winners[presentation] = node;
        memcpy(map->presented.inputs + presentation * map->shape.inputs, input,
               (size_t)map->shape.inputs * sizeof *input);
    }
    return node;
}

typedef struct {
    Codebook *codebook;
    const InputQueue *queue;
    int64_t place;
} NextSearch;

static bool work_ahead(void *context) {
    const NextSearch *next = context;
    return next->place < next->queue->count &&
           codebook_work_ahead(next->codebook, next->queue, next->place);
}

static void present_at_once(Map *map, const InputQueue *queue, int64_t at) {
    const Word *input = queued_input(queue, at);
    const int64_t presentation = map->counts.presented++;
    const Setting setting = map->neighbourhood.rule->setting(map->config, presentation);
    Match best = nearest_by(map->distances, map->codebook, queue, at);
    if (map->setup.transport->ranks > 1) {
        Ranked candidate = candidate_of(best);
        NextSearch next = {map->codebook, queue, at + 1};
        winner_search_during(&map->search, &candidate, (Errand){work_ahead, &next});
        best = match_of(candidate);
    }
    neighbourhood_move(&map->neighbourhood, declare_winner(map, best, input), &setting,
                       presentation);
    map->counts.updated++;
}

static Word *waiting_input(const Map *map, int64_t place) {
    return map->pipeline.inputs + place * map->shape.inputs;
}

/* One exchange settles every search since the last. */
static void decide_waiting(Map *map) {
    Pipeline *ring = &map->pipeline;
    const int64_t count = map->counts.presented - map->counts.decided;
    if (map->shortlist)
        shortlist_decide(map->shortlist, count, ring->candidates);
    else if (count > 0 && map->setup.transport->ranks > 1)
        winner_search_run(&map->search, ring->candidates, count);
    for (int64_t i = 0; i < count; i++) {
        const int64_t presentation = map->counts.decided, place = presentation % ring->length;
        ring->winners[place] =
            declare_winner(map, match_of(ring->candidates[i]), waiting_input(map, place));
        if (map->shortlist)
            shortlist_log(map->shortlist, i, presentation, ring->winners[place], map->setup.events);
    }
}

static void apply_oldest(Map *map) {
    const Pipeline *ring = &map->pipeline;
    const int64_t presentation = map->counts.updated++, place = presentation % ring->length;
    if (presentation == map->counts.decided)
        decide_waiting(map);
    codebook_present(map->codebook, waiting_input(map, place));
    neighbourhood_move(&map->neighbourhood, ring->winners[place], &ring->settings[place],
                       presentation);
}

static void present_through_ring(Map *map, const InputQueue *queue, int64_t at) {
    const Word *input = queued_input(queue, at);
    Pipeline *ring = &map->pipeline;
    const int64_t presentation = map->counts.presented++, place = presentation % ring->length;
    memcpy(waiting_input(map, place), input, (size_t)map->shape.inputs * sizeof *input);
    /* Shuffled rows wait on memory. The processor sees for itself where a long one goes on. */
    const Word *next = queued_input(queue, min64(at + 1, queue->count - 1));
    for (int64_t i = 0; i < min64(map->shape.inputs, PREFETCHED_WORDS); i += CACHE_LINE_WORDS)
        __builtin_prefetch(next + i);
    ring->settings[place] = map->neighbourhood.rule->setting(map->config, presentation);
    const int64_t undecided = presentation - map->counts.decided;
    if (map->shortlist)
        shortlist_search(map->shortlist, map->distances, input, undecided);
    else
        ring->candidates[undecided] =
            candidate_of(nearest_by(map->distances, map->codebook, queue, at));
    if (undecided + 1 == SEARCHED_TOGETHER)
        decide_waiting(map);
    if (map->counts.presented - map->counts.updated == ring->length)
        apply_oldest(map);
}

/* Presents rows from `at` on that can share a search, and says how many. */
static int64_t present_together(Map *map, const InputQueue *queue, int64_t at) {
    MapCounters *counts = &map->counts;
    const int64_t end = batch_end(map->setup.config, counts->presented);
    if (counts->updated == counts->presented)
        map->trainer->sums.setting = map->neighbourhood.rule->setting(map->config, end - 1);
    const InputQueue together = {
        queue->rows, queue->row_length, queue->order + at,
        min64(min64(queue->count - at, end - counts->presented), SEARCHED_TOGETHER)};
    const Ranked *winners = batch_present(map->trainer, &together, counts->presented);
    for (int64_t i = 0; i < together.count; i++)
        declare_winner(map, match_of(winners[i]), queued_input(&together, i));
    counts->presented += together.count;
    if (counts->presented == end) {
        batch_update(map->trainer, end - 1);
        counts->updated = end;
    }
    return together.count;
}

static void present(Map *map, const Batch *batch) {
    const InputQueue queue = {batch->rows->inputs, map->shape.inputs, batch->order, batch->count};
    for (int64_t at = 0; at < queue.count;)
        if (map->trainer)
            at += present_together(map, &queue, at);
        else if (map->config->delay == 0 && !map->shortlist)
            present_at_once(map, &queue, at++);
        else
            present_through_ring(map, &queue, at++);
    decide_waiting(map);
    tally_last_winner(map);
}

/* A batch map has none: the rows of an unfinished batch are never applied. */
static int64_t waiting_updates(const Map *map) {
    return map->trainer ? 0 : map->counts.presented - map->counts.updated;
}

static void apply_waiting(Map *map) {
    while (waiting_updates(map) > 0)
        apply_oldest(map);
    map->has_classes = false;
}

Status kohonen_settle(Model *model) {
    Map *map = (Map *)model;
    Pipeline *ring = &map->pipeline;
    ring->kept_updates = waiting_updates(map);
    if (ring->kept_updates == 0)
        return PNSIM_OK;
    if (!ring->kept_weights)
        TRY(transport_agree(map->setup.transport,
                            ARENA_NEW(map->setup.arena, ring->kept_weights,
                                      max64(map->shape.count * map->shape.inputs, 1))));
    codebook_get(map->codebook, (Range){0, map->shape.count}, ring->kept_weights);
    apply_waiting(map);
    return PNSIM_OK;
}

void kohonen_unsettle(Model *model) {
    Map *map = (Map *)model;
    if (map->pipeline.kept_updates == 0)
        return;
    codebook_put(map->codebook, (Range){0, map->shape.count}, map->pipeline.kept_weights);
    map->counts.updated -= map->pipeline.kept_updates;
    map->has_classes = false;
}

Status kohonen_train(Model *model, const Batch *batch, Progress *progress) {
    Map *map = (Map *)model;
    map->has_classes = false;
    present(map, batch);
    if (map->counts.presented == map->setup.config->presentations)
        apply_waiting(map);
    *progress = (Progress){.presented = batch->count};
    return PNSIM_OK;
}

/* Columns with factors of their own share no unit but the format's. */
static double distance_unit(const Map *map) {
    const double step = ldexp(1, -map->shape.format.fraction);
    return map->setup.config->data.scale == SCALE_COLUMNS ? step : step * map->unit;
}

void kohonen_probe(Model *model, int64_t presentations, Summary *row) {
    Map *map = (Map *)model;
    const int64_t count = map->counts.errors;
    summary_real(row, "error", count ? map->error_sum / (double)count * distance_unit(map) : NAN);
    map->error_sum = 0;
    map->counts.errors = 0;
    const Setting setting = map->neighbourhood.rule->setting(map->config, presentations);
    map->neighbourhood.rule->report(&setting, row);
}
