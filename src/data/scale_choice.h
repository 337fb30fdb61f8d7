/* The scaling that suits a sheet. */
#ifndef DATA_SCALE_CHOICE_H
#define DATA_SCALE_CHOICE_H

#include "data/sheet.h"

/* The one that data.scale names, or else one from the data. Gives a notice of mixed units. */
Scale scale_choose(Sheet *sheet, const Encoding *encoding);

static inline double column_span(const Statistics *column) {
    return column->most - column->least;
}

#endif
