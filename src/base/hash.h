/* These checksums are sums over (position, value), so that no partition can change them. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Applies the SplitMix64 finaliser (Steele, Lea and Flood, 2014), over a position and its value. */
static inline uint64_t hash_term(uint64_t position, uint64_t value) {
    uint64_t mixed = (position + 1) * UINT64_C(0x9e3779b97f4a7c15) ^ value;
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

/* Continues `hash` over an array, which may be NULL. */
static inline uint64_t hash_bytes(uint64_t hash, const void *array, int64_t bytes) {
    uint64_t sum = 0, word;
    int64_t at = 0;
    for (; array && at + 8 <= bytes; at += 8) {
        memcpy(&word, (const char *)array + at, 8);
        sum += hash_term((uint64_t)at, word);
    }
    for (; array && at < bytes; at++)
        sum += hash_term((uint64_t)at, ((const unsigned char *)array)[at]);
    return hash_term(hash, sum);
}

static inline uint64_t hash_text(uint64_t hash, const char *text) {
    return hash_bytes(hash, text, text ? (int64_t)strlen(text) : 0);
}

enum { HASH_TEXT_BYTES = 17 };

static inline const char *hash_to_text(uint64_t hash, char text[HASH_TEXT_BYTES]) {
    snprintf(text, HASH_TEXT_BYTES, "%016" PRIx64, hash);
    return text;
}

#endif
