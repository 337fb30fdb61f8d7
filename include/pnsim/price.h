/* These functions price designs, stored runs and traces. None is collective, or needs MPI. */
#ifndef PNSIM_PRICE_H
#define PNSIM_PRICE_H

#include "pnsim/table.h"

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Like pnsim_estimate, with one row per variant of the sweep. `seeds` and `group` are ignored. If
 * only some designs fail, it returns PNSIM_FAILED and still gives the table, in which their rows
 * have a `problem`. After any other failure the table is NULL.
 */
PNSIM_API PnsimStatus pnsim_estimate_sweep(const PnsimSweep *sweep, PnsimTable **table);

/*
 * Prices the result file or the message trace at `path`, with a row for each machine. `sets` are
 * "key=value" and `varies` are "key=a,b,c"; each list ends in NULL, or is NULL. Without `varies`
 * there is one row. Failures are those of pnsim_estimate_sweep.
 */
PNSIM_API PnsimStatus pnsim_price(const char *path, const char *const *sets,
                                  const char *const *varies, PnsimTable **table);

/*
 * Writes the packets of the first `presentations` of `run` as a message trace; 0 means all. An
 * existing file is replaced only with `force`, and an input of the run is never replaced.
 */
PNSIM_API PnsimStatus pnsim_export_messages(const char *run, const char *path,
                                            int64_t presentations, bool force);

#ifdef __cplusplus
}
#endif

#endif
