/* These are small exact integer helpers, and the one rule by which items are split over owners. */
#ifndef BASE_INTEGER_H
#define BASE_INTEGER_H

#include <stdint.h>

__extension__ typedef __int128 Wide;

typedef struct {
    int64_t first, count;
} Range;

static inline int64_t min64(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline Wide wide_min(Wide a, Wide b) {
    return a < b ? a : b;
}

static inline Wide wide_max(Wide a, Wide b) {
    return a > b ? a : b;
}

static inline int64_t clamp64(int64_t value, int64_t low, int64_t high) {
    return min64(max64(value, low), high);
}

/* Divides and rounds up, for a >= 0 and b > 0. */
static inline int64_t divide_up(int64_t a, int64_t b) {
    return a / b + (a % b != 0);
}

static inline int64_t round_up(int64_t a, int64_t multiple) {
    return divide_up(a, multiple) * multiple;
}

/* Gives the bits that hold every number from 0 to `largest`; at least one. */
static inline int bits_for(uint64_t largest) {
    return 64 - __builtin_clzll(largest | 1);
}

static inline int64_t range_end(Range range) {
    return range.first + range.count;
}

static inline Range range_overlap(Range a, Range b) {
    const int64_t first = max64(a.first, b.first);
    return (Range){first, max64(0, min64(range_end(a), range_end(b)) - first)};
}

/* Tells where an owner's share begins; `owner` may equal `owners`. */
static inline int64_t split_start(int64_t items, int64_t owners, int64_t owner) {
    int64_t product;
    return __builtin_mul_overflow(owner, items, &product) ? (int64_t)((Wide)owner * items / owners)
                                                          : product / owners;
}

/* Gives the items of a run of consecutive owners. */
static inline Range split_share(int64_t items, int64_t owners, Range which) {
    const int64_t first = split_start(items, owners, which.first);
    return (Range){first, split_start(items, owners, range_end(which)) - first};
}

static inline int64_t split_owner(int64_t items, int64_t owners, int64_t item) {
    const Wide product = ((Wide)item + 1) * owners - 1;
    return product <= INT64_MAX ? (int64_t)product / items : (int64_t)(product / items);
}

#endif
