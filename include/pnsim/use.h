/* Putting a trained network to use. Nothing here is collective, or needs MPI to be started. */
#ifndef PNSIM_USE_H
#define PNSIM_USE_H

#include <stdbool.h>
#include <stdio.h>

#include "pnsim/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Writes CSV with a header, then a row for each row of `data`: what the network in the result file
 * `run` makes of it. `settings` are "data.key=value" assignments up to a NULL, or NULL for none.
 */
PNSIM_API PnsimStatus pnsim_apply(const char *run, const char *data, const char *const *settings,
                                  FILE *out);

/*
 * Writes the weights of `run` in the form that `path` ends in: .csv, .npy, .cod or .hex. Layers go
 * to files of their own, as in "path.layer1.csv". Only `force` replaces a file that is there,
 * and nothing replaces one that the run was made from.
 */
PNSIM_API PnsimStatus pnsim_export(const char *run, const char *path, bool force);

/*
 * Writes something that a program has made from the run or study `result`, such as a drawing or a
 * copy. It replaces a file as pnsim_export does.
 */
PNSIM_API PnsimStatus pnsim_save_derived(const char *result, const char *path, const void *bytes,
                                         size_t size, bool force);

#ifdef __cplusplus
}
#endif

#endif
