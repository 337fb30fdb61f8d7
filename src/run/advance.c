#include "run/advance.h"

#include "base/clock.h"
#include "run/history.h"

/* Short enough to answer a signal at once, long enough to hide the agreement. */
static const double batch_seconds = 0.02;

/* However slow a large map is, it gets the presentations that share a pass over its weights. */
enum { BATCH_GRAIN = 4 };

static Status tell_listeners(Simulation *simulation, Range presented, const EventLog *events) {
    const double began = clock_seconds();
    for (const Listener *listener = simulation->listeners; listener; listener = listener->next)
        TRY(listener->hear(listener->context, presented, events->events, events->count));
    simulation->host.pricing_seconds += clock_seconds() - began;
    return PNSIM_OK;
}

static Status present(Simulation *simulation, int64_t count) {
    const Batch batch = dataset_batch(&simulation->data, (Range){simulation->presentations, count});
    Progress progress = {0};
    simulation->events.count = 0;
    TRY(simulation->design.kind->train(simulation->model, &batch, &progress));
    simulation->presentations += progress.presented;
    simulation->converged = progress.converged;
    simulation->is_evaluated = false;

    const Range presented = {batch.first, progress.presented};
    const EventLog *events;
    TRY(events_merge(&simulation->merger, &simulation->transport, &simulation->events, presented,
                     &events));
    if (simulation->events.arena.exhausted)
        return FAILED("out of memory while logging the traffic of a presentation");
    return tell_listeners(simulation, presented, events);
}

static int64_t fitting_size(int64_t size, int64_t count, double seconds) {
    const double fitting = batch_seconds * (double)count / fmax(seconds, 1e-9);
    return round_up(clamp64((int64_t)fitting, 1, min64(4 * size, BATCH_MOST)), BATCH_GRAIN);
}

static Status run_batch(Simulation *simulation, int64_t count, const PnsimWatcher *watcher,
                        bool *stop) {
    Transport *transport = &simulation->transport;
    const double began = clock_seconds(), communicated = transport->use.seconds;
    const Status status = present(simulation, count);

    enum { SIZE, GO_ON, SOUND, VOTES };
    const bool wants_stop =
        watcher && watcher->call &&
        watcher->call(simulation->presentations, simulation->design.config->presentations,
                      watcher->context);
    int64_t votes[VOTES] = {
        [SIZE] = fitting_size(simulation->batch_size, count, clock_seconds() - began),
        [GO_ON] = !wants_stop,
        [SOUND] = status == PNSIM_OK,
    };
    transport_reduce(transport, REDUCE_MIN, votes, VOTES);
    simulation->batch_size = votes[SIZE];
    *stop = !votes[GO_ON];
    simulation->host.train_seconds += clock_seconds() - began;
    simulation->host.communication_seconds += transport->use.seconds - communicated;
    return votes[SOUND] ? PNSIM_OK : transport_agree(transport, status);
}

Status simulation_advance(Simulation *simulation, int64_t count, const PnsimWatcher *watcher) {
    const int64_t left = simulation->design.config->presentations - simulation->presentations;
    const int64_t until = simulation->presentations + clamp64(count, 0, left);
    bool stop = false;
    while (!stop && !simulation->converged && simulation->presentations < until) {
        const int64_t record = history_next(simulation);
        const int64_t room = min64(until, record) - simulation->presentations;
        TRY(run_batch(simulation, min64(simulation->batch_size, room), watcher, &stop));
        if (simulation->presentations == record || simulation_is_over(simulation))
            TRY(history_record(simulation));
    }
    return PNSIM_OK;
}

Status simulation_advance_untrained(Simulation *simulation) {
    simulation->presentations = simulation->design.config->presentations;
    return tell_listeners(simulation, (Range){0, simulation->presentations}, &(EventLog){0});
}
