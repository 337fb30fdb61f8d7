/* A layout tells code that reads or writes weights without a network how they are arranged. */
#ifndef MODELS_WEIGHTS_H
#define MODELS_WEIGHTS_H

#include "base/rows.h"
#include "config/key.h"
#include "kernels/activation.h"

/* A codebook or an earlier run passes this on to the keys that are unset. */
typedef struct {
    IntegerList sizes; /* of a map's axes, or of the hidden layers */
    bool is_hexagonal, wraps;
    ActivationKind activation;
    Loss loss;
} WeightShape;

typedef struct {
    const Init *init;      /* the key that gives the first weights; NULL where there are none */
    const char *sizes_key; /* the name of the key that gives `shape.sizes` */
    WeightShape shape;
    bool lacks_sizes, lacks_lattice, lacks_other; /* the model has such a key, and it is unset */

    /*
     * The arrays are "weights/layer1" and onward, and the last has a row per output. With 0 layers,
     * the one array that has columns is a codebook: each row is a point among the inputs.
     */
    int64_t layers;
    const char *class_array;   /* a vector of class numbers, or NULL */
    const char *neighbourhood; /* SOM_PAK's word for it; NULL unless the codebook is a map */

    Format format;
    int word_bits; /* of a weight in a PN's memory */
} WeightLayout;

static inline bool layout_is_map(const WeightLayout *layout) {
    return layout->neighbourhood != NULL;
}

/* This is an input, as an earlier run scaled it and as this run does. */
typedef struct {
    const Columns *old, *now;
    int64_t was, is; /* its place among each */
} Rescaling;

#endif
