/* Says which variants do the same job, and how firmly the best of each job leads the others. */
#ifndef PLOT_LEADS_H
#define PLOT_LEADS_H

#include "study/study.h"
#include "table/order.h"

/*
 * Variants do the same job if they have the same data, task and stop target and, unless the
 * question is about quality, the same size of network and length of training. The `free` keys do
 * not count. Gives each row the number of its job, and names the keys that part them in `keys`,
 * with 1 for those of the data.
 */
Status plot_find_jobs(const Frame *table, const PnsimQuery *query, GoalList free, Summary *keys,
                      Arena *arena, int64_t **jobs);

/*
 * The first of the `ranked` rows in each job leads it. Each of those rows gets the `leader` of its
 * job in `orders`, and the others a verdict on that `lead` and their `lost_seeds`, by the rules of
 * docs/reports.md. `study` is NULL for a table of runs.
 */
Status plot_judge_leads(const Frame *table, Study *study, Goal goal, RowList ranked,
                        const int64_t *jobs, Frame *orders);

#endif
