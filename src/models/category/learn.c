/*
 * Learning takes a block of presentations at a time. A region shrinks by the rows and their labels
 * alone, so a prototype can take a whole block without hearing from any other. Only an allocation
 * needs the votes of all, and then only the new prototypes have the rest of the block to catch up.
 */
#include "exchange/votes.h"
#include "models/category/classifier.h"
#include "models/category/plan.h"

/* Consecutive presentations of one epoch. A set of its rows is a word, with a bit for each. */
typedef struct {
    Classifier *network;
    int64_t first; /* presentation */
    int count;
    int32_t labels[BLOCK_ROWS];
    uint64_t hashes[BLOCK_ROWS], hashed;
    Votes votes;

    int64_t old;            /* this rank's prototypes before the block */
    int births[BLOCK_ROWS]; /* for each later one, the row that it came from */
} RowBlock;

static uint64_t row_bit(int row) {
    return UINT64_C(1) << row;
}

static uint64_t rows_from(const RowBlock *block, int first) {
    return first < block->count ? UINT64_MAX >> (64 - block->count) >> first << first : 0;
}

static void log_event(const RowBlock *block, int32_t stream, int row, int64_t prototype) {
    const Classifier *network = block->network;
    const int32_t number = (int32_t)share_row(network->share, prototype);
    event_log_add(network->setup.events, (Event){block->first + row, stream, number, 0});
}

static void on_firing(void *context, int row, int64_t prototype, double sum) {
    RowBlock *block = context;
    if (prototype >= block->old && row <= block->births[prototype - block->old])
        return;
    log_event(block, STREAM_VOTE, row, prototype);
    if (block->network->prototypes[prototype].class_number == block->labels[row]) {
        block->votes.right |= row_bit(row);
        return;
    }
    block->votes.wrong |= row_bit(row);
    classifier_set_border(block->network, prototype, sum);
    log_event(block, STREAM_SHRINK, row, prototype);
}

/* Returns the rows among these that call for a new prototype, by the votes so far. */
static uint64_t wanting(const RowBlock *block, uint64_t rows) {
    return rows & ~(block->votes.right | block->votes.stored);
}

static void find_stored(RowBlock *block, uint64_t rows) {
    Classifier *network = block->network;
    classifier_index(network);
    for (; rows; rows &= rows - 1) {
        const int row = __builtin_ctzll(rows);
        if (!(block->hashed & row_bit(row)))
            block->hashes[row] = prototypes_hash_row(&network->set, row);
        block->hashed |= row_bit(row);
        if (classifier_stores(network, row, block->hashes[row], block->labels[row]))
            block->votes.stored |= row_bit(row);
    }
}

/* Shows the rows from `first_row` on to the prototypes from number `first` on. Collective. */
static void poll(RowBlock *block, int64_t first, int first_row, uint64_t undecided) {
    Classifier *network = block->network;
    const Scan scan = {
        classifier_held(network, first), {first_row, block->count - first_row}, on_firing, block};
    prototypes_scan(&network->set, &scan);
    if (scan.prototypes.count > 0)
        find_stored(block, wanting(block, undecided));
    votes_combine(network->setup.transport, &block->votes);
}

static void allocate(RowBlock *block, int row) {
    Classifier *network = block->network;
    network->course.changed = true;
    const Range held = classifier_held(network, network->count++);
    if (held.count == 0)
        return;
    network->prototypes[held.first].class_number = block->labels[row];
    classifier_set_weights(network, held.first, row);
    classifier_open_region(network, held.first);
    /* The sequencer does not know that a PN is dead. The row asks again in the next epoch. */
    const Faults *faults = network->setup.config->drawn_faults;
    if (faults && block->first + row >= faults->at)
        classifier_lose_if_dead(network, held.first);
    block->births[held.first - block->old] = row;
    log_event(block, STREAM_CREATE, row, held.first);
}

static bool has_label(const RowBlock *block, uint64_t rows, int32_t label) {
    for (; rows; rows &= rows - 1)
        if (block->labels[__builtin_ctzll(rows)] == label)
            return true;
    return false;
}

/*
 * Allocates for these rows in order, until a class comes again: that row's fate depends on a
 * prototype that has yet to vote. Returns the last row served.
 */
static int allocate_while_certain(RowBlock *block, uint64_t rows) {
    uint64_t served = 0;
    for (; rows && block->network->count < block->network->limit; rows &= rows - 1) {
        const int row = __builtin_ctzll(rows);
        if (has_label(block, served, block->labels[row]))
            break;
        allocate(block, row);
        served |= row_bit(row);
    }
    return bits_for(served) - 1;
}

static void learn(RowBlock *block) {
    Classifier *network = block->network;
    const uint64_t all = rows_from(block, 0);
    uint64_t undecided = all;
    poll(block, 0, 0, undecided);
    while (wanting(block, undecided) && network->count < network->limit) {
        const uint64_t rows = wanting(block, undecided);
        const int64_t first_new = network->count;
        undecided = rows_from(block, allocate_while_certain(block, rows) + 1);
        poll(block, first_new, __builtin_ctzll(rows) + 1, undecided);
    }

    const Votes votes = block->votes;
    ClassifierState *course = &network->course;
    course->changed |= votes.wrong != 0;
    course->stuck += __builtin_popcountll(votes.stored & ~votes.right);
    course->without_room += __builtin_popcountll(wanting(block, undecided));
    course->presented += block->count;
    course->mistaken += __builtin_popcountll(votes.wrong | (all & ~votes.right));
}

/* Sorts the block's events from `first` on in place, by counting. */
static void order_events(const RowBlock *block, EventLog *log, int64_t first) {
    int64_t next[BLOCK_ROWS], ends[BLOCK_ROWS] = {0};
    for (int64_t at = first; at < log->count; at++)
        ends[log->events[at].presentation - block->first]++;
    for (int row = 0; row < block->count; row++) {
        next[row] = row ? ends[row - 1] : first;
        ends[row] += next[row];
    }
    for (int row = 0; row < block->count; row++)
        while (next[row] < ends[row]) {
            const Event event = log->events[next[row]];
            Event *place = &log->events[next[event.presentation - block->first]];
            log->events[next[row]] = *place;
            *place = event;
            next[event.presentation - block->first]++;
        }
}

/* Every rank knows the count, so all come here together and can fail together. */
static Status make_room(Classifier *network, int64_t added) {
    const int64_t needed = min64(network->count + added, network->limit);
    if (needed <= network->reserved)
        return PNSIM_OK;
    const int64_t had = network->reserved, ample = min64(needed + needed / 2, network->limit);
    const Status status =
        transport_agree(network->setup.transport, classifier_reserve(network, ample));
    network->reserved = status == PNSIM_OK ? ample : had;
    return status;
}

static Status present(Classifier *network, const Batch *batch, Range part) {
    TRY(make_room(network, part.count));
    RowBlock block = {.network = network,
                      .first = batch->first + part.first,
                      .count = (int)part.count,
                      .old = classifier_held(network, 0).count};
    for (int row = 0; row < block.count; row++) {
        const int64_t shown = batch->order[part.first + row];
        prototypes_load_row(&network->set, row, classifier_inputs(network, batch->rows, shown));
        block.labels[row] = batch->rows->labels[shown];
    }
    const int64_t logged = network->setup.events->count;
    learn(&block);
    order_events(&block, network->setup.events, logged);
    return PNSIM_OK;
}

Status category_train(Model *model, const Batch *batch, Progress *progress) {
    Classifier *network = classifier_of(model);
    ClassifierState *course = &network->course;
    const int64_t epoch = network->setup.schema->rows;
    *progress = (Progress){0};
    network->is_sieve_fitted = false;
    while (progress->presented < batch->count && !progress->converged) {
        const int64_t left_in_epoch = epoch - (batch->first + progress->presented) % epoch;
        if (left_in_epoch == epoch)
            course->changed = course->stuck = course->without_room = 0;
        const int64_t count =
            min64(BLOCK_ROWS, min64(left_in_epoch, batch->count - progress->presented));
        TRY(present(network, batch, (Range){progress->presented, count}));
        progress->presented += count;
        progress->converged = count == left_in_epoch && !course->changed;
    }
    return PNSIM_OK;
}

void category_probe(Model *model, int64_t presentations, Summary *row) {
    (void)presentations;
    Classifier *network = classifier_of(model);
    ClassifierState *course = &network->course;
    summary_real(row, "error",
                 course->presented ? (double)course->mistaken / (double)course->presented : NAN);
    summary_count(row, "prototypes", network->count);
    course->presented = course->mistaken = 0;
}
