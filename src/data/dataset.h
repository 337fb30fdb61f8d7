/* A run's data is read or generated, scaled, encoded for its model, and presented in order. */
#ifndef DATA_DATASET_H
#define DATA_DATASET_H

#include "base/rows.h"
#include "config/config.h"
#include "data/sampler.h"
#include "pnsim/pnsim.h"
#include "transport/host_block.h"

typedef struct {
    Schema schema;
    Rows train;
    Rows validation, test; /* no rows without their keys */
    uint64_t fingerprint;  /* of all three, so that a resume notices changed data */
    uint64_t files_digest; /* of the files beside a generated source, as they were read */
    Sampler *sampler;
    HostBlock block; /* holds the rows, where there are several ranks */
} Dataset;

static inline const Rows *dataset_rows(const Dataset *dataset, RowSet set) {
    return set == ROWS_VALIDATION ? &dataset->validation
           : set == ROWS_TEST     ? &dataset->test
                                  : &dataset->train;
}

/*
 * This is collective, with the same status on every rank. Only rank 0 reads files. `given`, if not
 * NULL, stands in for data.source.
 */
Status dataset_load(const Config *config, const Encoding *encoding, const PnsimRows *given,
                    Transport *transport, Arena *arena, Dataset *dataset);

/* Frees what several ranks keep outside the arena, whatever the status of their load. */
void dataset_close(Dataset *dataset);

/* Gives the schema alone, without generating any rows that it does not need: for estimates. */
Status dataset_describe(const Config *config, const Encoding *encoding, Arena *arena,
                        Schema *schema);

/* Follows "the data" in a message: " or data.test", for instance, or "". */
const char *dataset_other_files(const Config *config);

static inline Batch dataset_batch(Dataset *dataset, Range presentations) {
    return sampler_batch(dataset->sampler, &dataset->schema, &dataset->train, presentations);
}

#endif
