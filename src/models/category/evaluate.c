/* This uses a network without changing it, for its metrics and the classes that `apply` prints. */
#include "exchange/votes.h"
#include "models/category/classifier.h"
#include "transport/cancel.h"

enum { BALLOTS_AT_ONCE = SIEVE_ROWS };

enum { VERDICT_IDENTIFIED, VERDICT_UNIDENTIFIED, VERDICT_CONFUSED };
static const char *const verdict_words[] = {"identified", "unidentified", "confused", NULL};

/* It holds the classes that fired for some rows, and the prototype with the greatest sum. */
typedef struct {
    Classifier *network;
    const Rows *rows;
    Range which;
    Ballot ballots[BALLOTS_AT_ONCE];
    Ranked nearest[BALLOTS_AT_ONCE];
    int block[BLOCK_ROWS]; /* the place in `which` of each row of the kernel's block */
} Poll;

static const Ranked no_prototype = {UINT64_MAX, 0};

/* A greater sum ranks first, and then an older prototype. Its class travels behind its number. */
static Ranked rank_of(const Classifier *network, int64_t prototype, double sum) {
    const union {
        double real;
        uint64_t bits;
    } key = {sum + 0.0};
    return (Ranked){key.bits >> 63 ? key.bits : key.bits ^ INT64_MAX,
                    share_row(network->share, prototype) << 32 |
                        network->prototypes[prototype].class_number};
}

static void keep_nearer(Poll *poll, int place, int64_t prototype, double sum) {
    const Ranked ranked = rank_of(poll->network, prototype, sum);
    if (ranked_before(ranked, poll->nearest[place]))
        poll->nearest[place] = ranked;
}

static void vote(void *context, int place, int64_t prototype, double sum) {
    Poll *poll = context;
    ballot_cast(&poll->ballots[place], poll->network->prototypes[prototype].class_number);
    keep_nearer(poll, place, prototype, sum);
}

static void on_nearer(void *context, int row, int64_t prototype, double sum) {
    Poll *poll = context;
    keep_nearer(poll, poll->block[row], prototype, sum);
}

static void on_firing(void *context, int row, int64_t prototype, double sum) {
    Poll *poll = context;
    vote(poll, poll->block[row], prototype, sum);
}

/* Loads the next rows for which nothing has fired, from `*place` on, and returns their number. */
static int load_silent(Poll *poll, int64_t *place) {
    Classifier *network = poll->network;
    int count = 0;
    for (; *place < poll->which.count && count < BLOCK_ROWS; ++*place) {
        if (ballot_class(poll->ballots[*place]) != NO_CLASS_FIRED)
            continue;
        prototypes_load_row(&network->set, count,
                            classifier_inputs(network, poll->rows, poll->which.first + *place));
        poll->block[count++] = (int)*place;
    }
    return count;
}

/* Collective. */
static Status fit_sieve(Classifier *network, const Rows *rows) {
    const ModelSetup *setup = &network->setup;
    if (network->is_sieve_fitted || !sieve_may_pay(&network->set, network->count, rows->count))
        return PNSIM_OK;
    const int64_t held = classifier_held(network, 0).count;
    network->sieve.is_useful = false;
    TRY(transport_agree(setup->transport, sieve_may_pay(&network->set, held, rows->count)
                                              ? sieve_fit(&network->sieve, &network->set, held,
                                                          setup->isa, setup->arena)
                                              : PNSIM_OK));
    network->is_sieve_fitted = true;
    return PNSIM_OK;
}

/* Takes the first rows of `which`. Rows that fire nothing are scanned again. Collective. */
static void take_poll(Classifier *network, const Rows *rows, Range which, Poll *poll) {
    const int64_t count = min64(which.count, BALLOTS_AT_ONCE);
    const Range held = classifier_held(network, 0);
    *poll = (Poll){network, rows, .which = {which.first, count}};
    for (int64_t place = 0; place < count; place++)
        poll->nearest[place] = no_prototype;
    const bool is_sifted =
        network->is_sieve_fitted &&
        sieve_scan(&network->sieve, classifier_inputs(network, rows, which.first), (int)count, vote,
                   poll);
    for (int64_t place = 0; place < count && !is_sifted;)
        prototypes_scan(&network->set,
                        &(Scan){held, {0, load_silent(poll, &place)}, on_firing, poll});
    ballots_combine(network->setup.transport, poll->ballots, count);
    for (int64_t place = 0; place < count;)
        prototypes_scan_nearest(&network->set,
                                &(Scan){held, {0, load_silent(poll, &place)}, on_nearer, poll});
    transport_least(network->setup.transport, poll->nearest, count);
}

/* The class of the nearest prototype, a firing one first. Only an empty network has none. */
static int32_t best_guess(const Poll *poll, int64_t place) {
    const Ranked nearest = poll->nearest[place];
    return ranked_before(nearest, no_prototype) ? (int32_t)nearest.index : NO_CLASS_FIRED;
}

static int verdict_of(const Poll *poll, int64_t place) {
    const int64_t class_number = ballot_class(poll->ballots[place]);
    if (class_number >= 0)
        return VERDICT_IDENTIFIED;
    return class_number == NO_CLASS_FIRED ? VERDICT_UNIDENTIFIED : VERDICT_CONFUSED;
}

Status category_evaluate(Model *model, const Rows *rows, Summary *metrics, Confusion *confusion) {
    int64_t verdicts[VERDICT_CONFUSED + 1] = {0}, guessed = 0;
    TRY(fit_sieve(classifier_of(model), rows));
    for (int64_t row = 0; row < rows->count;) {
        TRY(cancel_check());
        Poll poll;
        take_poll(classifier_of(model), rows, (Range){row, rows->count - row}, &poll);
        for (int64_t place = 0; place < poll.which.count; place++, row++) {
            verdicts[verdict_of(&poll, place)]++;
            confusion_count(confusion, rows->labels[row], ballot_class(poll.ballots[place]));
            guessed += rows->labels[row] >= 0 && best_guess(&poll, place) == rows->labels[row];
        }
    }
    confusion_report(confusion, rows, metrics);
    summary_real(metrics, "best_guess_accuracy", share_of(guessed, rows->count));
    summary_count(metrics, "misclassified",
                  verdicts[VERDICT_IDENTIFIED] - confusion_right_rows(confusion));
    summary_count(metrics, "unidentified", verdicts[VERDICT_UNIDENTIFIED]);
    summary_count(metrics, "confused", verdicts[VERDICT_CONFUSED]);
    return PNSIM_OK;
}

Status category_outputs(Model *model, Arena *arena, Outputs *outputs) {
    (void)model;
    *outputs = (Outputs){.names.count = 2, .text_column = 1, .words = verdict_words};
    TRY(ARENA_NEW(arena, outputs->names.items, outputs->names.count));
    outputs->names.items[outputs->class_column] = "class";
    outputs->names.items[outputs->text_column] = "verdict";
    return PNSIM_OK;
}

Status category_apply(Model *model, const Rows *rows, Range which, double *values) {
    TRY(fit_sieve(classifier_of(model), rows));
    while (which.count > 0) {
        Poll poll;
        take_poll(classifier_of(model), rows, which, &poll);
        const int64_t count = poll.which.count;
        for (int64_t place = 0; place < count; place++) {
            *values++ = best_guess(&poll, place);
            *values++ = verdict_of(&poll, place);
        }
        which = (Range){which.first + count, which.count - count};
    }
    return PNSIM_OK;
}
