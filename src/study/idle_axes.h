/* Finds the keys of a sweep that have no effect on any of its variants. */
#ifndef STUDY_IDLE_AXES_H
#define STUDY_IDLE_AXES_H

#include "study/sweep_spec.h"

/*
 * Refuses such a key if it is varied, and gives a notice if it is only set. Where the shared keys
 * are those of a finished run, they get no notice unless an option sets them.
 */
Status sweep_spec_check_idle_keys(const SweepSpec *spec, bool is_over_a_run);

#endif
