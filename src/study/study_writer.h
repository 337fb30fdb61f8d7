/*
 * Rank 0 records a sweep. Each ended run is appended to STUDY.journal at once; the result file,
 * which takes longer the larger the study, is written at the start, at checkpoints and at the end.
 */
#ifndef STUDY_STUDY_WRITER_H
#define STUDY_STUDY_WRITER_H

#include "record/journal.h"
#include "study/row.h"

typedef struct {
    Study *study;
    const char *path;
    Provenance inputs;
    Journal journal; /* claimed; `bytes` of it count */
    double checkpoint_seconds;
    double saved_at, synced_at;
} StudyWriter;

/* Puts `stored` in the place of `study`, also on failure, and refuses it unless it is that study.
 */
Status study_writer_resume(StudyWriter *writer, Study *stored);

/* Seals the row, and enters it in the study and the journal. */
Status study_writer_add(StudyWriter *writer, Row *row);

/* Writes the result file, and empties the journal. */
Status study_writer_save(StudyWriter *writer);

#endif
