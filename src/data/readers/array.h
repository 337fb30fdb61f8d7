/* The binary formats all hold a dense array of numbers, or of text labels. */
#ifndef DATA_READERS_ARRAY_H
#define DATA_READERS_ARRAY_H

#include "data/raw_table.h"

enum { AXES_MOST = 32 };

/* The first axis counts rows; the others are flattened into columns, the last one fastest. */
typedef struct {
    CellType type;
    bool is_text;
    int axes;
    int64_t shape[AXES_MOST];
    bool first_axis_fastest; /* in the file, as Fortran and MATLAB store arrays */
} Array;

/* Checks the shape against the limits, and begins the table. */
Status array_begin(const Array *array, RawTable *table);

/* Where a column stands among the others when their first axis runs fastest. */
int64_t array_stored_column(const Array *array, int64_t column);

/* `row` counts from 0. */
Status array_add_text(RawTable *table, const char *text, int64_t row);

/* Begins the table and adds the rest of the input to it: numbers, NumPy's 'S' or its 'U'. */
Status array_read(const Array *array, Input *input, RawTable *table);

#endif
