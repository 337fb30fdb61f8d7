/* The columns of a study's runs: which figures of a run's summary it keeps, and in what order. */
#ifndef STUDY_FIGURES_H
#define STUDY_FIGURES_H

#include <stdbool.h>

typedef enum {
    FROM_PLAN,     /* known before the run */
    FROM_TRAINING, /* the same for all the machines that price one training */
    FROM_MACHINE,
} FigureSource;

typedef struct {
    const char *pattern; /* a path in the summary, where a lone * stands for any name */
    FigureSource source;
    const char *unit; /* NULL for what has no median */
    bool is_total;    /* a sum over the run: without convergence, only a lower bound */
} Figure;

/* Ends with a NULL pattern. */
extern const Figure figures[];

/* The first that matches, or else the end of the table. */
const Figure *figure_named(const char *name);

/* Such a figure depends on the host, and lies under /host in the file. */
bool figure_is_of_host(const char *name);

#endif
