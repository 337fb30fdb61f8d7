/* This writes everyday numbers, for which printing and reading back would be far slower. */
#ifndef BASE_DECIMAL_H
#define BASE_DECIMAL_H

#include <stdbool.h>

/*
 * Writes what real_to_text promises, into REAL_TEXT_BYTES, for 0 and nearly all sizes from 10^-14
 * to 10^14. For any other number it gives false.
 */
bool decimal_write(double real, char *text);

#endif
