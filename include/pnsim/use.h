/* These functions use a trained network. None is collective, or needs MPI to be started. */
#ifndef PNSIM_USE_H
#define PNSIM_USE_H

#include <stdbool.h>
#include <stdio.h>

#include "pnsim/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Applies the network in the result file `run` to `data`. Writes CSV with a header and one row per
 * input row. `settings` is a NULL-terminated list of "data.key=value", or NULL.
 */
PNSIM_API PnsimStatus pnsim_apply(const char *run, const char *data, const char *const *settings,
                                  FILE *out);

/*
 * Writes the weights of `run` in the format that the extension of `path` names: .csv, .npy, .cod or
 * .hex. Each layer gets its own file, as in "path.layer1.csv". An existing file is replaced only
 * with `force`, and an input of the run is never replaced.
 */
PNSIM_API PnsimStatus pnsim_export(const char *run, const char *path, bool force);

/*
 * Writes the machine of `run` into `folder` as Verilog, with a Makefile and a test bench that
 * replays the run. It replaces each file as pnsim_export does. `sets` is NULL, or ends with NULL
 * and gives the new paths of inputs that have moved, as "data.source=rows.csv".
 */
PNSIM_API PnsimStatus pnsim_export_verilog(const char *run, const char *const *sets,
                                           const char *folder, bool force);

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
