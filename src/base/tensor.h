/*
 * A tensor is a named table of numbers, whose rows may be spread over ranks. Models and the ledger
 * list their tensors, and that one list drives saving, resuming, snapshots, checksums and first
 * weights.
 */
#ifndef BASE_TENSOR_H
#define BASE_TENSOR_H

#include "base/arena.h"
#include "base/format.h"
#include "base/share.h"

typedef enum {
    ELEMENT_WORD, /* a Word of the tensor's `format` */
    ELEMENT_INT64,
    ELEMENT_DOUBLE,
} Element;

typedef struct Tensor Tensor;
struct Tensor {
    const char *path; /* in the result file */
    const char *unit;
    Element element;
    Format format;
    int64_t rows, columns; /* no columns: a vector, of one number a row */
    bool spread;           /* else every rank holds all rows, equal on each */
    Share share;           /* of a spread tensor */
    bool in_snapshots;
    bool derived; /* a report: written, never read back */
    bool *found; /* if not NULL, a file may lack it: reading says whether it is there, this shape */

    /* The local rows, row-major; or NULL, and the functions below reach them. */
    void *memory;
    void (*get)(const Tensor *tensor, Range local_rows, void *values);
    void (*put)(const Tensor *tensor, Range local_rows, const void *values);

    /* Where the length grows in a run: makes room for a stored length, and updates the tensor. */
    Status (*resize)(Tensor *tensor, int64_t rows);

    void *owner; /* for the three functions */
    int64_t index;
    Tensor *next;
};

typedef struct {
    Arena *arena; /* holds the list, and any text that a lister formats */
    Tensor *first, *last;
} TensorList;

static inline Tensor counts_tensor(const char *path, const char *unit, int64_t rows, void *memory) {
    return (Tensor){
        .path = path, .unit = unit, .element = ELEMENT_INT64, .rows = rows, .memory = memory};
}

/* Copies the tensor; check arena_status() once the list is complete. */
void tensor_add(TensorList *list, Tensor tensor);
Tensor *tensor_find(const TensorList *list, const char *path);

/*
 * The weights are the tensors under "weights/": they make the checksum, and take the first weights.
 */
bool tensor_is_weights(const Tensor *tensor);

static inline int64_t tensor_width(const Tensor *tensor) {
    return max64(tensor->columns, 1);
}

static inline int64_t tensor_row_bytes(const Tensor *tensor) {
    return tensor_width(tensor) * (tensor->element == ELEMENT_WORD ? 4 : 8);
}

static inline Share tensor_share(const Tensor *tensor) {
    return tensor->spread ? tensor->share : (Share){.range = {0, tensor->rows}};
}

void tensor_get(const Tensor *tensor, Range local_rows, void *values);
void tensor_put(const Tensor *tensor, Range local_rows, const void *values);

#endif
