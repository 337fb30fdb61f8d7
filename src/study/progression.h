/* Reads the ranges of --vary, such as 1..10, 0..1+0.25, 1..4096*2, 10..0-2 and 1..0.001/10. */
#ifndef STUDY_PROGRESSION_H
#define STUDY_PROGRESSION_H

#include "base/status.h"
#include "base/text.h"

typedef struct {
    double first, last; /* it stops at `last`, or short of it */
    double step;
    bool is_geometric; /* the step is a factor */
    int64_t count;
} Progression;

/* Whether a text starts as a range does, with a number and two dots. */
bool is_progression(const char *text);

/* Refuses a range that never ends, or has more than `most` values. */
Status progression_parse(const char *text, int64_t most, Progression *range);

/* Rounded to 14 digits, so that steps of 0.1 reach 0.3 itself. */
double progression_value(const Progression *range, int64_t index);

#endif
