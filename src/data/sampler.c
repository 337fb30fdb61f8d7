#include "data/sampler.h"

#include <string.h>

#include "base/hash.h"
#include "data/arm.h"
#include "data/encode.h"
#include "data/scaling.h"

struct Sampler {
    int64_t seed;
    bool shuffles;
    int64_t epoch; /* whose order `permutation` holds */
    int64_t *permutation;
    int64_t order[BATCH_MOST];

    /* An endless source's batch is made afresh. */
    Arm *arm;
    Format format, target_format;
    Rows fresh;
};

/* Fisher and Yates's shuffle, inside out. One Philox draw keys a cheap hash for the whole epoch. */
static void shuffle(Sampler *sampler, int64_t epoch, int64_t rows) {
    const RandomBlock block = random_block(sampler->seed, RANDOM_ORDER, epoch, 0);
    const uint64_t key = (uint64_t)block.v[0] << 32 | block.v[1];
    int64_t *permutation = sampler->permutation;
    for (int64_t row = 0; row < rows; row++) {
        const int64_t place = (int64_t)((Wide)hash_term((uint64_t)row, key) * (row + 1) >> 64);
        permutation[row] = permutation[place];
        permutation[place] = row;
    }
    sampler->epoch = epoch;
}

static void order_rows(Sampler *sampler, int64_t rows, Range presentations) {
    int64_t epoch = presentations.first / rows, place = presentations.first % rows;
    for (int64_t done = 0; done < presentations.count; epoch++, place = 0) {
        if (sampler->shuffles && sampler->epoch != epoch)
            shuffle(sampler, epoch, rows);
        const int64_t count = min64(rows - place, presentations.count - done);
        memcpy(sampler->order + done, sampler->permutation + place,
               (size_t)count * sizeof *sampler->order);
        done += count;
    }
}

/* All of the arm's inputs share one scaling, and so do all of its targets. */
static inline void show(const Active *active, Word resting, int nodes, const Columns *columns,
                        Format format, Word *words) {
    for (int i = 0; i < nodes; i++)
        words[i] = resting;
    for (int i = 0; i < ARM_ACTIVE; i++)
        words[active[i].node] =
            word_within_reach(scale_to_format(columns, 0, active[i].value), format);
}

/* Metrics are never taken on fresh rows, so their unrounded values stay unset. */
static void make_fresh_rows(Sampler *sampler, const Schema *schema, Range presentations) {
    const Rows *rows = &sampler->fresh;
    const Format format = sampler->format;
    const Word no_input = word_from_real(scale_to_format(&schema->inputs, 0, 0), format);
    const Word no_target = word_from_real(TARGET_LOW, sampler->target_format);
    for (int64_t row = 0; row < presentations.count; row++) {
        Pose pose;
        arm_pose(sampler->arm,
                 random_block(sampler->seed, RANDOM_DATA, presentations.first + row, 0), &pose);
        show(pose.inputs, no_input, ARM_INPUTS, &schema->inputs, format,
             rows->inputs + row * ARM_INPUTS);
        if (rows->targets)
            show(pose.targets, no_target, ARM_TARGETS, &schema->targets, sampler->target_format,
                 rows->targets + row * ARM_TARGETS);
        sampler->order[row] = row;
    }
}

Status sampler_create(const Config *config, const Encoding *encoding, const Schema *schema,
                      const Rows *rows, Arena *arena, Sampler **made) {
    TRY(ARENA_NEW(arena, *made, 1));
    Sampler *sampler = *made;
    sampler->seed = config->seed;
    sampler->shuffles = config->data.order == ORDER_SHUFFLE;
    sampler->epoch = -1;
    sampler->format = encoding->format;
    sampler->target_format = encoding->target_format;
    if (schema->endless) {
        TRY(ARENA_NEW(arena, sampler->arm, 1));
        arm_prepare(sampler->arm);
        return rows_create(BATCH_MOST, schema, encoding, arena, &sampler->fresh);
    }
    TRY(ARENA_NEW(arena, sampler->permutation, rows->count));
    for (int64_t row = 0; row < rows->count; row++)
        sampler->permutation[row] = row;
    return PNSIM_OK;
}

Batch sampler_batch(Sampler *sampler, const Schema *schema, const Rows *rows, Range presentations) {
    presentations.count = min64(presentations.count, BATCH_MOST);
    if (sampler->arm)
        make_fresh_rows(sampler, schema, presentations);
    else
        order_rows(sampler, rows->count, presentations);
    return (Batch){presentations.first, presentations.count, sampler->arm ? &sampler->fresh : rows,
                   sampler->order};
}
