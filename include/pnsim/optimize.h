/* Searches a space of designs that is too large to list. See docs/optimize.md. */
#ifndef PNSIM_OPTIMIZE_H
#define PNSIM_OPTIMIZE_H

#include "pnsim/study.h"
#include "pnsim/table.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    PnsimSweep space; /* `group` is ignored */
    PnsimQuery query; /* it needs `sort` or `pareto`, and takes no `baseline` */
    int64_t budget;   /* the most estimates per combination of learning keys; 0 chooses */
} PnsimSearch;

/*
 * Collective; rank 0's query and budget count. The job's watcher counts estimates, its output may
 * be NULL, and it cannot resume. With PNSIM_OK, and with PNSIM_INTERRUPTED once some designs are
 * priced, rank 0 is given the best designs and the findings. Those say what was searched and how
 * firm the answer is, and their text `verdict` says it in sentences. Otherwise both are NULL.
 */
PNSIM_API PnsimStatus pnsim_optimize(const PnsimSearch *search, const PnsimJob *job, MPI_Comm comm,
                                     PnsimTable **designs, PnsimSummary **findings);

#ifdef __cplusplus
}
#endif

#endif
