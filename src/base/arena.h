/*
 * An arena holds memory that is freed together. Blocks are 64-byte aligned and their sizes are
 * checked.
 */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

/* It starts as {0}, and may be moved by assignment. */
typedef struct {
    struct ArenaBlock *newest;
    bool exhausted; /* some allocation has failed */
} Arena;

/* Points `pointer` at `count` zeroed elements, and gives a Status. */
#define ARENA_NEW(arena, pointer, count) \
    (((pointer) = arena_alloc(arena, count, sizeof *(pointer))) ? PNSIM_OK : PNSIM_FAILED)

/* Changes the length of an array, which may be NULL. Added elements are not zeroed. */
#define ARENA_RESIZE(arena, pointer, count) \
    arena_resize(arena, &(pointer), count, sizeof *(pointer))

/* Makes an array of `room` elements hold `count`, at least doubling it when it must grow. */
#define ARENA_RESERVE(arena, pointer, room, count) \
    ((count) <= (room) ? PNSIM_OK                  \
                       : arena_reserve(arena, &(pointer), &(room), count, sizeof *(pointer)))

/* These return NULL on failure, with the message set. */
void *arena_alloc(Arena *arena, int64_t count, size_t size);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
void *arena_copy(Arena *arena, const void *elements, int64_t count, size_t size);

/* On failure the array is left as it was. */
Status arena_resize(Arena *arena, void *address_of_pointer, int64_t count, size_t size);
Status arena_reserve(Arena *arena, void *address_of_pointer, int64_t *room, int64_t count,
                     size_t size);

/* This serves builders that check once, after many small allocations. */
static inline Status arena_status(const Arena *arena) {
    return arena->exhausted ? PNSIM_FAILED : PNSIM_OK;
}

/* Frees every block and leaves the arena ready for use. */
void arena_free(Arena *arena);

#endif
