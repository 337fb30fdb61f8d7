/* This tells a file that is too new for this HDF5 library from one that is damaged. */
#ifndef DATA_READERS_HDF5_FAILURE_H
#define DATA_READERS_HDF5_FAILURE_H

#include <stdbool.h>

#include "base/status.h"

/* Tells whether the latest call of HDF5 failed at a version that it does not know. */
bool hdf5_met_newer_format(void);

/* Says so of the file, or of the dataset `path` in it. `path` may be NULL. */
Status hdf5_refuse_newer_format(const char *file, const char *path);

#endif
