/* A map's result outlines its training rows, so that the map can be drawn over them. */
#ifndef RUN_DATA_OUTLINE_H
#define RUN_DATA_OUTLINE_H

#include "data/dataset.h"
#include "record/file.h"

/* Writes a coarse density that shows no single row, and up to `sample_rows` of the rows. */
Status data_outline_write(File *file, const Dataset *data, int64_t sample_rows, Arena *scratch);

#endif
