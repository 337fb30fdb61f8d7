/*
 * Where each row visits other PNs, the ledger prices a sample of the rows. All its totals follow
 * from those samples, so a checkpoint keeps nothing else.
 */
#ifndef MACHINE_LEDGER_SAMPLES_H
#define MACHINE_LEDGER_SAMPLES_H

#include "machine/ledger/area.h"

/*
 * A turn is a row of each replica. Samples come in windows: the consecutive rows that may be in
 * flight together. Those of one window stand, one after another, for the turns up to the next.
 */
typedef struct Samples {
    Selector *selector;
    Arena *arena;
    int64_t wanted; /* machine.sampled_rows */
    int64_t window; /* the samples in one */

    /* In inference these are the latest rows of the training, in a ring. */
    int64_t *numbers;
    int64_t count, room; /* of samples */
    Window heard;        /* the one that is being filled */
    bool are_real;
    SampledRow *spare;

    Tally flits, lanes; /* of a window */
    Pricer pricer;
    Footprint area;
    Status status; /* of the pricing so far */
} Samples;

static inline int64_t numbers_each(const Samples *samples) {
    return (int64_t)(sizeof(SampledRow) / sizeof(int64_t)) + samples->selector->blocks;
}

static inline SampledRow *samples_stored(const Samples *samples, int64_t number) {
    return (SampledRow *)(samples->numbers + number * numbers_each(samples));
}

/* ---- samples.c: which rows are priced ---- */

Status samples_create(Ledger *ledger, Arena *arena);

/* Keeps the samples among these presentations. Without events, it draws them. */
Status samples_hear(Ledger *ledger, Range presentations, const Event *events, int64_t count);

/* Returns a sample of the presentations that are charged, which may be `spare`, or else NULL. */
const SampledRow *samples_at(const Ledger *ledger, int64_t number);
const SampledRow *samples_draw(const Ledger *ledger, int64_t number);

static inline Status samples_lacking(void) {
    return INVALID("the stored run has too few samples of its rows for this machine");
}

/* Fills in the plan's selections for the presentation of these events. */
Status samples_select(const Ledger *ledger, int64_t presentation, const Event *events);

void samples_list_state(Ledger *ledger, TensorList *list);

void samples_describe(const Ledger *ledger, Summary *machine, Summary *cost);

/* ---- sampled_steps.c: what they cost ---- */

Status sampled_steps_create(Ledger *ledger, Arena *arena);

/* Charges the sampled steps from `first` on, as far as one sample stands. Returns where that ends.
 */
int64_t sampled_steps_charge(Ledger *ledger, int64_t first, int64_t end);

/* Returns the highest mean power of a window, or of an update period if that is longer. */
double sampled_peak_watts(const Ledger *ledger);

/* ---- recharge.c ---- */

/* Charges for so many presentations, once their samples have been read. */
Status samples_restore(Ledger *ledger, int64_t presentations);

/*
 * A ledger of inference is charged for even winners from the start. This points `ledger` at a copy
 * that is charged for the latest real ones, if there are any.
 */
Status ledger_with_real_winners(const Ledger **ledger, Arena *arena);

#endif
