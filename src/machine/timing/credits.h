/* Credits slow a link by at least this much, whatever else its flits wait for. */
#ifndef MACHINE_TIMING_CREDITS_H
#define MACHINE_TIMING_CREDITS_H

#include "machine/burst.h"

/* Broadcasts, relays and sums hold no buffers, so only other packets meet back-pressure. */
static inline bool meets_back_pressure(const Burst *burst) {
    return burst->fabric->has_buffers && !burst->is_collective && burst->broadcasts < burst->count;
}

/* Counts the cycles from taking a place in the buffer behind a link until its credit is back. */
static inline int64_t credit_round_trip(int64_t latency) {
    return latency + max64(latency, 1);
}

/*
 * Returns the fewest cycles in which so many flits enter a link through `channels` of its channels.
 * Each place in their buffers takes one flit per round trip. A cap leaves room for sums.
 */
static inline int64_t cycles_for_credits(const Level *level, int32_t link, int64_t flits,
                                         int64_t channels) {
    const int64_t places = level->buffer * channels;
    if (places == 0 || flits == 0)
        return 0;
    const Wide trips = (flits - 1) / places;
    const int64_t rest = divide_up((flits - 1) % places + 1, level_capacity(level, link));
    return (int64_t)wide_min(trips * credit_round_trip(links_latency(level, link, 1)) + rest,
                             INT64_MAX / 4);
}

/* No sooner than this can so many flits, of any packets that need credits, have crossed a link. */
static inline int64_t crossed_with_credits(const Level *level, int32_t link, int64_t flits) {
    const int64_t channels = (int64_t)level->channels * level_capacity(level, link);
    const int64_t cycles = cycles_for_credits(level, link, flits, channels);
    return cycles > 0 ? cycles + links_latency(level, link, 1) : 0;
}

#endif
