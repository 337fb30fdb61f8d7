#ifndef DATA_LOOKALIKES_H
#define DATA_LOOKALIKES_H

#include "base/status.h"
#include "base/text.h"

/*
 * Gives a notice if two texts differ only in case, accents, letter width or a final period. They
 * stay apart, since some are meant to be, but most are a slip of the hand. The notice calls them
 * `what`, such as labels, and says what they `become`, such as classes.
 */
Status notice_lookalikes(const char *source, TextList texts, const char *what, const char *become);

#endif
