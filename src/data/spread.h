/* This gives every rank the data that rank 0 has loaded, so that only one of them parses. */
#ifndef DATA_SPREAD_H
#define DATA_SPREAD_H

#include "base/rows.h"
#include "transport/host_block.h"

/* Both are collective, with the same status on every rank. */

Status schema_spread(Transport *transport, Arena *arena, Schema *schema);

/* Points every rank's `count` sets of rows into `block`, rank 0's too, which can free its own. */
Status rows_spread(Transport *transport, const Schema *schema, Treatment treatment, Rows *sets,
                   int count, HostBlock *block);

#endif
