#include "models/kohonen/batch.h"

#include <string.h>

#include "models/kohonen/map.h"

static TeamLayout layout_of(const ModelSetup *setup) {
    return team_layout(setup->partition, setup->rows ? setup->config->kohonen.replicas : 1);
}

static int64_t grain_of(const ModelSetup *setup) {
    if (!has_shortlist(&setup->config->kohonen))
        return 1;
    const Blocks blocks = blocks_of(&setup->config->kohonen);
    return min64(slab_nodes(&blocks), blocks.lattice.nodes);
}

static Range split_nodes(int64_t nodes, int64_t grain, int owners, int owner) {
    const Range grains = split_share(divide_up(nodes, grain), owners, (Range){owner, 1});
    return range_overlap((Range){grains.first * grain, grains.count * grain}, (Range){0, nodes});
}

static Range copied_nodes(const ModelSetup *setup, TeamLayout layout) {
    return split_nodes(lattice_of(&setup->config->kohonen).nodes, grain_of(setup),
                       layout.partition.ranks, layout.partition.rank);
}

static Range part_of_twin(const BatchTrainer *trainer, int64_t copied, int twin) {
    return split_nodes(copied, trainer->grain, trainer->layout.count, twin);
}

static Share share_without_teams(const ModelSetup *setup) {
    const KohonenConfig *config = &setup->config->kohonen;
    if (has_shortlist(config)) {
        const Blocks blocks = blocks_of(config);
        return share_of_blocks(&blocks, setup->partition.ranks, setup->partition.rank);
    }
    const Lattice lattice = lattice_of(config);
    return partition_map(setup->partition, lattice.nodes, lattice.columns);
}

Share owned_nodes(const ModelSetup *setup) {
    const TeamLayout layout = layout_of(setup);
    if (layout.count == 1)
        return share_without_teams(setup);
    const Range copied = copied_nodes(setup, layout);
    const Range part = split_nodes(copied.count, grain_of(setup), layout.count, layout.index);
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
    const KohonenConfig *config = &setup->config->kohonen;
    return batch_sums_bytes(config, &copy) +
           (layout_of(setup).count > 1 ? codebook_bytes(&copy) + shortlist_bytes(config, &copy)
                                       : 0);
}

Status batch_open(const ModelSetup *setup, BatchTrainer *trainer) {
    trainer->layout = layout_of(setup);
    return teams_open(setup->transport, trainer->layout, &trainer->teams);
}

Status batch_create(const ModelSetup *setup, const CodebookShape *own, Codebook *codebook,
                    Shortlist *shortlist, SearchKind search, BatchTrainer *trainer) {
    Arena *arena = setup->arena;
    const CodebookShape copy = shape_of_copy(setup, own);
    trainer->copy = trainer->own = codebook;
    trainer->shortlist = shortlist;
    trainer->events = setup->events;
    trainer->grain = grain_of(setup);
    trainer->owned = part_of_twin(trainer, copy.count, trainer->layout.index);
    if (trainer->layout.count > 1) {
        TRY(codebook_create(&copy, arena, &trainer->copy));
        TRY(shortlist_create(&setup->config->kohonen, &copy, trainer->copy, trainer->teams.team,
                             arena, &trainer->shortlist));
    }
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
        const Range part = part_of_twin(trainer, sums->shape.count, twin);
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
    find_candidates(form, trainer->copy, trainer->shortlist, &taken, trainer->candidates);
    if (taken.count > 0 && trainer->teams.team->ranks > 1)
        winner_search_run(&trainer->search, trainer->candidates, taken.count);

    for (int64_t at = 0, row = 0; at < queue->count; at++) {
        trainer->winners[at] = no_candidate;
        if (!takes(trainer, presentation + at))
            continue;
        trainer->winners[at] = trainer->candidates[row];
        const int64_t winner = candidate_node(trainer->winners[at]);
        batch_sums_add(sums, winner, queued_input(queue, at));
        if (trainer->shortlist)
            shortlist_log(trainer->shortlist, row, presentation + at, winner, trainer->events);
        row++;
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
        if (!mean || codebook_is_lost(trainer->copy, local))
            continue;
        codebook_put(trainer->copy, (Range){local, 1}, mean);
        if (trainer->own != trainer->copy && is_between(owned, 0, trainer->owned.count - 1))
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
