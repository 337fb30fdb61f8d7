/* This finds the table in a sample of delimited text: its columns, its header and its first row. */
#ifndef DATA_READERS_LAYOUT_H
#define DATA_READERS_LAYOUT_H

#include "data/raw_table.h"
#include "data/readers/sample.h"

/* The heading lives in the table's arena. Rows of data start at `first_line`. */
Status layout_find(const Sample *sample, RawTable *table, Heading *heading, int64_t *first_line);

#endif
