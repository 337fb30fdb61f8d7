/* This finds what the attributes of netCDF and MATLAB say about an HDF5 dataset's values. */
#ifndef DATA_READERS_HDF5_CONVENTIONS_H
#define DATA_READERS_HDF5_CONVENTIONS_H

#include <hdf5.h>

#include "base/arena.h"

enum { MARKERS_MOST = 16 };

/* These lead from stored values to the user's. Zeros leave them as they are. */
typedef struct {
    double markers[2 * MARKERS_MOST]; /* of a missing value */
    int marker_count;
    bool is_packed;     /* any of the rest applies */
    double wrap;        /* added to a negative value that stands for an unsigned one */
    double least, most; /* valid values */
    double factor, offset;
} ValueConventions;

/* `type` is the dataset's, and `name` is for messages. */
Status packing_read(hid_t dataset, hid_t type, const char *name, ValueConventions *packing);

/* Missing values become NAN. */
void packing_undo(const ValueConventions *packing, double *values, int64_t count);

/* Refuses a MATLAB variable that is no array of numbers. */
Status matlab_recognise(hid_t dataset, const char *name, bool *is_matlab);

/* Gives the type, to be closed, that reads a stored string as a C string or a pointer to one. */
hid_t text_type_for(hid_t stored);

#endif
