/*
 * A study's results in memory: one row per variant, and one per run. Run r is variant r / seeds.
 * statistics.c sums it up, store.c takes it to and from a file, and print_*.c show it.
 */
#ifndef STUDY_STUDY_H
#define STUDY_STUDY_H

#include "base/text.h"
#include "pnsim/study.h"
#include "record/curve.h"
#include "record/frame.h"
#include "run/provenance.h"

typedef struct PnsimStudy {
    const char *config;    /* what the variants share, as YAML */
    const char *given;     /* those of its keys that are not defaults; NULL in format version 1 */
    const char *writer;    /* the pnsim that wrote the file that it was read from */
    int64_t first_version; /* of the format, when the study was begun */
    uint64_t fingerprint, data_fingerprint; /* of the variants' keys, and of their data */
    int64_t seeds;
    TextList axes;
    TextList notices; /* about keys and data, from its first launch */
    Frame variants, runs;
    Curve *curves;             /* per run; NULL until one has points */
    Column *labels, *statuses; /* of the variants, and of the runs */

    /* After study_count: */
    int64_t pending, failed;
    const Column *quality; /* or NULL */
    bool high_is_best;
    double *sample; /* room for one value per seed */
    Arena arena;
} Study;

/* A run is "converged" or "unconverged" under a stop rule, and "finished" without one. */
typedef enum { RUN_PENDING, RUN_FAILED, RUN_FINISHED, RUN_CONVERGED, RUN_UNCONVERGED } Outcome;
extern const char *const outcome_words[];

/* The figures that can be a study's quality, the most telling first, and then NULL. */
extern const char *const study_qualities[];

/* An empty study, which study_size or study_read then fills. */
Status study_create(Study **study);
Status study_size(Study *study, int64_t variants, int64_t seeds);

/* Gives a run a copy of these points, which need not be aligned. */
Status study_keep_curve(Study *study, int64_t run, const void *points, int64_t count);

Outcome study_outcome(const Study *study, int64_t run);

/* The first text that a variant's runs have in a column; NULL where they have none. */
const char *study_first_text(const Study *study, const char *name, int64_t variant);

/* A variant's number in a column of the variants, such as `converged`. */
double study_of_variant(const Study *study, const char *name, int64_t variant);

/* The key that a column of the variants holds; NULL for any other column. */
const char *study_key_name(const Column *column);

/* Orders the runs' columns, chooses the quality, and gives each variant its counts. */
Status study_count(Study *study);

/* Does that, and gives each variant its place on each Pareto front. */
Status study_tally(Study *study);

typedef struct {
    double median, low, high;
} MedianInterval;

/* After study_count. All NAN for a NULL column. */
MedianInterval study_interval(const Study *study, const Column *figure, int64_t variant);

/* The median of `count` values, which it sorts, with a 95% interval for any distribution. */
MedianInterval median_interval(double *values, int64_t count);

/* As "0.1.0 (8 runs), 0.2.0 (4 runs)"; NULL unless several versions of pnsim priced its runs. */
const char *study_pricers(const Study *study, char text[MESSAGE_BYTES]);

/* After study_count: the figures of the whole study, as `show` and the file's root give them. */
void study_describe(const Study *study, Summary *root);

/* Tallies the study, and replaces the file at `path` once the new one is whole. */
Status study_save(Study *study, const Provenance *inputs, const char *path);
Status study_read(Study *study, const char *path);

#endif
