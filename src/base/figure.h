/* What a figure of a summary means. The code that makes a figure declares it in a list of these. */
#ifndef BASE_FIGURE_H
#define BASE_FIGURE_H

typedef enum {
    HIGH_IS_BEST = 1 << 0, /* Otherwise low is best. */
    IS_SHARE = 1 << 1,     /* It lies between 0 and 1. */
    IS_TOTAL = 1 << 2,    /* It is a sum over the run, so a run that is cut short has too little. */
    IS_FINAL = 1 << 3,    /* It tells of the run's end, though it is no total. */
    IS_TIMED = 1 << 4,    /* It is unknown where the time is only a lower bound. */
    IS_COST = 1 << 5,     /* Overviews and reports weigh it against the quality. */
    IS_PER_SEED = 1 << 6, /* It belongs to one run of a study, and says nothing of its variant. */
    IS_UNSHARED = 1 << 7, /* It stays in the summary of a lone run, and is no column of a study. */
    IN_BRIEF = 1 << 8,    /* The brief summary of a run shows it. */
    IN_PRICES = 1 << 9,   /* The text of a table of estimates or prices shows it. */
    IN_STUDIES = 1 << 10, /* The text of a table of trained variants shows it. */
} FigureTrait;

/* A list of figures ends in a NULL pattern. The first pattern that matches a name decides. */
typedef struct {
    const char *pattern; /* A dotted name, in which * stands for any text. */
    const char *unit;    /* NULL for a text, and for a number that only names something. */
    unsigned traits;
} Figure;

#endif
