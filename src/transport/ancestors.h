/*
 * This looks at the processes that started this one, and whose launcher's variables it has
 * inherited.
 */
#ifndef TRANSPORT_ANCESTORS_H
#define TRANSPORT_ANCESTORS_H

#include <stdbool.h>

/*
 * Tells whether one of them runs MPI. The search ends at the launcher, which started without
 * `variable`.
 */
bool ancestor_runs_mpi(const char *variable);

#endif
