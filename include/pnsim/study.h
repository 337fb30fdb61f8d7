/* A study holds many runs, and the statistics of each variant. */
#ifndef PNSIM_STUDY_H
#define PNSIM_STUDY_H

#include "pnsim/pnsim.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct PnsimStudy PnsimStudy;

typedef struct {
    const char *path;          /* a config, which may have a `study` section */
    const char *const *sets;   /* a NULL-terminated list of "key=value", or NULL */
    const char *const *varies; /* a NULL-terminated list of "key=a,b,c", or NULL */
    int64_t seeds;             /* 0 takes the number from the config */
    int64_t group;             /* the number of ranks per run; 0 means 1 */
    const char *text;          /* where `path` is NULL: the config itself, as YAML or JSON */
} PnsimSweep;

/*
 * Collective. Runs every variant with every seed; the job's watcher counts runs. Rank 0 is given
 * the study whenever its file has been written: also with PNSIM_INTERRUPTED, and with PNSIM_FAILED
 * where some runs failed. Other ranks are given NULL.
 */
PNSIM_API PnsimStatus pnsim_sweep(const PnsimSweep *sweep, const PnsimJob *job, MPI_Comm comm,
                                  PnsimStudy **study);

/* Not collective. Includes the latest runs of a sweep that is in progress, or was killed. */
PNSIM_API PnsimStatus pnsim_study_load(const char *path, PnsimStudy **study);

/*
 * Not collective. Makes each run stop at its first check that meets the targets, which are a
 * NULL-terminated list of texts such as "accuracy=0.8". Figures that the run's curve lacks are
 * dropped. No file changes.
 */
PNSIM_API PnsimStatus pnsim_study_retarget(PnsimStudy *study, const char *const *targets);

/* Not collective. Text and JSON give the table of its variants, and CSV gives one row per run. */
PNSIM_API PnsimStatus pnsim_study_write(PnsimStudy *study, PnsimStyle style, FILE *out);

/* Not collective. */
PNSIM_API void pnsim_study_destroy(PnsimStudy *study);

#ifdef __cplusplus
}
#endif

#endif
