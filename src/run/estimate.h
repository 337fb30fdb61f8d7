/*
 * An estimate is a run with no rows and no network, which leaves the figures that do not depend on
 * the data.
 */
#ifndef RUN_ESTIMATE_H
#define RUN_ESTIMATE_H

#include "run/prepare.h"

/* Does what pnsim_estimate does. The loader need give only the data's schema. */
Status estimate_with(const Config *config, DataLoader loader, Summary **summary);

#endif
