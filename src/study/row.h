/* A row holds the figures of one ended run as bytes, to send to rank 0 and to journal. */
#ifndef STUDY_ROW_H
#define STUDY_ROW_H

#include <stddef.h>

#include "run/simulation.h"
#include "study/study.h"

enum {
    ROW_HEAD_BYTES = 3 * sizeof(int64_t),
    ROW_MOST_BYTES = 65536 + CURVE_MOST_POINTS * sizeof(CurvePoint)
};

/*
 * Each entry is a SummaryKind in a byte, a path with slashes, and then a number's eight bytes or a
 * text. The last may be SUMMARY_GROUP in a byte, and then the points of a curve.
 */
typedef struct {
    uint64_t seal; /* a checksum of the rest, and of the study that it belongs to */
    int64_t bytes; /* that are in use, from the start of the row */
    int64_t run;
    char entries[ROW_MOST_BYTES - ROW_HEAD_BYTES];
} Row;

/* Takes the figures of a design's machine, and then all others from the summary of its training. */
Status row_of_run(Row *row, int64_t run, const Simulation *simulation, const Summary *training,
                  const Design *design);

void row_of_estimate(Row *row, int64_t run, const Summary *estimate);

/* The message of a row of a failure, and NULL for any other row. */
const char *row_failure(const Row *row);

/* Takes the latest error. It allocates nothing, since the failure may be a lack of memory. */
void row_of_failure(Row *row, int64_t run);

/* What `seal` should be, for a row with a possible number of bytes. */
uint64_t row_seal(const Row *row, const Study *study);

/* Puts the row in the study, in place of any earlier try. */
Status row_enter(const Row *row, Study *study);
Status row_enter_estimate(const Row *row, Frame *table, int64_t place);

#endif
