/* Writes the table of the variants that are drawn, with their ranks and the answer to a query. */
#ifndef PLOT_COMPARISON_H
#define PLOT_COMPARISON_H

#include "record/notice_log.h"
#include "run/stored.h"
#include "study/study.h"

/* Makes each run a row, with its summary and the keys in which the runs differ. */
Status plot_tabulate_runs(Frame *table, const Stored *runs);

/* Writes JSON. `study` is the one that the table was made from, or else NULL. */
Status plot_write_comparison(const Frame *table, Study *study, const PnsimQuery *query,
                             const NoticeLog *log, FILE *out);

#endif
