/* Gives every rank the data set that rank 0 has loaded, so that only one of them parses. */
#ifndef DATA_SPREAD_H
#define DATA_SPREAD_H

#include "data/dataset.h"

/* Collective, with the same status on every rank. Copies all but the sampler. */
Status dataset_spread(Transport *transport, const Encoding *encoding, Arena *arena,
                      Dataset *dataset);

#endif
