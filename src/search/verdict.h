/* A verdict puts a search's findings in a summary, and says them in sentences. */
#ifndef SEARCH_VERDICT_H
#define SEARCH_VERDICT_H

#include "search/search.h"

typedef struct {
    SpaceSearch *search;
    const Outcomes *outcomes;
    Summary *findings;
    FILE *out;
    Arena arena;
} Verdict;

/* Adds a line, in which users' text cannot control the terminal. */
void verdict_say(Verdict *verdict, const char *format, ...) PRINTF_LIKE(2);

const char *verdict_label(const Verdict *verdict, int64_t row);

/* Names a design by the keys in which it differs from another. */
const char *verdict_difference(Verdict *verdict, int64_t row, int64_t other);

/* These are in binding.c and constants.c. */
Status tell_why_none(Verdict *verdict);
Status tell_constants(Verdict *verdict);

#endif
