/* This writes everyday numbers, for which printing and reading back would be far slower. */
#ifndef BASE_DECIMAL_H
#define BASE_DECIMAL_H

#include <stdbool.h>

/* Writes what real_to_text promises, in as many bytes, or gives false. It takes 0 and most of
 * 10^-14 to 10^14. */
bool decimal_write(double real, char *text);

#endif
