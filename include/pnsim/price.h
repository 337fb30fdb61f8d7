/* Prices of designs, stored runs and message traces. Nothing here is collective, or needs MPI. */
#ifndef PNSIM_PRICE_H
#define PNSIM_PRICE_H

#include "pnsim/table.h"

#ifdef __cplusplus
extern "C" {
#endif

/*
 * What pnsim_estimate gives, with a row for each variant of the sweep; `seeds` and `group` do not
 * count. Where only some designs fail, it gives the table with PNSIM_FAILED, and their rows have a
 * `problem`. After any other failure the table is NULL.
 */
PNSIM_API PnsimStatus pnsim_estimate_sweep(const PnsimSweep *sweep, PnsimTable **table);

/*
 * Prices the result file or the message trace at `path`, with a row for each machine. `sets` are
 * "key=value" and `varies` are "key=a,b,c"; each list ends in NULL, or is NULL. Without `varies`
 * there is one row. The table is NULL after a failure.
 */
PNSIM_API PnsimStatus pnsim_price(const char *path, const char *const *sets,
                                  const char *const *varies, PnsimTable **table);

/*
 * Writes the packets of the first `presentations` of `run` as a message trace; 0 stands for all.
 * Only `force` replaces a file that is there, and nothing replaces one that the run was made from.
 */
PNSIM_API PnsimStatus pnsim_export_messages(const char *run, const char *path,
                                            int64_t presentations, bool force);

#ifdef __cplusplus
}
#endif

#endif
