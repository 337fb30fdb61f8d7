#include "machine/ledger/samples.h"

#include <string.h>

#include "base/hash.h"

enum { FEWEST_SAMPLES = 16, MOST_SAMPLES = 128, SAMPLED_PNS = 1 << 22 }; /* by default */
enum { LONGEST_WINDOW = 64, MOST_STORED_NUMBERS = 1 << 30 };

static Status reserve(Samples *samples, int64_t count) {
    return ARENA_RESERVE(samples->arena, samples->numbers, samples->room,
                         count * numbers_each(samples));
}

/* A wide update takes a pass over the machine, so a large one gets fewer samples. */
static int64_t wanted_samples(const Config *config) {
    const MachineConfig *machine = &config->machine;
    return config_is_set(config, &machine->sampled_rows) ? machine->sampled_rows
           : !machine_learns(machine)
               ? MOST_SAMPLES
               : clamp64(SAMPLED_PNS / machine->pns, FEWEST_SAMPLES, MOST_SAMPLES);
}

Status samples_create(Ledger *ledger, Arena *arena) {
    Samples *samples;
    TRY(ARENA_NEW(arena, samples, 1));
    const int64_t wanted = wanted_samples(ledger->config);
    *samples = (Samples){ledger->plan->selector, arena, wanted,
                         .window = min64(ledger->rows_in_flight, min64(LONGEST_WINDOW, wanted))};
    samples->spare = arena_alloc(arena, numbers_each(samples), sizeof(int64_t));
    ledger->samples = samples;
    return reserve(samples, 1);
}

static void read_events(const Samples *samples, const Event *events, SampledRow *sample) {
    sample->winner = events->to;
    for (int64_t block = 0; block < samples->selector->blocks; block++)
        sample->blocks[block] = events[block].from;
}

/* ---- Training ---- */

/*
 * Real samples thin out as the run goes on, since it may stop at any time. Their distance varies,
 * so that it cannot keep step with the order of the rows.
 */
static int64_t turns_each(const Ledger *ledger, int64_t first, int64_t drawn_turns) {
    const int64_t wanted = ledger->samples->wanted;
    if (drawn_turns > 0)
        return divide_up(drawn_turns, wanted);
    const int64_t mean = 1 + first / wanted;
    return mean - mean / 2 + (int64_t)(hash_term(first, 0) % (uint64_t)(mean | 1));
}

/* A sample has the reach of the middle one of the turns that it stands for. */
static int64_t reach_of(const Ledger *ledger, const Window *window, int64_t place) {
    const Selector *selector = ledger->samples->selector;
    const int64_t turn = window->first + place * window->each + window->each / 2;
    const int64_t last = max64(ledger->config->presentations - 1, 0);
    return selector->reach(selector, (int64_t)wide_min((Wide)turn * ledger->fabric.replicas, last));
}

static Status hear_training(Ledger *ledger, Range presentations, const Event *events) {
    Samples *samples = ledger->samples;
    Window *window = &samples->heard;
    const int64_t replicas = ledger->fabric.replicas;
    for (;;) {
        const int64_t place = samples->count % samples->window;
        const int64_t first = window->first + (place == 0) * window->each * samples->window;
        const int64_t row = (first + place) * replicas - presentations.first;
        if (row >= presentations.count)
            return PNSIM_OK;
        if (place == 0)
            *window =
                (Window){first, turns_each(ledger, first,
                                           events ? 0 : divide_up(presentations.count, replicas))};
        TRY(reserve(samples, samples->count + 1));
        SampledRow *sample = samples_stored(samples, samples->count);
        sample->stands_for = window->each;
        sample->reach = reach_of(ledger, window, place);
        if (events)
            read_events(samples, events + row * samples->selector->blocks, sample);
        else
            samples->selector->draw(samples->selector, samples->count, sample);
        samples->count++;
    }
}

/* ---- Inference ---- */

static int64_t ring_size(const Ledger *ledger) {
    return min64(ledger->samples->wanted, ledger->plan->pass);
}

static Status keep_latest(Ledger *ledger, Range presentations, const Event *events) {
    Samples *samples = ledger->samples;
    const int64_t size = ring_size(ledger), end = range_end(presentations);
    TRY(reserve(samples, samples->count = min64(size, end)));
    for (int64_t row = max64(presentations.first, end - size); row < end; row++) {
        SampledRow *sample = samples_stored(samples, row % size);
        sample->stands_for = 1;
        sample->reach = -1;
        read_events(samples, events + (row - presentations.first) * samples->selector->blocks,
                    sample);
    }
    return PNSIM_OK;
}

Status samples_hear(Ledger *ledger, Range presentations, const Event *events, int64_t count) {
    Samples *samples = ledger->samples;
    if (count > 0 && count != presentations.count * samples->selector->blocks)
        return FAILED("a batch did not log the blocks of all its rows");
    if (presentations.count > 0)
        samples->are_real = count > 0;
    if (ledger->plan->pass == 0)
        return hear_training(ledger, presentations, count > 0 ? events : NULL);
    return count > 0 ? keep_latest(ledger, presentations, events) : PNSIM_OK;
}

/* ---- Using them ---- */

const SampledRow *samples_draw(const Ledger *ledger, int64_t number) {
    const Samples *samples = ledger->samples;
    const Selector *selector = samples->selector;
    samples->spare->reach = selector->reach(selector, 0);
    selector->draw(selector, number, samples->spare);
    return samples->spare;
}

const SampledRow *samples_at(const Ledger *ledger, int64_t number) {
    const Samples *samples = ledger->samples;
    if (ledger->plan->pass == 0)
        return number < samples->count ? samples_stored(samples, number) : NULL;
    if (ledger->sampling.takes_ring)
        memcpy(samples->spare, samples_stored(samples, number % samples->count),
               (size_t)numbers_each(samples) * sizeof(int64_t));
    else
        samples_draw(ledger, number);
    samples->spare->stands_for =
        turns_each(ledger, 0, ledger->plan->pass / ledger->fabric.replicas);
    return samples->spare;
}

Status samples_select(const Ledger *ledger, int64_t presentation, const Event *events) {
    const Samples *samples = ledger->samples;
    samples->spare->reach = samples->selector->reach(samples->selector, presentation);
    read_events(samples, events, samples->spare);
    return samples->selector->select(samples->selector, samples->spare);
}

void samples_describe(const Ledger *ledger, Summary *machine, Summary *cost) {
    const Samples *samples = ledger->samples;
    summary_count(machine, "leader_pns",
                  samples->selector->always->clusters * ledger->fabric.slices);
    summary_text(cost, "winners", samples->are_real ? "real" : "assumed to fall evenly");
    summary_count(cost, "sampled_rows", ledger->sampling.sample + (ledger->sampling.until > 0));
}

/* ---- In a checkpoint ---- */

static Status resize(Tensor *tensor, int64_t rows) {
    Samples *samples = ((Ledger *)tensor->owner)->samples;
    if (rows > MOST_STORED_NUMBERS / numbers_each(samples))
        return INVALID("/%s has more samples than any run takes", tensor->path);
    TRY(reserve(samples, rows));
    tensor->rows = samples->count = rows;
    tensor->memory = samples->numbers;
    samples->are_real = rows > 0;
    return PNSIM_OK;
}

void samples_list_state(Ledger *ledger, TensorList *list) {
    const Samples *samples = ledger->samples;
    tensor_add(list, (Tensor){.path = "state/ledger/samples",
                              .unit = "rows stood for, reach, winner and kept blocks",
                              .element = ELEMENT_INT64,
                              .rows = samples->count,
                              .columns = numbers_each(samples),
                              .memory = samples->numbers,
                              .resize = resize,
                              .owner = ledger});
}
