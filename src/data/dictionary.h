/* A dictionary numbers distinct texts, such as labels and column names, as they first appear. */
#ifndef DATA_DICTIONARY_H
#define DATA_DICTIONARY_H

#include "data/input.h"

/* It starts as {0}, or with `ignores_case` set. */
typedef struct {
    bool ignores_case; /* of ASCII letters */
    TextList texts;
    int32_t *slots; /* open addressing: a text's number plus one, or 0 */
    int64_t capacity;
} Dictionary;

/* Gives the text's number, or -1. */
int32_t dictionary_find(const Dictionary *dictionary, Span text);

/* Finds the text, or adds a copy. */
Status dictionary_add(Dictionary *dictionary, Span text, Arena *arena, int32_t *number);

#endif
