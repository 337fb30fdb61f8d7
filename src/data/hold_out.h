/* This takes a share of a table's rows for validation. */
#ifndef DATA_HOLD_OUT_H
#define DATA_HOLD_OUT_H

#include "data/raw_table.h"

/*
 * Gives each row's part. Rows are drawn at random within each class, in proportion to its size,
 * and each class keeps a row for training. `held` lasts as long as the table.
 */
Status hold_out_choose(RawTable *table, double share, int64_t seed, bool **held, int64_t *count);

#endif
