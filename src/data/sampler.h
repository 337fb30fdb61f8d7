/*
 * This chooses the row of each presentation, as a function of the seed and the presentation alone.
 */
#ifndef DATA_SAMPLER_H
#define DATA_SAMPLER_H

#include "base/rows.h"
#include "config/config.h"

enum { BATCH_MOST = 4096 };

typedef struct Sampler Sampler;

Status sampler_create(const Config *config, const Encoding *encoding, const Schema *schema,
                      const Rows *rows, Arena *arena, Sampler **made);

/* Gives up to BATCH_MOST presentations of the same rows, which are valid until the next call. */
Batch sampler_batch(Sampler *sampler, const Schema *schema, const Rows *rows, Range presentations);

#endif
