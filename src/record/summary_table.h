/* A summary for each of several variants. Rows need not hold the same figures. */
#ifndef RECORD_SUMMARY_TABLE_H
#define RECORD_SUMMARY_TABLE_H

#include "base/summary.h"
#include "pnsim/table.h"

typedef struct PnsimTable {
    Summary **rows;
    int64_t count;
    Arena arena; /* of the rows too */
} SummaryTable;

/* Its rows start empty. Whatever the status, call pnsim_table_destroy. */
Status summary_table_create(int64_t rows, SummaryTable **table);

#endif
