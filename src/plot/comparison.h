/* Variants side by side: their figures, ranks and Pareto fronts, and the answer to a query. */
#ifndef PLOT_COMPARISON_H
#define PLOT_COMPARISON_H

#include "record/notice_log.h"
#include "study/study.h"
#include "table/variant_table.h"

/* As JSON. `study` is the one that the table was made from, or NULL where its rows are runs. */
Status plot_write_comparison(const VariantTable *table, const Study *study, const PnsimQuery *query,
                             const NoticeLog *log, FILE *out);

#endif
