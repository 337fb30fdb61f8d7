/* A table has one row per variant, and answers queries. Nothing here is collective. */
#ifndef PNSIM_TABLE_H
#define PNSIM_TABLE_H

#include "pnsim/pnsim.h"

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Where keys were varied, the text `variant` names a row, `index` counts the variants from 0, and
 * the group `keys` has their values. The text `problem` says why queries rank a variant last.
 */
typedef struct PnsimTable PnsimTable;

/*
 * Makes a table with one row per variant, in which each figure is the median over the seeds. With
 * 6 or more seeds, the groups `low` and `high` have the ends of each median's 95% interval. The
 * table stays valid after the study is destroyed. It is NULL after a failure.
 */
PNSIM_API PnsimStatus pnsim_study_table(PnsimStudy *study, PnsimTable **table);

/* The same, but with one row per run and that run's own figures. */
PNSIM_API PnsimStatus pnsim_study_runs(PnsimStudy *study, PnsimTable **table);

/*
 * Each field takes the value of the option of the same name (see docs/sweeps.md). NULL or 0 leaves
 * the option out.
 */
typedef struct PnsimQuery {
    const char *baseline;     /* a variant, or some of its keys: "machine.pns=1" */
    const char *const *where; /* conditions such as "test.accuracy >= 85%", then NULL */
    const char *best_over;    /* varied keys, with commas between them */
    const char *pareto;       /* two or more figures, with commas; each may end in :min or :max */
    const char *sort;         /* one or more figures, in the same form */
    int64_t top;
    const char *columns;
} PnsimQuery;

/*
 * Applies the fields in the order above, and gives a new table that is independent of the first. It
 * is NULL after a failure. Notices say why an answer is empty, or why variants were passed over.
 */
PNSIM_API PnsimStatus pnsim_table_query(const PnsimTable *table, const PnsimQuery *query,
                                        PnsimTable **answer);

PNSIM_API int64_t pnsim_table_rows(const PnsimTable *table);
PNSIM_API int64_t pnsim_table_columns(const PnsimTable *table);

/* The column's name in CSV, such as "cost.joules"; NULL if there is no such column. */
PNSIM_API const char *pnsim_table_heading(const PnsimTable *table, int64_t column);

/* Its kind is PNSIM_FIGURE_GROUP where the row has no such figure, and outside the table. */
PNSIM_API PnsimFigure pnsim_table_cell(const PnsimTable *table, int64_t row, int64_t column);

/*
 * The row as a summary, which is made at the first call and lasts as long as the table. NULL past
 * the last row. Cells take far less memory.
 */
PNSIM_API const PnsimSummary *pnsim_table_row(const PnsimTable *table, int64_t row);

/*
 * Text gives the main figures, and brief text rounds them and adds their intervals. JSON gives a
 * list of the rows' summaries, and CSV every column.
 */
PNSIM_API PnsimStatus pnsim_table_write(const PnsimTable *table, PnsimStyle style, FILE *out);

/* `table` may be NULL. */
PNSIM_API void pnsim_table_destroy(PnsimTable *table);

#ifdef __cplusplus
}
#endif

#endif
