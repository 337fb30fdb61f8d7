/*
 * A matrix is a block of a table with a number per node and input. Nodes and inputs keep their
 * numbers in the whole table. Storage is input-major in tiles of nodes, so that a vector lane is a
 * node; it is the same for every instruction set, so that unlike processors can swap blocks.
 */
#ifndef KERNELS_MATRIX_H
#define KERNELS_MATRIX_H

#include "base/arena.h"
#include "base/format.h"

enum { TILE = 16 };

typedef struct {
    Range nodes, inputs;
} Area;

typedef struct {
    Area held;
    Area stored;    /* `held`, widened to whole tiles both ways */
    int cell_bytes; /* 2, 4 or 8; with 2, a node's cells for an even input and the next adjoin */
    void *cells;
} Matrix;

static inline Range whole_tiles(Range range) {
    const int64_t first = range.first / TILE * TILE;
    return (Range){first, range.count ? round_up(range_end(range), TILE) - first : 0};
}

static inline int64_t matrix_cells(Area area) {
    return whole_tiles(area.nodes).count * whole_tiles(area.inputs).count;
}

static inline int64_t matrix_bytes(const Matrix *matrix) {
    return matrix_cells(matrix->held) * matrix->cell_bytes;
}

Status matrix_create(Area area, int cell_bytes, Arena *arena, Matrix *matrix);

static inline void *matrix_cell(const Matrix *matrix, int64_t node, int64_t input) {
    const int64_t lane = node & (TILE - 1), column = input - matrix->stored.inputs.first;
    const int64_t tile = (node - lane - matrix->stored.nodes.first) * matrix->stored.inputs.count;
    const int64_t odd = column & 1;
    const int64_t within =
        matrix->cell_bytes == 2 ? (column - odd) * TILE + 2 * lane + odd : column * TILE + lane;
    return (char *)matrix->cells + (tile + within) * matrix->cell_bytes;
}

/* These serve cells of 2 or 4 bytes. */
static inline Word matrix_get(const Matrix *matrix, int64_t node, int64_t input) {
    const void *cell = matrix_cell(matrix, node, input);
    return matrix->cell_bytes == 2 ? (Word){.raw = *(const int16_t *)cell} : *(const Word *)cell;
}

static inline void matrix_set(Matrix *matrix, int64_t node, int64_t input, Word value) {
    void *cell = matrix_cell(matrix, node, input);
    if (matrix->cell_bytes == 2)
        *(int16_t *)cell = (int16_t)value.raw;
    else
        *(Word *)cell = value;
}

/*
 * These copy whole rows, counted from the first that is held: Words, or int64_t for cells of 8
 * bytes.
 */
void matrix_get_rows(const Matrix *matrix, Range rows, void *values);
void matrix_put_rows(Matrix *matrix, Range rows, const void *values);

/* These pack an area as a message, for another matrix with cells of the same size. */
int64_t matrix_packed_bytes(Area area, int cell_bytes);
void matrix_pack(const Matrix *matrix, Area area, void *message);
void matrix_unpack(Matrix *matrix, Area area, const void *message);

#endif
