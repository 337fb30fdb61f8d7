/* A query adds figures that follow from others: energy x delay, ratios, speed-up and efficiency. */
#ifndef TABLE_DERIVE_H
#define TABLE_DERIVE_H

#include "table/variants.h"

/* Borrows a table's cells, and adds energy x delay. Whatever the status, destroy the view. */
Status derive_view(const Frame *table, Frame **view);

/* Compares each row with the variant that has the baseline's keys, and otherwise the row's own. */
Status derive_ratios(Frame *table, const char *baseline, Arena *scratch);

/* Where machine.pns is varied, gives speed-up and efficiency over the design's smallest machine. */
Status derive_scaling(Frame *table, Arena *scratch);

#endif
