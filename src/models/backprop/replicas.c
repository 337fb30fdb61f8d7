/*
 * Training with replicas. Weights stand still within a group, so the replicas of a team share one
 * copy of them, and each takes all of its rows before the next begins. Teams meet when a group
 * ends.
 */
#include <string.h>

#include "models/backprop/network.h"

/* Rows are marked by the team that takes them, and all teams read the marks after so many. */
enum { MOST_MARKS = 4096 };

double replicas_bytes(const Config *config, TeamLayout layout, const NetworkShape *shape,
                      int64_t cells) {
    const BackpropConfig *backprop = &config->backprop;
    const double sums =
        (double)layout.replicas.count * (double)cells *
        (backprop->format.is_float ? (double)sizeof(float) : (double)sizeof(int64_t));
    return (keeps_sums_apart(backprop) ? sums : 0) +
           (has_stripes(backprop) ? sums / (double)(layout.replicas.count * layout.count) : 0) +
           (compresses(backprop)
                ? compression_bytes(backprop->replicas, layout.count, shape->widest + 1)
                : 0);
}

static Status create_sums(Network *network, Stage *stage) {
    Arena *arena = network->setup.arena;
    const int64_t count = network->adder.layout.replicas.count;
    const Matrix *like = &stage->own.sums;
    TRY(ARENA_NEW(arena, stage->replica_sums, count));
    for (int64_t own = 0; own < count; own++)
        TRY(matrix_create(like->held, like->cell_bytes, arena, &stage->replica_sums[own]));
    if (!has_stripes(&network->setup.config->backprop))
        return PNSIM_OK;
    const TeamLayout layout = network->adder.layout;
    const Area stripe = {stripe_of(like->held.nodes, layout.count, layout.index),
                         like->held.inputs};
    return matrix_create(stripe, like->cell_bytes, arena, &stage->stripe);
}

Status replicas_create(Network *network, const NetworkShape *shape) {
    const BackpropConfig *backprop = &network->setup.config->backprop;
    Arena *arena = network->setup.arena;
    Adder *adder = &network->adder;
    TRY(all_reducer_create(&network->teams.twins, backprop->all_reduce, arena, &adder->reducer));
    TRY(ARENA_NEW(arena, adder->terms, adder->layout.replicas.count));
    TRY(ARENA_NEW(arena, network->marks, MOST_MARKS));
    TRY(ARENA_NEW(arena, network->row_errors, network_top(network)->outputs.stride));
    for (int layer = 0; keeps_sums_apart(backprop) && layer < network->layers; layer++)
        TRY(create_sums(network, &network->stages[layer]));
    return compresses(backprop) ? compression_create(adder, shape->widest + 1, arena) : PNSIM_OK;
}

/* Lends a replica's sums to the layers, or takes them back. */
static void swap_sums(Network *network, int64_t own) {
    for (Stage *stage = network->stages; stage <= network_top(network); stage++) {
        if (!stage->replica_sums)
            return;
        Matrix *sums = layer_sums(&stage->own);
        const Matrix lent = stage->replica_sums[own];
        stage->replica_sums[own] = *sums;
        *sums = lent;
    }
}

/* Presentations that will go forward together, replica by replica. */
typedef struct {
    int64_t count;
    int64_t presentations[MOST_BLOCK], rows[MOST_BLOCK];
} Block;

/* The replica that takes a presentation, counted from this team's first. */
static int64_t own_replica(const Network *network, int64_t presentation) {
    return presentation % network->setup.config->backprop.replicas -
           network->adder.layout.replicas.first;
}

/* Marks are counted from the first that is unread. */
static void take_row(Network *network, const Rows *rows, const Block *block, int64_t place) {
    const int64_t outputs = network_top(network)->outputs.count;
    const int64_t presentation = block->presentations[place];
    memset(network->row_errors, 0, (size_t)outputs * sizeof(double));
    Mark mark = {.passed =
                     find_deltas(network, rows, block->rows[place], place, network->row_errors)};
    learn_deltas(network, presentation, place, false, NULL);
    for (int64_t node = 0; node < outputs; node++)
        mark.squared_error += network->row_errors[node];
    network->marks[presentation - network->course.presented] = mark;
}

static void take_block(Network *network, const Rows *rows, Block *block) {
    if (block->count > 0)
        begin_rows(network, rows, block->rows, block->count);
    for (int64_t place = 0; place < block->count;) {
        const int64_t own = own_replica(network, block->presentations[place]);
        swap_sums(network, own);
        while (place < block->count && own_replica(network, block->presentations[place]) == own)
            take_row(network, rows, block, place++);
        swap_sums(network, own);
    }
    block->count = 0;
}

/* The rows lie within one group. */
static void take_rows(Network *network, const Batch *batch, Range rows) {
    const int64_t replicas = network->setup.config->backprop.replicas;
    Block block;
    block.count = 0;
    for (int64_t first = rows.first; first < min64(rows.first + replicas, range_end(rows));
         first++) {
        if (!is_between(own_replica(network, first), 0, network->adder.layout.replicas.count - 1))
            continue;
        for (int64_t row = first; row < range_end(rows); row += replicas) {
            block.presentations[block.count] = row;
            block.rows[block.count++] = batch->order[row - batch->first];
            if (block.count == network->block)
                take_block(network, batch->rows, &block);
        }
    }
    take_block(network, batch->rows, &block);
}

static void add_up(Network *network, int layer, int64_t presentation) {
    Stage *stage = &network->stages[layer];
    const LayerSums sums = {stage->replica_sums, layer_sums(&stage->own), &stage->stripe,
                            gradient_stream(network->layers, layer), presentation};
    network->adder.rule->add_up(&network->adder, sums);
    layer_sums_written(&stage->own);
}

/* The totals are applied by a lesson that adds nothing to them. */
static void end_group(Network *network, int64_t presentation) {
    for (int layer = 0; layer < network->layers; layer++) {
        Stage *stage = &network->stages[layer];
        add_up(network, layer, presentation);
        memset(stage->deltas, 0, (size_t)stage->outputs.stride * sizeof(Word));
    }
    learn_deltas(network, presentation, 0, true, NULL);
}

/* A row's errors count as one, since a sum of reals needs an order that no team can change. */
static void read_marks(Network *network, int64_t count) {
    transport_reduce(&network->teams.twins, REDUCE_OR, (int64_t *)network->marks,
                     count * (int64_t)(sizeof(Mark) / sizeof(int64_t)));
    for (int64_t row = 0; row < count; row++) {
        network->squared_errors[0] += network->marks[row].squared_error;
        count_presentation(network, network->marks[row].passed);
    }
    memset(network->marks, 0, (size_t)count * sizeof(Mark));
}

void replicas_present(Network *network, const Batch *batch) {
    const int64_t group = network->setup.config->backprop.accumulate;
    const int64_t first = network->course.presented;
    const int64_t count = min64(batch->first + batch->count - first, MOST_MARKS);
    const Range rows = {first, min64(count, rows_before_convergence(network))};
    for (int64_t start = first / group * group; start < range_end(rows); start += group) {
        take_rows(network, batch, range_overlap(rows, (Range){start, group}));
        if (start + group <= range_end(rows))
            end_group(network, start + group - 1);
    }
    read_marks(network, rows.count);
}

void backprop_collect(Model *model) {
    Network *network = (Network *)model;
    if (network->teams.twins.ranks == 1 || network->stages->replica_sums)
        return;
    for (int layer = 0; layer < network->layers; layer++) {
        add_up(network, layer, 0);
        Matrix *sums = layer_sums(&network->stages[layer].own);
        if (network->adder.layout.index > 0)
            memset(sums->cells, 0, (size_t)matrix_bytes(sums));
    }
    teams_account(&network->teams);
}

static void copy_from_first_team(Network *network, Matrix *matrix) {
    transport_broadcast(&network->teams.twins, 0, matrix->cells, matrix_bytes(matrix));
}

void replicas_take_state(Network *network) {
    for (Stage *stage = network->stages; stage <= network_top(network); stage++) {
        copy_from_first_team(network, &stage->own.weights);
        copy_from_first_team(network, &stage->own.momentum);
        if (stage->fan_out.sent)
            copy_from_first_team(network, stage->fan_out.sent);
        if (stage->fan_out.held != stage->fan_out.sent)
            copy_from_first_team(network, stage->fan_out.held);
    }
}
