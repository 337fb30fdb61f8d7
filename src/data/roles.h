/* This decides which of a source's columns are inputs, targets and the label. */
#ifndef DATA_ROLES_H
#define DATA_ROLES_H

#include "data/raw_table.h"

/* From the table's request and heading, fills in its inputs, targets, columns and label_column. */
Status roles_assign(RawTable *table);

/* Tells whether a header's cell stands for this name, in any letter case. */
bool name_matches(Span cell, const char *name);

#endif
