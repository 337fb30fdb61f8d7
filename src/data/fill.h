/*
 * A source fills a raw table by describing its columns and then adding its rows. Inputs, targets
 * and labels are picked out, and missing values are dealt with, in the same way for every format.
 */
#ifndef DATA_FILL_H
#define DATA_FILL_H

#include "data/raw_table.h"

Status raw_table_begin(RawTable *table, Heading heading);

/* Takes a value for each column of the source, NAN if missing. A label without text is a value. */
Status raw_table_add(RawTable *table, const double *values, Span label, int64_t line);

Status raw_table_finish(RawTable *table);

/*
 * Fills a table that has only its request with the rows whose flag equals `wanted`, and with their
 * statistics. It borrows the columns and classes of `whole`.
 */
Status raw_table_select(RawTable *whole, const bool *flags, bool wanted, RawTable *part);

#endif
