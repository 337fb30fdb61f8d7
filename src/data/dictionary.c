#include "data/dictionary.h"

#include <string.h>

#include "base/hash.h"

static int32_t *slot_of(const Dictionary *dictionary, Span text) {
    uint64_t hash = 0;
    for (int64_t i = 0; i < text.length; i++)
        hash = hash_term(hash, (unsigned char)text.text[i] | (dictionary->ignores_case ? 0x20 : 0));
    for (;; hash++) {
        int32_t *slot = &dictionary->slots[hash & (uint64_t)(dictionary->capacity - 1)];
        if (*slot == 0)
            return slot;
        const char *known = dictionary->texts.items[*slot - 1];
        if (dictionary->ignores_case
                ? span_is(text, known)
                : strncmp(known, text.text, (size_t)text.length) == 0 && !known[text.length])
            return slot;
    }
}

int32_t dictionary_find(const Dictionary *dictionary, Span text) {
    return dictionary->capacity ? *slot_of(dictionary, text) - 1 : -1;
}

static Status grow(Dictionary *dictionary, Arena *arena) {
    const int64_t capacity = dictionary->capacity ? 2 * dictionary->capacity : 64;
    TRY(ARENA_RESIZE(arena, dictionary->texts.items, capacity / 2));
    TRY(ARENA_RESIZE(arena, dictionary->slots, capacity));
    memset(dictionary->slots, 0, (size_t)capacity * sizeof *dictionary->slots);
    dictionary->capacity = capacity;
    for (int32_t i = 0; i < dictionary->texts.count; i++)
        *slot_of(dictionary, span_of(dictionary->texts.items[i])) = i + 1;
    return PNSIM_OK;
}

Status dictionary_add(Dictionary *dictionary, Span text, Arena *arena, int32_t *number) {
    TextList *texts = &dictionary->texts;
    if (2 * texts->count >= dictionary->capacity)
        TRY(grow(dictionary, arena));
    int32_t *slot = slot_of(dictionary, text);
    if (*slot == 0) {
        char *copy;
        TRY(ARENA_NEW(arena, copy, text.length + 1));
        texts->items[texts->count++] = memcpy(copy, text.text, (size_t)text.length);
        *slot = (int32_t)texts->count;
    }
    *number = *slot - 1;
    return PNSIM_OK;
}
