/*
 * These give random bits for each weight of an update. A Philox call per weight would cost many
 * times the update, so one call makes a key, and a weight's draw is a hash of key, node and input.
 */
#ifndef KERNELS_DRAW_H
#define KERNELS_DRAW_H

#include <stdint.h>

/* Applies MurmurHash3's finaliser (Appleby, 2011), in place, on a uint32_t or a vector of them. */
#define SCRAMBLE(bits)                                                               \
    ((bits) ^= (bits) >> 16, (bits) *= UINT32_C(0x85ebca6b), (bits) ^= (bits) >> 13, \
     (bits) *= UINT32_C(0xc2b2ae35), (bits) ^= (bits) >> 16)

static inline uint32_t node_salt(uint64_t key, int64_t node) {
    return (uint32_t)key + (uint32_t)node;
}

static inline uint32_t input_salt(uint64_t key, int64_t input) {
    return (uint32_t)(key >> 32) + (uint32_t)input * UINT32_C(0x9e3779b9);
}

static inline uint32_t weight_draw(uint64_t key, int64_t node, int64_t input) {
    uint32_t bits = node_salt(key, node);
    SCRAMBLE(bits);
    bits += input_salt(key, input);
    SCRAMBLE(bits);
    return bits;
}

#endif
