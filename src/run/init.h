/* These give first weights that are not random: a number, tables, or an earlier run. */
#ifndef RUN_INIT_H
#define RUN_INIT_H

#include "run/design.h"

/* Gives the model's `init` key; `random` for a model that has none. */
const Init *init_of(const Config *config);

/* Gives a hash of what the key's files hold. A file that cannot be read counts as empty. */
Status init_fingerprint(const Config *config, Arena *scratch, uint64_t *hash);

/*
 * This is collective, and comes between design_begin and the data. A codebook or an earlier run
 * that `init` names gives its shape to the keys left unset. Only rank 0 reads files.
 */
Status init_fill_shape(Design *design, Transport *transport);

/*
 * This is collective, with the same status on every rank. Fills the tensors under "weights/" from
 * the model's `init` key. Only rank 0 reads files.
 */
Status init_weights(const Config *config, const Schema *schema, Transport *transport,
                    const TensorList *tensors);

#endif
