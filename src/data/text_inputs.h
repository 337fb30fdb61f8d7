/*
 * A column of text gives one input per value, which is 1 in the rows that have the value. A table
 * stores only the value's number, and expands it whenever a row is asked for. These take a
 * finished table, and do nothing if it has no text.
 */
#ifndef DATA_TEXT_INPUTS_H
#define DATA_TEXT_INPUTS_H

#include "data/raw_table.h"

/* Expands the training rows, with the values that they hold. */
Status text_inputs_fit(RawTable *table);

/* Adds the origins of those inputs to their description, and their values to their names. */
Status text_inputs_describe(const RawTable *table, Arena *arena, Columns *inputs);

/* Expands other rows, with the values that training saw. */
Status text_inputs_match(RawTable *table, const Columns *inputs);

#endif
