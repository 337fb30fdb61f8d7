#include "cli/progress.h"

#include <limits.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t signalled;

static struct {
    bool on_terminal, is_shown;
    const char *unit;
    int64_t first; /* -1 before the first call */
    struct timespec began;
    double drawn; /* seconds after `began` */
} line;

static void note_signal(int number) {
    signalled = number;
}

void progress_catch_signals(void) {
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    action.sa_flags |= SA_RESETHAND;
    sigaction(SIGINT, &action, NULL);
}

void progress_catch_interrupts(void) {
    sigaction(SIGINT, &(struct sigaction){.sa_handler = note_signal}, NULL);
}

bool progress_take_signal(void) {
    const bool was_signalled = signalled;
    signalled = 0;
    return was_signalled;
}

/* mpirun gives each rank a pipe, so there the question is where mpirun's own errors go. */
static bool errors_reach_terminal(void) {
    char link[64], target[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/%d/fd/2", (int)getppid());
    return isatty(STDERR_FILENO) ||
           (pnsim_launched() && readlink(link, target, sizeof target - 1) > 0 &&
            (strstr(target, "/dev/pts/") == target || strstr(target, "/dev/tty") == target));
}

static void draw(int64_t done, int64_t most) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (line.first < 0) {
        line.first = done;
        line.began = now;
    }
    const double seconds = (double)(now.tv_sec - line.began.tv_sec) +
                           (double)(now.tv_nsec - line.began.tv_nsec) * 1e-9;
    if (seconds - line.drawn < 0.25 || done == line.first)
        return;
    const double rate = (double)(done - line.first) / seconds;
    const long long left = (long long)((double)(most - done) / rate + 0.5);
    fprintf(stderr, "\r%lld of %lld %s, %.*f per second, %lld:%02lld:%02lld left\033[K",
            (long long)done, (long long)most, line.unit, rate < 100, rate, left / 3600,
            left / 60 % 60, left % 60);
    line.drawn = seconds;
    line.is_shown = true;
}

static bool watch(int64_t done, int64_t most, void *context) {
    (void)context;
    if (line.on_terminal)
        draw(done, most);
    return signalled;
}

PnsimWatcher progress_watcher(const char *unit, bool may_draw) {
    line.on_terminal = may_draw && errors_reach_terminal();
    line.unit = unit;
    line.first = -1;
    line.drawn = 0;
    return (PnsimWatcher){.call = watch};
}

void progress_clear(void) {
    if (line.is_shown)
        fputs("\r\033[K", stderr);
    line.is_shown = false;
}
