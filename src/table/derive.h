/* Figures that follow from others: energy x delay, ratios, speed-up and efficiency. */
#ifndef TABLE_DERIVE_H
#define TABLE_DERIVE_H

#include "table/variant_table.h"

Status derive_energy_delay(VariantTable *table);

/* Compares each row with the variant that has the baseline's keys, and otherwise the row's own. */
Status derive_ratios(VariantTable *table, const char *baseline, Arena *scratch);

/* Where machine.pns is varied, gives speed-up and efficiency over the design's smallest machine. */
Status derive_scaling(VariantTable *table, Arena *scratch);

#endif
