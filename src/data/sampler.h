/* Chooses the row of each presentation, as a function of the seed and the presentation alone. */
#ifndef DATA_SAMPLER_H
#define DATA_SAMPLER_H

#include "data/dataset.h"

/* For a data set whose schema and rows are there. dataset_batch is its one use. */
Status sampler_create(const Config *config, const Encoding *encoding, Arena *arena,
                      Dataset *dataset);

#endif
