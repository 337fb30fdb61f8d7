/* These read and write numbers and names as text, whatever the locale of the calling program. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { REAL_TEXT_BYTES = 32 };

typedef struct {
    const char **items;
    int64_t count;
} TextList;

/* Tells whether the whole text is a finite decimal number. */
bool text_to_real(const char *text, double *real);

/* Gives the shortest text that reads back as the same value. */
const char *real_to_text(double real, char text[REAL_TEXT_BYTES]);

/* Writes the text in double quotes, escaped so that JSON reads it back. */
void text_write_quoted(FILE *out, const char *text);

bool text_is_utf8(const char *text, int64_t length);

bool text_ends_with(const char *text, const char *ending);

/* The words end with NULL. */
bool text_is_among(const char *text, const char *const *words);

/*
 * Counts the edits between two names, ignoring case, for "did you mean"; looks at 64 bytes of each.
 */
int text_distance(const char *a, const char *b);

/* Gives whichever is closer to the text: `best` in a tie, and `name` where `best` is NULL. */
const char *text_nearer(const char *text, const char *best, const char *name);

/* Gives the closest of a list that ends in NULL. */
const char *text_nearest(const char *text, const char *const *names);

#endif
