/* Training, a batch at a time. Between batches the ranks agree on whether and how to go on. */
#include "base/clock.h"
#include "run/simulation.h"

/* Short enough to answer a signal at once, long enough to hide the agreement. */
static const double batch_seconds = 0.02;

/* However slow a large map is, it gets the presentations that share a pass over its weights. */
enum { BATCH_GRAIN = 4 };

int64_t pnsim_presentations(const Pnsim *simulation) {
    return simulation->presentations;
}

bool pnsim_is_over(const Pnsim *simulation) {
    return simulation->converged ||
           simulation->presentations >= simulation->design.config->presentations;
}

static Status charge(Simulation *simulation, Range presented) {
    Transport *transport = &simulation->transport;
    const EventLog *events;
    TRY(events_merge(&simulation->merger, transport, &simulation->events, presented, &events));
    if (simulation->events.arena.exhausted)
        return FAILED("out of memory while logging the traffic of a presentation");
    const double began = clock_seconds();
    for (Design *design = &simulation->design; design; design = design->next)
        TRY(ledger_advance(design->ledger, presented, events->events, events->count));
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
    return charge(simulation, (Range){batch.first, progress.presented});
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

PnsimStatus pnsim_step(Pnsim *simulation, int64_t count, const PnsimWatcher *watcher) {
    const int64_t left = simulation->design.config->presentations - simulation->presentations;
    const int64_t until = simulation->presentations + clamp64(count, 0, left);
    bool stop = false;
    while (!stop && !simulation->converged && simulation->presentations < until) {
        const int64_t record = simulation_next_record(simulation);
        const int64_t room = min64(until, record) - simulation->presentations;
        TRY(run_batch(simulation, min64(simulation->batch_size, room), watcher, &stop));
        if (simulation->presentations == record || pnsim_is_over(simulation))
            TRY(simulation_record(simulation));
    }
    return PNSIM_OK;
}
