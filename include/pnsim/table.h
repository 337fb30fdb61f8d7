/* Tables with a summary in each row. Nothing here is collective. */
#ifndef PNSIM_TABLE_H
#define PNSIM_TABLE_H

#include "pnsim/pnsim.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct PnsimTable PnsimTable;

PNSIM_API int64_t pnsim_table_rows(const PnsimTable *table);

/*
 * It lasts as long as the table; NULL past the last. Where keys were varied, its text `variant`
 * names the row, and its group `keys` has their values.
 */
PNSIM_API const PnsimSummary *pnsim_table_row(const PnsimTable *table, int64_t row);

/* Text gives the main costs; JSON a list of the summaries; CSV a column for every figure. */
PNSIM_API PnsimStatus pnsim_table_write(const PnsimTable *table, PnsimStyle style, FILE *out);

/* Takes NULL too. */
PNSIM_API void pnsim_table_destroy(PnsimTable *table);

#ifdef __cplusplus
}
#endif

#endif
