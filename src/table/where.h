/* Applies the conditions of --where. */
#ifndef TABLE_WHERE_H
#define TABLE_WHERE_H

#include "table/variants.h"

/* A comparison with a missing figure is unknown. In this order `and` is the least of two. */
typedef enum __attribute__((packed)) { TRUTH_NO, TRUTH_UNKNOWN, TRUTH_YES } Truth;

/* Ands the condition into each row's truth, and makes headlines of the figures that it names. */
Status where_apply(Frame *table, const char *text, Truth *truths, Arena *scratch);

#endif
