/* These loops define a codebook's arithmetic. They also serve formats of over 16 bits. */
#include <stdlib.h>

#include "kernels/codebook_layout.h"
#include "kernels/draw.h"

static Word *weights_of(const Codebook *book, int64_t local) {
    return (Word *)book->cells + local * book->shape.inputs;
}

static Wide fixed_distance(const CodebookShape *shape, const Word *input, const Word *weights) {
    Wide distance = 0;
    for (int64_t i = 0; i < shape->inputs; i++) {
        const int64_t gap = abs(input[i].raw - weights[i].raw);
        if (shape->metric == METRIC_CHESSBOARD)
            distance = max64((int64_t)distance, gap);
        else
            distance += shape->metric == METRIC_EUCLIDEAN ? gap * gap : gap;
    }
    return distance;
}

static Wide real_distance(const CodebookShape *shape, const Word *input, const Word *weights) {
    Word distance = {.real = 0};
    for (int64_t i = 0; i < shape->inputs; i++) {
        const Word gap = {.real = fabsf(input[i].real - weights[i].real)};
        if (shape->metric == METRIC_CHESSBOARD)
            distance = gap.raw > distance.raw ? gap : distance;
        else
            distance.real += shape->metric == METRIC_EUCLIDEAN ? gap.real * gap.real : gap.real;
    }
    return (uint32_t)distance.raw;
}

static Wide distance_to(const Codebook *book, int64_t local) {
    const CodebookShape *shape = &book->shape;
    const Word *weights = weights_of(book, local);
    return shape->format.is_float ? real_distance(shape, book->input, weights)
                                  : fixed_distance(shape, book->input, weights);
}

int64_t codebook_plain_within(const Codebook *codebook, Wide limit, int64_t known) {
    int64_t node = 0;
    while (node < known && (is_lost(codebook, node) || distance_to(codebook, node) > limit))
        node++;
    return node;
}

Match codebook_plain_nearest(Codebook *codebook) {
    const CodebookShape *shape = &codebook->shape;
    Match best = no_match();
    for (int64_t node = 0; node < shape->count; node++) {
        const Wide distance = distance_to(codebook, node);
        if (distance < best.distance && !is_lost(codebook, node))
            best = (Match){distance, node};
    }
    return match_at(codebook, best.distance, best.node);
}

void codebook_plain_rank(const Codebook *codebook, const TilePart *parts, int count,
                         Ranking *ranking) {
    for (const TilePart *part = parts; part < parts + count; part++)
        ranking_offer(ranking, distance_to(codebook, part->tile), part->tile);
}

Word codebook_pulled(const CodebookShape *shape, Word weight, Word input, Word pull,
                     uint32_t chance) {
    if (shape->format.is_float)
        return (Word){.real = weight.real + pull.real * (input.real - weight.real)};
    const int64_t product = (int64_t)pull.raw * (input.raw - weight.raw);
    const Wide step = shift(product, shape->pull_bits, shape->rounding, chance);
    return (Word){.raw = saturate(weight.raw + step, shape->format)};
}

/* A pair of weights shares a draw: each has one half as its high bits. */
static uint32_t chance_of(const Motion *motion, int64_t node, int64_t input) {
    const uint32_t bits = weight_draw(motion->rounding_key, node, input / 2);
    return input % 2 ? bits : bits << 16 | bits >> 16;
}

static void move_node(Codebook *book, const Motion *motion, int64_t node, Word pull,
                      Word *weights) {
    const CodebookShape shape = book->shape;
    for (int64_t i = 0; i < shape.inputs; i++) {
        const uint32_t chance = shape.rounding == ROUND_STOCHASTIC ? chance_of(motion, node, i) : 0;
        weights[i] = codebook_pulled(&shape, weights[i], book->input[i], pull, chance);
    }
}

void codebook_plain_move(Codebook *codebook, const Motion *motion) {
    for (const NodeSpan *span = motion->spans; span < motion->spans + motion->count; span++)
        for (HeldRun run = first_run(codebook, span); run.local.count > 0; next_run(codebook, &run))
            for (int64_t i = 0; i < run.local.count; i++) {
                const Word *own = span->pulls ? span->pulls + (run.node - span->nodes.first) : NULL;
                const Word pull = {.raw = motion->pull.raw & (own ? own[i].raw : ~0)};
                if (pull.raw != 0)
                    move_node(codebook, motion, run.node + i, pull,
                              weights_of(codebook, run.local.first + i));
            }
}
