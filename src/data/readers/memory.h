/* This reads tables that a program holds in memory. */
#ifndef DATA_READERS_MEMORY_H
#define DATA_READERS_MEMORY_H

#include "data/raw_table.h"
#include "pnsim/memory.h"

/* Reads and finishes the table. */
Status memory_read(const PnsimSource *source, RawTable *table);

/* Does the same from the source that pnsim_provide gave under the name in the table's request. */
Status memory_read_provided(RawTable *table);

#endif
