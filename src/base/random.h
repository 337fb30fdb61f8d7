/* A random number is a function of its seed, purpose, presentation and index alone. */
#ifndef BASE_RANDOM_H
#define BASE_RANDOM_H

#include <stdint.h>

#include <Random123/philox.h>

/* Results depend on these values: add to the end only. */
typedef enum {
    RANDOM_DATA,
    RANDOM_HELD_OUT,
    RANDOM_ORDER,
    RANDOM_INIT,
    RANDOM_ROUNDING,
    RANDOM_NOISE,
    RANDOM_FEEDBACK,
    RANDOM_VALIDATION,
    RANDOM_SAMPLE,
    RANDOM_FAULTS,
    RANDOM_LOST_MESSAGES,
} Purpose;

typedef philox4x32_ctr_t RandomBlock; /* four 32-bit draws, in v[] */

/* The purpose takes the top byte of the presentation, which stays below 2^56. */
static inline RandomBlock random_block(int64_t seed, Purpose purpose, int64_t presentation,
                                       int64_t block) {
    const uint32_t late = (uint32_t)((uint64_t)presentation >> 32) | (uint32_t)purpose << 24;
    const philox4x32_key_t key = {{(uint32_t)seed, (uint32_t)((uint64_t)seed >> 32)}};
    const philox4x32_ctr_t counter = {
        {(uint32_t)block, (uint32_t)((uint64_t)block >> 32), (uint32_t)presentation, late}};
    return philox4x32(counter, key);
}

static inline uint32_t random_bits(int64_t seed, Purpose purpose, int64_t presentation,
                                   int64_t index) {
    return random_block(seed, purpose, presentation, index / 4).v[index % 4];
}

/* Gives a number that is uniform in [0, 1). */
static inline double random_unit(int64_t seed, Purpose purpose, int64_t presentation,
                                 int64_t index) {
    return random_bits(seed, purpose, presentation, index) * 0x1p-32;
}

#endif
