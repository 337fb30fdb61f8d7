/* These functions give the numbers that `pnsim plot` draws. None is collective. */
#ifndef PNSIM_PLOT_H
#define PNSIM_PLOT_H

#include <stdint.h>
#include <stdio.h>

#include "pnsim/status.h"

#ifdef __cplusplus
extern "C" {
#endif

struct PnsimQuery; /* see pnsim/table.h */

/* A node of a map, on a sheet where the planes of the last two axes lie side by side. */
typedef struct {
    int32_t row, column, chip;
    float distance; /* the U-matrix: the mean distance to the node's neighbours; NAN without any */
} PnsimCell;

/*
 * Writes what a drawing needs beyond the result file's datasets: the summary as JSON, with the
 * config and a map's geometry in its group "plot"; a zero byte; and for a map, each node's cell.
 * For a study, the zero byte is followed by a comparison of its variants. That is four JSON texts
 * with zero bytes between them: the query, and the columns of the variants, of their ranks and of
 * the runs' remarks.
 */
PNSIM_API PnsimStatus pnsim_plot_write(const char *path, FILE *out);

/*
 * The same for a study with a query, or for several runs: each file's summary and a zero byte, and
 * then the comparison. The query may be NULL, and must be for a single run. The targets are those
 * of pnsim_study_retarget, and need a study.
 */
PNSIM_API PnsimStatus pnsim_plot_compare(const char *const *paths, int64_t count,
                                         const char *const *targets, const struct PnsimQuery *query,
                                         FILE *out);

/*
 * For a program that is about to read `result` with HDF5 and write a drawing to `path`. Refuses a
 * result that is damaged, and a path that leads to the result or to a file it was made from.
 */
PNSIM_API PnsimStatus pnsim_plot_check(const char *result, const char *path);

#ifdef __cplusplus
}
#endif

#endif
