/* What can be priced. Each opens the machines, and fills their table. */
#ifndef PRICE_PRICE_H
#define PRICE_PRICE_H

#include "price/machines.h"

Status price_run(const char *path, Machines *machines);
Status price_trace(const char *path, Machines *machines);

#endif
