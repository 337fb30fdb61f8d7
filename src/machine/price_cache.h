/* Designs with the same links send the same packets, so a process remembers what those took. */
#ifndef MACHINE_PRICE_CACHE_H
#define MACHINE_PRICE_CACHE_H

#include "machine/pricer.h"

/*
 * Does what transfer_price does, for a pricer whose totals are NULL or only an empty `occupied`.
 * Any thread may call it. Beyond PRICE_CACHE_BYTES, it forgets everything and starts again.
 */
Status price_cached(const Transfer *transfer, Pricer *pricer, Passage *passage);

enum { PRICE_CACHE_BYTES = 32 << 20 };

#endif
