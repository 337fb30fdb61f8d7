/* Every node of a layer broadcasts a value: one collective, whatever the number of PNs. */
#ifndef EXCHANGE_LAYER_BROADCAST_H
#define EXCHANGE_LAYER_BROADCAST_H

#include "base/format.h"
#include "transport/transport.h"

/* Slices say how a layer lies on the ranks: rank r has nodes starts[r] up to starts[r + 1]. */
typedef struct {
    int64_t *starts;
} Slices;

static inline Range slice_of(Slices slices, int rank) {
    return (Range){slices.starts[rank], slices.starts[rank + 1] - slices.starts[rank]};
}

int slices_rank(Slices slices, int ranks, int64_t node);

typedef struct {
    Transport *transport;
    uint64_t *notes; /* per rank: a word that rides along with its values */
    int64_t *offsets;
    char *message;
} LayerBroadcast;

/* For up to `most_values` per call, all rows together. */
Status layer_broadcast_create(Transport *transport, int64_t most_values, Arena *arena,
                              LayerBroadcast *broadcast);

/*
 * This is collective. Each of `rows` rows, `stride` apart, has this rank's values; fills in the
 * others', and their notes. With no rows only the notes travel.
 */
void layer_broadcast(LayerBroadcast *broadcast, Slices slices, Word *values, int64_t rows,
                     int64_t stride);

#endif
