#include "glue.h"

#include "base/clock.h"

static const double pause_seconds = 0.05;

bool watch_at_pace(int64_t done, int64_t most, void *context) {
    PacedWatcher *watcher = context;
    if (!watcher->stops && clock_seconds() >= watcher->due) {
        watcher->stops = watcher->slow.call(done, most, watcher->slow.context);
        watcher->due = clock_seconds() + pause_seconds;
    }
    return watcher->stops;
}

static bool cancels(void *watcher) {
    return watch_at_pace(0, 0, watcher);
}

PacedWatcher *cancel_at_pace(PacedWatcher *watcher) {
    return pnsim_set_canceller((PnsimCanceller){watcher ? cancels : NULL, watcher}).context;
}
