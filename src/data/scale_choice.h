/* This chooses the scaling that suits a table. */
#ifndef DATA_SCALE_CHOICE_H
#define DATA_SCALE_CHOICE_H

#include "data/raw_table.h"

/* Gives the one that data.scale names, or else one from the data. Gives a notice of mixed units. */
Scale scale_choose(RawTable *table, const Encoding *encoding);

static inline double column_span(const Statistics *column) {
    return column->most - column->least;
}

#endif
