/* These functions apply a trained network on many ranks. */
#ifndef PNSIM_APPLY_H
#define PNSIM_APPLY_H

#include <mpi.h>

#include "pnsim/use.h"

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Collective. Like pnsim_apply, but the ranks divide the rows among them. Every rank reads `run`,
 * and holds the whole network. Only rank 0 reads `data`, takes `settings` and writes to `out`.
 */
PNSIM_API PnsimStatus pnsim_apply_on(const char *run, const char *data, const char *const *settings,
                                     FILE *out, MPI_Comm comm);

#ifdef __cplusplus
}
#endif

#endif
