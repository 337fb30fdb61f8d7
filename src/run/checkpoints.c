#include "run/checkpoints.h"

#include "base/clock.h"
#include "run/advance.h"
#include "transport/cancel.h"

/* Pauses training for the caller's watcher, and for the checkpoint timer. */
typedef struct {
    const PnsimWatcher *callers;
    double deadline;
    int64_t interrupted;
} Alarm;

static bool ring(int64_t presentations, int64_t most, void *context) {
    Alarm *alarm = context;
    if (alarm->callers->call)
        alarm->interrupted |= alarm->callers->call(presentations, most, alarm->callers->context);
    return alarm->interrupted || clock_seconds() >= alarm->deadline;
}

/* A job may be killed during the last pass over the data, so a long stretch is saved before it. */
static bool is_worth_saving(Simulation *simulation, double seconds, double interval) {
    int64_t is_long = interval > 0 && seconds > interval / 10;
    transport_reduce(&simulation->transport, REDUCE_MAX, &is_long, 1);
    return is_long;
}

static Status train(Simulation *simulation, const PnsimWatcher *watcher, Saver saver) {
    const double interval = simulation->design.config->record.checkpoint_seconds;
    while (!simulation_is_over(simulation)) {
        const double began = clock_seconds();
        Alarm alarm = {watcher, interval > 0 ? began + interval : INFINITY, false};
        TRY(simulation_advance(simulation, INT64_MAX, &(PnsimWatcher){ring, &alarm}));
        transport_reduce(&simulation->transport, REDUCE_MAX, &alarm.interrupted, 1);
        if (alarm.interrupted || !simulation_is_over(simulation) ||
            is_worth_saving(simulation, clock_seconds() - began, interval))
            TRY(saver.save(simulation, saver.context));
        if (alarm.interrupted)
            return PNSIM_INTERRUPTED;
    }
    return PNSIM_OK;
}

Status simulation_train(Simulation *simulation, const PnsimWatcher *watcher, Saver saver) {
    /* Only the watcher stops training, since it does so in a state that can be saved. */
    const PnsimCanceller callers = pnsim_set_canceller((PnsimCanceller){0});
    Status status = train(simulation, watcher, saver);
    pnsim_set_canceller(callers);
    TRY(status);
    status = saver.finish(simulation, saver.context);
    if (status == PNSIM_INTERRUPTED)
        TRY(saver.save(simulation, saver.context));
    return status;
}
