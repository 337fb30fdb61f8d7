#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 64 };

/* Stands just before the memory that it describes. */
typedef struct ArenaBlock {
    struct ArenaBlock *older, *newer;
    char *allocation;
    size_t bytes;
} ArenaBlock;

static const size_t overhead = sizeof(ArenaBlock) + ALIGNMENT - 1;

static bool size_fits(int64_t count, size_t size, size_t *bytes) {
    return count >= 0 && !__builtin_mul_overflow(count, size, bytes) &&
           *bytes < PTRDIFF_MAX - overhead;
}

static size_t aligned_offset(const char *allocation) {
    return overhead - ((uintptr_t)allocation + overhead) % ALIGNMENT;
}

/* A scan of a large network otherwise spends much of its time on address translation. */
static void prefer_huge_pages(char *allocation, size_t bytes) {
    const size_t huge_page = 2 << 20, skipped = -(uintptr_t)allocation % huge_page;
    if (bytes >= 2 * huge_page)
        madvise(allocation + skipped, bytes - skipped, MADV_HUGEPAGE);
}

static Status exhaust(Arena *arena, int64_t count, size_t size) {
    arena->exhausted = true;
    return FAILED("out of memory: could not allocate %.0f bytes", (double)count * (double)size);
}

static void *link_block(Arena *arena, ArenaBlock description) {
    char *memory = description.allocation + aligned_offset(description.allocation);
    ArenaBlock *block = (ArenaBlock *)memory - 1;
    *block = description;
    if (block->older)
        block->older->newer = block;
    if (block->newer)
        block->newer->older = block;
    else
        arena->newest = block;
    return memory;
}

void *arena_alloc(Arena *arena, int64_t count, size_t size) {
    size_t bytes = 0;
    char *allocation = size_fits(count, size, &bytes) ? calloc(1, bytes + overhead) : NULL;
    if (!allocation) {
        exhaust(arena, count, size);
        return NULL;
    }
    prefer_huge_pages(allocation, bytes);
    return link_block(arena, (ArenaBlock){arena->newest, NULL, allocation, bytes});
}

Status arena_resize(Arena *arena, void *address_of_pointer, int64_t count, size_t size) {
    char *memory;
    memcpy(&memory, address_of_pointer, sizeof memory);
    ArenaBlock old = memory ? ((ArenaBlock *)memory)[-1] : (ArenaBlock){.older = arena->newest};
    const size_t old_offset = aligned_offset(old.allocation);

    size_t bytes = 0;
    char *allocation =
        size_fits(count, size, &bytes) ? realloc(old.allocation, bytes + overhead) : NULL;
    if (!allocation)
        return exhaust(arena, count, size);
    if (aligned_offset(allocation) != old_offset)
        memmove(allocation + aligned_offset(allocation), allocation + old_offset,
                bytes < old.bytes ? bytes : old.bytes);
    memory = link_block(arena, (ArenaBlock){old.older, old.newer, allocation, bytes});
    memcpy(address_of_pointer, &memory, sizeof memory);
    return PNSIM_OK;
}

Status arena_reserve(Arena *arena, void *address_of_pointer, int64_t *room, int64_t count,
                     size_t size) {
    const int64_t ample = count + *room + 64;
    if (*room > 0) {
        TRY(arena_resize(arena, address_of_pointer, ample, size));
    } else {
        /* A first block gets huge pages, which one that is resized does not. */
        const void *memory = arena_alloc(arena, ample, size);
        if (!memory)
            return PNSIM_FAILED;
        memcpy(address_of_pointer, &memory, sizeof memory);
    }
    *room = ample;
    return PNSIM_OK;
}

void *arena_copy(Arena *arena, const void *elements, int64_t count, size_t size) {
    void *copy = arena_alloc(arena, count, size);
    return copy && count > 0 ? memcpy(copy, elements, (size_t)count * size) : copy;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int64_t bytes = (int64_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_alloc(arena, bytes, 1);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, (size_t)bytes, format, arguments);
        va_end(arguments);
    }
    return text;
}

void arena_free(Arena *arena) {
    /* The arena itself may live in one of its blocks. */
    ArenaBlock *block = arena->newest;
    *arena = (Arena){0};
    while (block) {
        ArenaBlock *older = block->older;
        free(block->allocation);
        block = older;
    }
}
