/* Reads arithmetic on a table's figures and keys, such as `lanes * pns`, into a column. */
#ifndef TABLE_FORMULA_H
#define TABLE_FORMULA_H

#include "table/variants.h"

/*
 * Reads as far as the formula goes, and leaves `text` there, or at the place of a failure. A name
 * alone gives its own column, and anything else a new one.
 */
Status formula_read(Frame *table, const char **text, Column **column);

/* The same for a text that holds nothing else. */
Status formula_read_all(Frame *table, const char *text, Column **column);

/* Whether a column holds a formula without names. Such a column is not in the table. */
bool is_constant(const Column *column);

#endif
