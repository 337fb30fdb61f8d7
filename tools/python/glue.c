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
