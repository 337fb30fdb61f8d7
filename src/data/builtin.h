/* These sources need no file: the papers' shapes and tasks, and rows that a program gives. */
#ifndef DATA_BUILTIN_H
#define DATA_BUILTIN_H

#include "data/raw_table.h"
#include "pnsim/pnsim.h"

/*
 * Fills the table from the source that its request names, built in or a file. A generated source
 * makes `rows` rows; its scaling follows from its range, so one row is enough to describe it.
 */
Status raw_table_from_source(RawTable *table, int64_t seed, int64_t rows);
bool source_is_generated(const char *name);
int64_t source_columns(const char *generated, int64_t dims);
bool source_is_endless(const char *name);

Status raw_table_from_given(RawTable *table, const PnsimRows *given);

#endif
