#include "record/figures.h"

#include <fnmatch.h>

#include "models/model.h"

const Figure plain_figure = {"*", "1", 0};

/* These say which run a record is of. */
static const Figure run_figures[] = {
    {"variant", NULL, IS_PER_SEED},
    {"seed", NULL, IS_PER_SEED},
    {"status", NULL, IS_PER_SEED | IN_BRIEF},
    {"presentations", "presentations", IS_TOTAL | IS_COST | IN_BRIEF | IN_STUDIES},
    {0},
};

/* These say how the run came about. */
static const Figure origin_figures[] = {
    {"stop.outcome", NULL, IS_PER_SEED | IS_FINAL | IN_BRIEF},
    {"stop.*", NULL, IN_BRIEF},
    {"checksum", NULL, IS_PER_SEED | IS_FINAL | IN_BRIEF},
    {"message", NULL, IS_PER_SEED},
    {"notices", NULL, IS_PER_SEED},
    {"pnsim_version", NULL, IS_PER_SEED},
    {"changes", NULL, IN_BRIEF},
    {"network", NULL, IN_BRIEF},
    {"data.fingerprint", NULL, IS_PER_SEED},
    {"host.ranks", "ranks", IN_BRIEF},
    {"host.pns", NULL, IN_BRIEF},
    {"host.train_seconds", "s", IN_BRIEF},
    {"host.*_seconds", "s", 0},
    {"host.communication_share", "1", IS_SHARE},
    {"host.mpi_messages", "messages", IN_BRIEF},
    {"host.mpi_collectives", "calls", IN_BRIEF},
    {"host.*_bytes", "bytes", 0},
    {"host.shared_by", "runs", 0},
    {0},
};

static const Figure *const lists[] = {run_figures, ledger_figures, metric_figures, origin_figures};

const Figure *figure_named(const char *path) {
    for (int list = 0; list < COUNT_OF(lists); list++)
        for (const Figure *figure = lists[list]; figure->pattern; figure++)
            if (*figure->pattern == *path && fnmatch(figure->pattern, path, 0) == 0)
                return figure;
    return &plain_figure;
}

int figure_place(const Figure *figure) {
    int place = 0;
    for (int list = 0; list < COUNT_OF(lists); list++)
        for (const Figure *other = lists[list]; other->pattern; other++, place++)
            if (other == figure)
                return place;
    return place;
}
