/* Figures relative to another variant: ratios, speed-up and efficiency. */
#ifndef TABLE_BASELINE_H
#define TABLE_BASELINE_H

#include "table/variant_table.h"

/* Compares each row with the variant that has the baseline's keys, and otherwise the row's own. */
Status baseline_apply(VariantTable *table, const char *baseline, Arena *scratch);

/* Where machine.pns is varied, gives speed-up and efficiency over the design's smallest machine. */
Status baseline_apply_default(VariantTable *table, Arena *scratch);

#endif
