/*
 * A share says which rows of a table one rank holds. Its local rows count those from 0, in order.
 */
#ifndef BASE_SHARE_H
#define BASE_SHARE_H

#include <stdbool.h>

#include "base/integer.h"

/*
 * A share holds the rows whose number, modulo `period`, lies in `range`. A period of 0 makes
 * `range` a plain slice. Where the rows form a grid, those may be whole lines, which `line` then
 * thins out in the same way: a block-cyclic distribution.
 */
typedef struct {
    Range range;
    int64_t period;
    struct {
        int64_t length; /* 0 keeps whole lines */
        Range range;
        int64_t period;
    } line;
} Share;

static inline bool share_is_slice(const Share *share) {
    return share->period == 0 && share->line.length == 0;
}

/* These give the local rows that lie among `rows` of the whole, and the way back. */
Range share_local_rows(Share share, Range rows);
int64_t share_row(Share share, int64_t local_row);

/* Gives the local number of a row, or -1 if it is another rank's. */
static inline int64_t share_find(const Share *share, int64_t row) {
    if (share_is_slice(share)) {
        const int64_t local = row - share->range.first;
        return (uint64_t)local < (uint64_t)share->range.count ? local : -1;
    }
    const Range local = share_local_rows(*share, (Range){row, 1});
    return local.count > 0 ? local.first : -1;
}

/* Gives how many local rows from this one on are sure to be consecutive in the whole. */
int64_t share_run(Share share, int64_t local_row);

/* Gives the rows that the share has of each of its lines, which are `length` long. */
int64_t share_width(Share share, int64_t length);

#endif
