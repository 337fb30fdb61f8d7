/* Designs whose time is only a lower bound, and so may be far worse than their figures say. */
#ifndef TABLE_BOUNDS_H
#define TABLE_BOUNDS_H

#include "table/variant_table.h"

bool row_is_bound(const VariantTable *table, int64_t row);

/* If a simulated design can win, gives a problem to each bound that has none. */
Status bounds_bar(VariantTable *table);

/* Whether a figure of a row that cannot win rests on a bound. `column` may be NULL. */
bool bound_leaves_open(const VariantTable *table, const TableColumn *column, int64_t row);

#endif
