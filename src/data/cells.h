/* Cells are numbers as binary files store them, and as a table keeps them while it loads. */
#ifndef DATA_CELLS_H
#define DATA_CELLS_H

#include <stdbool.h>
#include <stdint.h>

/* A type is in NumPy's terms: 'u', 'i' or 'f', of 1, 2, 4 or 8 bytes. */
typedef struct {
    char kind;
    int bytes;
    bool swapped; /* not in this processor's byte order */
} CellType;

enum { HOST_IS_BIG_ENDIAN = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };

void cells_widen(CellType type, const void *cells, int64_t count, double *values);

/* Gives the smallest of bytes, floats and doubles that holds these values exactly. */
CellType cells_narrowest(const double *values, int64_t count);
void cells_narrow(CellType narrowest, const double *values, int64_t count, void *cells);

#endif
