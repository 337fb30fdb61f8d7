/* A study's results have one row per variant, and one per run. Run r is of variant r / seeds. */
#ifndef STUDY_STUDY_H
#define STUDY_STUDY_H

#include "base/text.h"
#include "pnsim/study.h"
#include "record/curve.h"
#include "run/provenance.h"
#include "table/variants.h"

typedef struct PnsimStudy {
    const char *config;    /* what the variants share, as YAML */
    const char *given;     /* those of its keys that are not defaults, or NULL */
    const char *writer;    /* the pnsim that wrote the file that it was read from */
    int64_t first_version; /* of the format, when the study was begun */
    uint64_t fingerprint, data_fingerprint; /* of the variants' keys, and of their data */
    int64_t seeds;
    TextList axes;
    TextList notices; /* about keys and data, from its first launch */
    Frame variants, runs;
    Curve *curves;             /* per run; NULL until one has points */
    Column *labels, *statuses; /* of the variants, and of the runs */
    int64_t pending, failed;   /* study_count counts these runs. */
    Arena arena;
} Study;

/* A run is "converged" or "unconverged" under a stop rule, and "finished" without one. */
typedef enum { RUN_PENDING, RUN_FAILED, RUN_FINISHED, RUN_CONVERGED, RUN_UNCONVERGED } Outcome;
extern const char *const outcome_words[];

/* Makes an empty study, which study_size or study_read then fills. */
Status study_create(Study **study);
Status study_size(Study *study, int64_t variants, int64_t seeds);

/* Gives a run a copy of these points, which need not be aligned. */
Status study_keep_curve(Study *study, int64_t run, const void *points, int64_t count);

Outcome study_outcome(const Study *study, int64_t run);

/* The first text that a variant's runs have in a column; NULL where they have none. */
const char *study_first_text(const Study *study, const char *name, int64_t variant);

/* Gives a cell's text, or "" as the file has it for none. */
const char *study_text(const Column *column, int64_t row);

/* Orders the runs' columns, and counts the runs that are pending or have failed. */
Status study_count(Study *study);

/* Counts the study, and gives each of `variants` its counts and its place on each Pareto front. */
Status study_tally(Study *study);

typedef struct {
    double median, low, high;
} MedianInterval;

/* Says whether a column of the runs has a median for each variant. */
bool has_median(const Column *figure);

/* Gives the interval of each variant, from a column of the runs. */
Status study_intervals(const Study *study, const Column *figure, MedianInterval *intervals);

/* The median of `count` values, which it sorts, with a 95% interval for any distribution. */
MedianInterval median_interval(double *values, int64_t count);

/* As "0.1.0 (8 runs), 0.2.0 (4 runs)"; NULL unless several versions of pnsim priced its runs. */
const char *study_pricers(const Study *study, char text[MESSAGE_BYTES]);

/* Tallies the study, and replaces the file at `path` once the new one is whole. */
Status study_save(Study *study, const Provenance *inputs, const char *path);
Status study_read(Study *study, const char *path);

#endif
