/* Prices of stored runs and of message traces. Nothing here is collective, or needs MPI. */
#ifndef PNSIM_PRICE_H
#define PNSIM_PRICE_H

#include "pnsim/table.h"

#ifdef __cplusplus
extern "C" {
#endif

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
