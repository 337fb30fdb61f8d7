#include "run/advance.h"

#include "base/clock.h"
#include "machine/plan.h"
#include "run/checks.h"
#include "run/faults.h"
#include "run/history.h"
#include "transport/cancel.h"

/* Short enough to answer a signal at once, long enough to hide the agreement. */
static const double round_seconds = 0.02;

/* However slow a large map is, it gets the presentations that share a pass over its weights. */
enum { BATCH_GRAIN = 4 };

/*
 * The batches between two votes. A check or a row of the trace ends a batch, but needs no vote. A
 * rank that fails on its own goes on exchanging with the others, and tells them at the vote.
 */
typedef struct {
    int64_t first; /* presentation */
    double began;
    Status own;
} Round;

static Status tell_listeners(Simulation *simulation, Range presented, const EventLog *events) {
    const double began = clock_seconds();
    for (const Listener *listener = simulation->listeners; listener; listener = listener->next)
        TRY(listener->hear(listener->context, presented, events->events, events->count));
    simulation->host.pricing_seconds += clock_seconds() - began;
    return PNSIM_OK;
}

static bool logs_events(const Simulation *simulation) {
    for (const Design *design = &simulation->design; design; design = design->next)
        if (plan_depends_on_data(design->plan))
            return true;
    return false;
}

/* Returns a failure that all ranks share, and leaves one of this rank's in `own`. */
static Status present(Simulation *simulation, int64_t count, Status *own) {
    const Batch batch = dataset_batch(&simulation->data, (Range){simulation->presentations, count});
    Progress progress = {0};
    simulation->events.count = 0;
    TRY(simulation->design.kind->train(simulation->model, &batch, &progress));
    simulation->presentations += progress.presented;
    simulation->ending = progress.converged ? ENDING_CONVERGED : ENDING_NONE;
    simulation->is_evaluated = false;

    const Range presented = {batch.first, progress.presented};
    const EventLog *events = &(EventLog){0};
    if (logs_events(simulation))
        TRY(events_merge(&simulation->merger, &simulation->transport, &simulation->events,
                         presented, &events));
    if (*own == PNSIM_OK)
        *own = simulation->events.arena.exhausted
                   ? FAILED("out of memory while logging the traffic of a presentation")
                   : tell_listeners(simulation, presented, events);
    return PNSIM_OK;
}

typedef struct {
    double seconds, communication_seconds;
} Stopwatch;

static Stopwatch start_timing(const Simulation *simulation) {
    return (Stopwatch){clock_seconds(), simulation->transport.use.seconds};
}

static void count_as_training(Simulation *simulation, Stopwatch began) {
    simulation->host.train_seconds += clock_seconds() - began.seconds;
    simulation->host.communication_seconds +=
        simulation->transport.use.seconds - began.communication_seconds;
}

static Status run_batch(Simulation *simulation, int64_t count, Status *own) {
    const Stopwatch began = start_timing(simulation);
    const Status shared = present(simulation, count, own);
    count_as_training(simulation, began);
    TRY(shared);
    TRY(faults_strike_if_due(simulation));
    TRY(checks_make(simulation));
    TRY(faults_strike_if_over(simulation));
    *own = history_record_trace(simulation, *own);
    return PNSIM_OK;
}

static int64_t fitting_size(int64_t size, int64_t count, double seconds) {
    const double fitting = round_seconds * (double)count / fmax(seconds, 1e-9);
    return round_up(clamp64((int64_t)fitting, 1, min64(4 * size, BATCH_MOST)), BATCH_GRAIN);
}

/* Settles the status, whether to stop, and the length of the next round, in one exchange. */
static Status vote(Simulation *simulation, const Round *round, const PnsimWatcher *watcher,
                   bool *stop) {
    enum { SIZE, GO_ON, SOUND, VOTES };
    const Stopwatch began = start_timing(simulation);
    const bool wants_stop =
        watcher && watcher->call &&
        watcher->call(simulation->presentations, simulation->design.config->presentations,
                      watcher->context);
    int64_t votes[VOTES] = {
        [SIZE] = fitting_size(simulation->batch_size, simulation->presentations - round->first,
                              began.seconds - round->began),
        [GO_ON] = !wants_stop,
        [SOUND] = round->own == PNSIM_OK,
    };
    transport_reduce(&simulation->transport, REDUCE_MIN, votes, VOTES);
    simulation->batch_size = votes[SIZE];
    *stop = !votes[GO_ON];
    count_as_training(simulation, began);
    return votes[SOUND] ? PNSIM_OK : transport_agree(&simulation->transport, round->own);
}

static Status run_round(Simulation *simulation, int64_t end, const PnsimWatcher *watcher,
                        bool *stop) {
    Round round = {.first = simulation->presentations, .began = clock_seconds()};
    do {
        const int64_t pause = min64(min64(history_next(simulation), checks_next(simulation)),
                                    faults_next(simulation));
        TRY(run_batch(simulation, min64(end, pause) - simulation->presentations, &round.own));
    } while (simulation->presentations < end && !simulation_is_over(simulation) &&
             !history_pass_is_due(simulation));
    TRY(vote(simulation, &round, watcher, stop));
    return history_record_passes(simulation);
}

Status simulation_advance(Simulation *simulation, int64_t count, const PnsimWatcher *watcher) {
    const int64_t first = simulation->presentations;
    const int64_t until =
        first + clamp64(count, 0, simulation->design.config->presentations - first);
    bool stop = false;
    while (!stop && !simulation_is_over(simulation) && simulation->presentations < until) {
        int64_t end = min64(until, simulation->presentations + simulation->batch_size);
        /* The watcher may have been waiting to speak; and alone, a vote costs nothing. */
        if (simulation->presentations == first || simulation->transport.ranks == 1)
            end = min64(end, history_next(simulation));
        TRY(cancel_check());
        TRY(run_round(simulation, end, watcher, &stop));
    }
    return PNSIM_OK;
}

Status simulation_advance_untrained(Simulation *simulation) {
    simulation->presentations = simulation->design.config->presentations;
    return tell_listeners(simulation, (Range){0, simulation->presentations}, &(EventLog){0});
}
