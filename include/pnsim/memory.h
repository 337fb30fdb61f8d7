/* A program can give data in memory in place of a file. Nothing here is collective. */
#ifndef PNSIM_MEMORY_H
#define PNSIM_MEMORY_H

#include <stdbool.h>
#include <stdint.h>

#include "pnsim/status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    PNSIM_CELL_REAL = 'f',     /* of 2, 4 or 8 bytes; NAN is a missing value */
    PNSIM_CELL_SIGNED = 'i',   /* of 1, 2, 4 or 8 bytes */
    PNSIM_CELL_UNSIGNED = 'u', /* of 1, 2, 4 or 8 bytes */
    PNSIM_CELL_TEXT = 't',     /* a const char * to UTF-8; NULL is a missing value */
} PnsimCellKind;

/* Neighbouring columns of one type. A stride is in bytes, and may be zero or negative. */
typedef struct {
    const void *cells; /* the first column's cell in the first row */
    PnsimCellKind kind;
    int bytes; /* the size of one number */
    int64_t columns;
    int64_t row_stride, column_stride;
} PnsimBlock;

/* A table whose blocks stand side by side. The `data` keys choose its columns, as in a file. */
typedef struct {
    const char *name; /* starts with "memory:" */
    int64_t rows;
    const PnsimBlock *blocks;
    int64_t block_count;
    const char *const *column_names; /* or NULL */
    int64_t targets;                 /* how many of the last columns are targets */
    bool ends_in_label;              /* one more column follows those, and holds the label */
} PnsimSource;

/*
 * Registers sources for this thread, and forgets any earlier ones. A source's name can then be used
 * in place of a data file: in data.source, data.label_file or data.test, and as the data of
 * `apply`. Nothing is copied, and no source is needed after the call that reads it. A run reads
 * rank 0's sources; a sweep may read any rank's.
 */
PNSIM_API void pnsim_provide(const PnsimSource *sources, int64_t count);

#ifdef __cplusplus
}
#endif

#endif
