#include "study/figures.h"

#include <fnmatch.h>
#include <string.h>

const Figure figures[] = {
    {"variant", FROM_PLAN, NULL, false},
    {"seed", FROM_PLAN, NULL, false},
    {"status", FROM_MACHINE, NULL, false},
    {"presentations", FROM_TRAINING, "presentations", true},
    {"messages", FROM_MACHINE, "messages", true},
    {"bits", FROM_MACHINE, "bits", true},
    {"off_chip_bits", FROM_MACHINE, "bits", true},
    {"cost/cycles", FROM_MACHINE, "cycles", true},
    {"cost/communication_cycles", FROM_MACHINE, "cycles", true},
    {"cost/seconds", FROM_MACHINE, "s", true},
    {"cost/joules", FROM_MACHINE, "J", true},
    {"cost/communication_joules", FROM_MACHINE, "J", true},
    {"cost/static_joules", FROM_MACHINE, "J", true},
    {"cost/watts", FROM_MACHINE, "W", false},
    {"cost/area_mm2", FROM_MACHINE, "mm2", false},
    {"cost/area/*", FROM_MACHINE, "mm2", false},
    {"cost/timing", FROM_MACHINE, NULL, false},
    {"cost/pn_utilisation", FROM_MACHINE, "1", false},
    {"cost/per_presentation/cycles", FROM_MACHINE, "cycles", false},
    {"cost/per_presentation/communication_cycles", FROM_MACHINE, "cycles", false},
    {"cost/per_presentation/seconds", FROM_MACHINE, "s", false},
    {"cost/per_presentation/joules", FROM_MACHINE, "J", false},
    {"cost/phases/*/cycles", FROM_MACHINE, "cycles", true},
    {"cost/longest_phase/time_share", FROM_MACHINE, "1", false},
    {"cost/longest_phase/*", FROM_MACHINE, NULL, false},
    {"cost/fullest_pn_bytes/total", FROM_MACHINE, "bytes", false},
    {"cost/winner_search/cycles", FROM_MACHINE, "cycles", false},
    {"cost/winner_search/comparators", FROM_MACHINE, "1", false},
    {"cost/winner_search/multiplexers", FROM_MACHINE, "1", false},
    /* Only the machine that trained would have the right value, so no row takes it. */
    {"metrics/chips_in_use", FROM_PLAN, NULL, false},
    {"metrics/quantization_error", FROM_TRAINING, "data units", false},
    {"metrics/*", FROM_TRAINING, "1", false},
    {"metrics/validation/quantization_error", FROM_TRAINING, "data units", false},
    {"metrics/validation/*", FROM_TRAINING, "1", false},
    {"metrics/test/quantization_error", FROM_TRAINING, "data units", false},
    {"metrics/test/*", FROM_TRAINING, "1", false},
    {"machine/pns", FROM_MACHINE, "PNs", false},
    {"machine/chips", FROM_MACHINE, "chips", false},
    {"machine/chip_mm2", FROM_MACHINE, "mm2", false},
    {"machine/cells", FROM_MACHINE, NULL, false},
    {"machine/cannot_be_built", FROM_MACHINE, NULL, false},
    {"levels/*/bits", FROM_MACHINE, "bits", false},
    {"levels/*/joules", FROM_MACHINE, "J", false},
    {"traffic/*/messages", FROM_MACHINE, "messages", true},
    {"traffic/*/messages_per_presentation", FROM_MACHINE, "messages", false},
    {"traffic/*/bits", FROM_MACHINE, "bits", true},
    {"traffic/*/off_chip_bits", FROM_MACHINE, "bits", true},
    {"stop/rows", FROM_TRAINING, NULL, false},
    {"stop/target", FROM_TRAINING, NULL, false},
    {"checksum", FROM_TRAINING, NULL, false},
    {"message", FROM_MACHINE, NULL, false},
    {"notices", FROM_TRAINING, NULL, false},
    {"pnsim_version", FROM_MACHINE, NULL, false},
    {"host/ranks", FROM_TRAINING, "ranks", false},
    {"host/train_seconds", FROM_TRAINING, "s", false},
    {"host/communication_share", FROM_TRAINING, "1", false},
    {"host/mpi_messages", FROM_TRAINING, "messages", false},
    {"host/mpi_collectives", FROM_TRAINING, "calls", false},
    {"host/shared_by", FROM_TRAINING, "runs", false},
    {0},
};

const Figure *figure_named(const char *name) {
    const Figure *figure = figures;
    while (figure->pattern && fnmatch(figure->pattern, name, FNM_PATHNAME) != 0)
        figure++;
    return figure;
}

bool figure_is_of_host(const char *name) {
    return strncmp(name, "host/", strlen("host/")) == 0;
}
