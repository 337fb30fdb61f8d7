/* Several runs as a table, in which each is a variant. */
#ifndef PLOT_RUN_TABLE_H
#define PLOT_RUN_TABLE_H

#include "run/stored.h"
#include "table/variant_table.h"

/* A row has its run's summary, and the keys in which the runs differ. */
Status run_table_fill(VariantTable *table, const Stored *runs);

#endif
