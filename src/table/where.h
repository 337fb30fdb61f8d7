/* Applies the conditions of --where. */
#ifndef TABLE_WHERE_H
#define TABLE_WHERE_H

#include "table/variants.h"

/* A comparison with a missing figure is unknown. In this order `and` is the least of two. */
typedef enum __attribute__((packed)) { TRUTH_NO, TRUTH_UNKNOWN, TRUTH_YES } Truth;

typedef struct {
    Truth truth;
    double miss; /* about the logarithm of the factor by which it fails; negative where it holds */
} Fit;

/*
 * Matches each row against all the conditions, which end in NULL, and makes headlines of the
 * figures that they name.
 */
Status where_apply(Frame *table, const char *const *conditions, Arena *scratch, Fit **matches);

/* Gives conditions that mean the same, with each part of an `a and b` as one of its own. */
Status where_split(const char *const *conditions, Arena *arena, const char *const **parts);

#endif
