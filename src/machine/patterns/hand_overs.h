/* A relay hands values over along the line, a tree, or the rows or columns of a grid. */
#ifndef MACHINE_PATTERNS_HAND_OVERS_H
#define MACHINE_PATTERNS_HAND_OVERS_H

#include "machine/patterns/pattern.h"

typedef struct {
    int32_t source, destination; /* PNs */
    int32_t count;               /* of hand-overs in a straight run, which load the links as one */
    int32_t from, to;            /* in a tree, the members; on a line, 0 */
    bool starts_line;
    bool crosses;  /* between chips */
    int32_t delay; /* cycles that the ripple through the comparators adds */
    Route route;
} HandOver;

typedef Status TakeHandOver(void *context, const HandOver *hand_over);

/* Each hand-over is visited after those that it waits for. `may_join` allows runs. */
Status hand_overs_visit(const Exchange *exchange, bool outward, bool may_join, TakeHandOver *take,
                        void *context);

#endif
