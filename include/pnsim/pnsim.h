/*
 * libpnsim simulates an array of processor nodes that trains neural networks.
 *
 * A function that can fail returns a PnsimStatus, with its outputs last; pnsim_error() then has the
 * message. A collective function must be called by every rank of the communicator, with the same
 * arguments, and returns the same status on each. With MPI_COMM_NULL a process works alone, and
 * need not start MPI.
 */
#ifndef PNSIM_PNSIM_H
#define PNSIM_PNSIM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "pnsim/launch.h"
#include "pnsim/memory.h"
#include "pnsim/plot.h"
#include "pnsim/rule.h"
#include "pnsim/status.h"
#include "pnsim/use.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct PnsimConfig PnsimConfig;
typedef struct PnsimSummary PnsimSummary;
typedef struct Pnsim Pnsim;

/* Not collective. */
PNSIM_API const char *pnsim_version(void);

/* ---- Configs: none of these is collective ---- */

/* Reads a config from a YAML file. If `path` is NULL, every key has its default. */
PNSIM_API PnsimStatus pnsim_config_create(const char *path, PnsimConfig **config);

/* Reads YAML or JSON text. `origin`, which may be NULL, is its name in messages. */
PNSIM_API PnsimStatus pnsim_config_parse(const char *text, const char *origin,
                                         PnsimConfig **config);

/* Takes "key=value", with a YAML value. `origin`, such as "--set", names it in messages. */
PNSIM_API PnsimStatus pnsim_config_set(PnsimConfig *config, const char *assignment,
                                       const char *origin);
PNSIM_API void pnsim_config_destroy(PnsimConfig *config);

typedef struct {
    const char *name, *meaning;
    const char *fallback; /* the default as YAML; or NULL, and `derived` describes it */
    const char *derived;
    const char *changes; /* "learning", "price" or "host" */
    bool live;           /* pnsim_set can change it during a run */
    char accepts[1024];
} PnsimKey;

/* Describes key number `index`, counted from 0. Returns false if there is no such key. */
PNSIM_API bool pnsim_key(int index, PnsimKey *description);

/* ---- Summaries: trees of figures, as `pnsim show` prints. None of these is collective ---- */

/* Loads the summary stored in a result file. */
PNSIM_API PnsimStatus pnsim_summary_load(const char *path, PnsimSummary **summary);

/* Computes the figures that do not depend on the data. No network is built or trained. */
PNSIM_API PnsimStatus pnsim_estimate(const PnsimConfig *config, PnsimSummary **summary);

/* Look up a figure by a path such as "cost.cycles". A missing one gives NAN, -1 or NULL. */
PNSIM_API double pnsim_summary_number(const PnsimSummary *summary, const char *path);
PNSIM_API int64_t pnsim_summary_count(const PnsimSummary *summary, const char *path);
PNSIM_API const char *pnsim_summary_text(const PnsimSummary *summary, const char *path);

typedef enum {
    PNSIM_FIGURE_GROUP,
    PNSIM_FIGURE_COUNT,
    PNSIM_FIGURE_REAL,
    PNSIM_FIGURE_TEXT,
} PnsimFigureKind;

/* A part of a summary. The pointers last as long as the whole summary; do not destroy them. */
typedef struct {
    const char *name;     /* "" for the whole summary */
    PnsimFigureKind kind; /* says which of the next four holds its value */
    const PnsimSummary *first;
    int64_t count;
    double real; /* NAN where the figure is undefined */
    const char *text;
    const PnsimSummary *next; /* in the same group, or NULL */
} PnsimFigure;

/* Describes a summary or a part of one. Follow `first` and `next` to visit every figure. */
PNSIM_API PnsimFigure pnsim_summary_figure(const PnsimSummary *part);

typedef enum { PNSIM_BRIEF, PNSIM_TEXT, PNSIM_JSON, PNSIM_CSV } PnsimStyle;

/* Writes the part at `path`, or all of it for "". */
PNSIM_API PnsimStatus pnsim_summary_write(const PnsimSummary *summary, const char *path,
                                          PnsimStyle style, FILE *out);
PNSIM_API void pnsim_summary_destroy(PnsimSummary *summary);

/* ---- Simulations ---- */

/* Training rows in the program's own units, in place of data.source. Rank 0's are used. */
typedef struct {
    int64_t rows, inputs, outputs;
    const double *values;      /* [rows][inputs] */
    const double *targets;     /* [rows][outputs], or NULL */
    const char *const *labels; /* [rows], or NULL */
} PnsimRows;

/*
 * Called on each rank every few hundredths of a second during training. Training stops if it
 * returns true on any rank.
 */
typedef struct {
    bool (*call)(int64_t presentations, int64_t most, void *context);
    void *context;
} PnsimWatcher;

/* Collective. The config and the rows, which may be NULL, are copied. */
PNSIM_API PnsimStatus pnsim_create(const PnsimConfig *config, const PnsimRows *rows, MPI_Comm comm,
                                   Pnsim **simulation);

/*
 * Collective, on any number of ranks. Continues the run stored at `path`. If `config` is not NULL,
 * each key that it sets must match the stored config. All other keys take their stored values.
 */
PNSIM_API PnsimStatus pnsim_resume(const char *path, const PnsimConfig *config,
                                   const PnsimRows *rows, MPI_Comm comm, Pnsim **simulation);

/* Collective. */
PNSIM_API void pnsim_destroy(Pnsim *simulation);

/*
 * Collective. Presents up to `count` rows: fewer if the run ends, or the watcher (which may be
 * NULL) stops it. After a failure the simulation can only be destroyed.
 */
PNSIM_API PnsimStatus pnsim_step(Pnsim *simulation, int64_t count, const PnsimWatcher *watcher);

/* Not collective. */
PNSIM_API int64_t pnsim_presentations(const Pnsim *simulation);
PNSIM_API bool pnsim_is_over(const Pnsim *simulation);

/* Collective. Changes a live key, as "key=value"; the result file records when. */
PNSIM_API PnsimStatus pnsim_set(Pnsim *simulation, const char *assignment);

/*
 * Collective. Gives the traffic and cost so far. With `evaluate`, it also passes over the data to
 * compute the metrics.
 */
PNSIM_API PnsimStatus pnsim_summary(Pnsim *simulation, bool evaluate, PnsimSummary **summary);

/*
 * Not collective. Lists the names of the weight arrays, ending in NULL. The simulation owns the
 * list.
 */
PNSIM_API PnsimStatus pnsim_weight_arrays(Pnsim *simulation, const char *const **names);

/* Not collective. The shape of an array, named as in a result file: "weights/map". */
PNSIM_API PnsimStatus pnsim_shape(Pnsim *simulation, const char *array, int64_t *rows,
                                  int64_t *columns);

/*
 * Collective. Gives every rank `count` rows of an array, starting at row `first`. Fixed-point
 * values come as raw integers.
 */
PNSIM_API PnsimStatus pnsim_read(Pnsim *simulation, const char *array, int64_t first, int64_t count,
                                 double *values);

/*
 * Collective. Replaces some rows of weights, with values as pnsim_read gives them, and refreshes
 * any copies of weights that PNs hold. None of this is priced; the result records when it was done.
 * A value that the format cannot hold is refused, and then nothing changes.
 */
PNSIM_API PnsimStatus pnsim_write(Pnsim *simulation, const char *array, int64_t first,
                                  int64_t count, const double *values);

/*
 * Collective. Writes a result file, which replaces any other at `path` once it is complete. It
 * refuses to replace an input of the simulation, or a file that a job is writing.
 */
PNSIM_API PnsimStatus pnsim_save(Pnsim *simulation, const char *path);

/* ---- All weights at once ---- */

/* User units are the data's units, as `pnsim export` writes. Raw values are as in a result file. */
typedef enum { PNSIM_USER_UNITS, PNSIM_RAW } PnsimUnits;

typedef struct {
    const char *name;      /* within /weights, such as "map" */
    int64_t rows, columns; /* 0 columns means one number per row */
    bool is_whole;         /* holds raw integers, or the numbers of classes */
    const double *values;
} PnsimWeightArray;

typedef struct {
    int64_t count;
    const PnsimWeightArray *arrays;
} PnsimWeights;

/* Collective. Gives every rank a copy of all weights. */
PNSIM_API PnsimStatus pnsim_weights(Pnsim *simulation, PnsimUnits units, PnsimWeights **weights);

/* Not collective. The same for the network in a result file. */
PNSIM_API PnsimStatus pnsim_weights_stored(const char *run, PnsimUnits units,
                                           PnsimWeights **weights);
PNSIM_API void pnsim_weights_destroy(PnsimWeights *weights);

/* ---- Applying a network, with its outputs in memory ---- */

/* The columns that `pnsim apply` writes. A row that data.missing drops is all NAN. */
typedef struct {
    int64_t rows, columns;
    const char *const *names; /* [columns] */
    const double *values;     /* [rows][columns]; a class is its number, or negative for none */
} PnsimOutputs;

/* Collective; every rank gives the rows, and gets the outputs. Only the rows' `values` are used. */
PNSIM_API PnsimStatus pnsim_apply_rows(Pnsim *simulation, const PnsimRows *rows,
                                       PnsimOutputs **outputs);

/* Not collective. The same for the network in a result file, which needs no training data. */
PNSIM_API PnsimStatus pnsim_apply_stored(const char *run, const PnsimRows *rows,
                                         PnsimOutputs **outputs);

/*
 * Like the two functions above, but `data` names a file, a built-in source or a source given to
 * pnsim_provide. It is read as `pnsim apply` reads it.
 */
PNSIM_API PnsimStatus pnsim_apply_source(Pnsim *simulation, const char *data,
                                         PnsimOutputs **outputs);
PNSIM_API PnsimStatus pnsim_apply_stored_source(const char *run, const char *data,
                                                PnsimOutputs **outputs);

typedef struct {
    bool is_whole;            /* holds whole numbers, such as node or class numbers */
    const char *const *texts; /* the labels or verdicts that those stand for, or NULL */
    int64_t text_count;
} PnsimOutputColumn;

/* Not collective. The texts last as long as the outputs. */
PNSIM_API PnsimOutputColumn pnsim_output_column(const PnsimOutputs *outputs, int64_t column);

/* Not collective. A class's label ("" for none) or a verdict; NULL for a number or a dropped row.
 */
PNSIM_API const char *pnsim_output_text(const PnsimOutputs *outputs, int64_t row, int64_t column);
PNSIM_API void pnsim_outputs_destroy(PnsimOutputs *outputs);

/* ---- A whole job, as `pnsim run` does it ---- */

typedef struct {
    const char *output;
    bool force;  /* replace an existing output */
    bool resume; /* continue it, if it is there */
    PnsimWatcher watcher;
} PnsimJob;

/* Collective. Trains with checkpoints. Gives a summary with PNSIM_OK or PNSIM_INTERRUPTED. */
PNSIM_API PnsimStatus pnsim_run(const PnsimConfig *config, const PnsimJob *job, MPI_Comm comm,
                                PnsimSummary **summary);

#ifdef __cplusplus
}
#endif

#include "pnsim/study.h"

#endif
