/* When a study resumes, the keys that the command leaves unset take their stored values. */
#ifndef STUDY_INHERIT_H
#define STUDY_INHERIT_H

#include "study/study.h"
#include "study/sweep_spec.h"
#include "transport/transport.h"

/*
 * Collective; only rank 0 has `stored`, the study in the file at `path`. Refuses a shared key that
 * is set to another value than it had.
 */
Status sweep_spec_inherit(SweepSpec *spec, const Study *stored, const char *path, Transport *world);

/* Fails, saying what the study at `path` was begun with. */
Status refuse_to_resume(const char *path, const char *difference);

#endif
