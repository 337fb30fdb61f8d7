/* A network's sizes as text. */
#ifndef MODELS_SIZES_H
#define MODELS_SIZES_H

#include "base/arena.h"
#include "config/key.h"

/* Returns a text such as "8x8" for the joint "x", or NULL if memory runs out. */
static inline const char *sizes_to_text(IntegerList sizes, const char *joint, Arena *arena) {
    const char *text = "";
    for (int64_t i = 0; text && i < sizes.count; i++)
        text = arena_format(arena, "%s%s%lld", text, i ? joint : "", (long long)sizes.items[i]);
    return text;
}

#endif
