#include "models/kohonen/batch.h"

#include <string.h>

#include "models/kohonen/map.h"

static TeamLayout layout_of(const ModelSetup *setup) {
    return team_layout(setup->partition, setup->rows ? setup->config->kohonen.replicas : 1);
}

static Range copied_nodes(const ModelSetup *setup, TeamLayout layout) {
    return split_share(lattice_of(&setup->config->kohonen).nodes, layout.partition.ranks,
                       (Range){layout.partition.rank, 1});
}

static Range part_of_twin(int64_t copied, TeamLayout layout, int twin) {
    return split_share(copied, layout.count, (Range){twin, 1});
}

Share owned_nodes(const ModelSetup *setup) {
    const TeamLayout layout = layout_of(setup);
    const Lattice lattice = lattice_of(&setup->config->kohonen);
    if (layout.count == 1)
        return partition_map(setup->partition, lattice.nodes, lattice.columns);
    const Range copied = copied_nodes(setup, layout);
    const Range part = part_of_twin(copied.count, layout, layout.index);
    return (Share){.range = {copied.first + part.first, part.count}};
}

static CodebookShape shape_of_copy(const ModelSetup *setup, const CodebookShape *own) {
    const TeamLayout layout = layout_of(setup);
    CodebookShape shape = *own;
    if (layout.count > 1) {
        shape.share = (Share){.range = copied_nodes(setup, layout)};
        shape.count = shape.share.range.count;
    }
    return shape;
}

double batch_bytes(const ModelSetup *setup, const CodebookShape *own) {
    const CodebookShape copy = shape_of_copy(setup, own);
    return batch_sums_bytes(&setup->config->kohonen, &copy) +
           (layout_of(setup).count > 1 ? codebook_bytes(&copy) : 0);
}

Status batch_open(const ModelSetup *setup, BatchTrainer *trainer) {
    trainer->layout = layout_of(setup);
    return teams_open(setup->transport, trainer->layout, &trainer->teams);
}

Status batch_create(const ModelSetup *setup, const CodebookShape *own, Codebook *codebook,
                    SearchKind search, BatchTrainer *trainer) {
    Arena *arena = setup->arena;
    const CodebookShape copy = shape_of_copy(setup, own);
    trainer->copy = trainer->own = codebook;
    trainer->owned = part_of_twin(copy.count, trainer->layout, trainer->layout.index);
    if (trainer->layout.count > 1)
        TRY(codebook_create(&copy, arena, &trainer->copy));
    TRY(all_reducer_create(&trainer->teams.twins, ALL_REDUCE_RING, arena, &trainer->reducer));
    TRY(winner_search_create(search, trainer->teams.team, SEARCHED_TOGETHER, arena,
                             &trainer->search));
    return batch_sums_create(setup->config, &copy, setup->rows, arena, &trainer->sums);
}

/* Each twin hands out the weights that it owns. No subtotal waits yet, so their room is free. */
static void fill_copy(BatchTrainer *trainer) {
    const BatchSums *sums = &trainer->sums;
    Word *weights = (Word *)sums->subtotal_sums;
    for (int twin = 0; twin < trainer->layout.count; twin++) {
        const Range part = part_of_twin(sums->shape.count, trainer->layout, twin);
        for (int64_t done = 0; done < part.count; done += sums->capacity) {
            const int64_t count = min64(sums->capacity, part.count - done);
            if (twin == trainer->layout.index)
                codebook_get(trainer->own, (Range){done, count}, weights);
            transport_broadcast(&trainer->teams.twins, twin, weights,
                                count * sums->shape.inputs * (int64_t)sizeof *weights);
            codebook_put(trainer->copy, (Range){part.first + done, count}, weights);
        }
    }
}

static bool takes(const BatchTrainer *trainer, int64_t presentation) {
    const int64_t replica = presentation % trainer->sums.config->kohonen.replicas;
    return is_between(replica, trainer->layout.replicas.first,
                      range_end(trainer->layout.replicas) - 1);
}

const Ranked *batch_present(BatchTrainer *trainer, const InputQueue *queue, int64_t presentation) {
    BatchSums *sums = &trainer->sums;
    if (trainer->copy != trainer->own && !trainer->is_copied) {
        batch_sums_settle(sums);
        fill_copy(trainer);
        trainer->is_copied = true;
    }
    InputQueue taken = {queue->rows, queue->row_length, trainer->order, 0};
    for (int64_t at = 0; at < queue->count; at++)
        if (takes(trainer, presentation + at))
            trainer->order[taken.count++] = queue->order[at];
    const ShortDistance form = short_distance_of(&sums->config->kohonen, sums->shape.inputs);
    find_candidates(form, trainer->copy, &taken, trainer->candidates);
    if (taken.count > 0 && trainer->teams.team->ranks > 1)
        winner_search_run(&trainer->search, trainer->candidates, taken.count);

    const Ranked *candidate = trainer->candidates;
    for (int64_t at = 0; at < queue->count; at++) {
        const bool is_taken = takes(trainer, presentation + at);
        trainer->winners[at] = is_taken ? *candidate++ : (Ranked){UINT64_MAX, 0};
        if (is_taken)
            batch_sums_add(sums, candidate_node(trainer->winners[at]), queued_input(queue, at));
    }
    /* Only the run's records need the other teams' winners. */
    transport_least(&trainer->teams.twins, trainer->winners, queue->count);
    teams_account(&trainer->teams);
    return trainer->winners;
}

static void add_up_replicas(BatchTrainer *trainer) {
    BatchSums *sums = &trainer->sums;
    batch_sums_settle(sums);
    all_reduce_integers(&trainer->reducer, sums->totals, sums->shape.count * sums->width);
    teams_account(&trainer->teams);
}

void batch_update(BatchTrainer *trainer, int64_t presentation) {
    BatchSums *sums = &trainer->sums;
    add_up_replicas(trainer);
    const uint64_t key = update_key(sums->config->seed, RANDOM_ROUNDING, presentation, 0);
    for (int64_t local = 0; local < sums->shape.count; local++) {
        const Word *mean = batch_sums_take_mean(sums, local, key);
        const int64_t owned = local - trainer->owned.first;
        if (mean)
            codebook_put(trainer->copy, (Range){local, 1}, mean);
        if (mean && trainer->own != trainer->copy && is_between(owned, 0, trainer->owned.count - 1))
            codebook_put(trainer->own, (Range){owned, 1}, mean);
    }
}

void batch_collect(BatchTrainer *trainer) {
    const BatchSums *sums = &trainer->sums;
    const size_t row_bytes = (size_t)sums->width * sizeof *sums->totals;
    const int64_t end = range_end(trainer->owned);
    add_up_replicas(trainer);
    memset(sums->totals, 0, (size_t)trainer->owned.first * row_bytes);
    memset(sums->totals + end * sums->width, 0, (size_t)(sums->shape.count - end) * row_bytes);
}
