/* Resumes a study that an earlier release began. No other code in this folder knows of those. */
#ifndef STUDY_MIGRATE_H
#define STUDY_MIGRATE_H

#include "study/study.h"
#include "study/sweep_spec.h"

/* Says whether a stored study has the variants that are asked for, which are as many. */
bool migrate_has_same_variants(const Study *stored, const Study *asked);

/* Gives each run that has ended the version of the pnsim that priced it. */
Status migrate_name_pricers(Study *stored);

/* Refuses a varied key that has no effect, unless an earlier release has accepted it. */
Status migrate_check_idle_keys(const SweepSpec *spec);

#endif
