/* The figures of one ended run as bytes, to send to rank 0 and to append to the journal. */
#ifndef STUDY_ROW_H
#define STUDY_ROW_H

#include <stddef.h>

#include "study/study.h"

enum {
    ROW_HEAD_BYTES = 3 * sizeof(int64_t),
    ROW_MOST_BYTES = 16384 + CURVE_MOST_POINTS * sizeof(CurvePoint)
};

/*
 * Each entry is a SummaryKind in a byte, a name, and then a number's eight bytes or a text. The
 * last may be SUMMARY_GROUP in a byte, and then the points of a curve.
 */
typedef struct {
    uint64_t seal; /* a checksum of the rest, and of the study that it belongs to */
    int64_t bytes; /* that are in use, from the start of the row */
    int64_t run;
    char entries[ROW_MOST_BYTES - ROW_HEAD_BYTES];
} Row;

/* Takes each of the study's figures from the summary of its source; `training` may be NULL. */
void row_fill(Row *row, int64_t run, const Summary *training, const Summary *machine);

/* Comes after row_fill. */
void row_add_curve(Row *row, const Curve *curve);

/* What `seal` should be, for a row with a possible number of bytes. */
uint64_t row_seal(const Row *row, const Study *study);

/* Puts the row in the study, in place of any earlier try. */
Status row_enter(const Row *row, Study *study);

#endif
