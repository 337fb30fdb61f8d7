/*
 * This reads variable-length strings with every bound checked. HDF5 keeps them in a global heap
 * that has no checksum, and trusts it: one flipped bit there can make the library loop forever, or
 * crash. The layout is that of the HDF5 File Format Specification, under "Global Heap".
 */
#ifndef RECORD_HEAP_H
#define RECORD_HEAP_H

#include <hdf5.h>

#include "base/arena.h"

/* An attribute or a dataset holds this in place of a string: its length, and where it lies. */
typedef struct {
    unsigned char length[4], collection[8], index[4];
} HeapId;

typedef struct {
    hid_t id_type; /* the memory type that makes HDF5 give a HeapId for each string */

    /* The collection of strings that was read last: */
    uint64_t address;
    unsigned char *bytes;
    int64_t *starts; /* of each object in `bytes`, by its index; or 0 */
    int64_t indices;
    Arena arena;
} Heap;

void heap_open(Heap *heap);
void heap_close(Heap *heap);

/* Copies the string into the arena. Gives NULL if it is damaged, or the arena is exhausted. */
const char *heap_read(Heap *heap, hid_t file, const HeapId *id, Arena *arena);

#endif
