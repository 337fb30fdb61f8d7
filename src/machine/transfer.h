/* These count a fixed pattern's messages, list them, and find how long they take. */
#ifndef MACHINE_TRANSFER_H
#define MACHINE_TRANSFER_H

#include "machine/pricer.h"

Status transfer_price(const Transfer *transfer, Pricer *pricer, Passage *passage);

/* Adds every packet to a burst. */
Status transfer_list(const Transfer *transfer, Burst *burst);

/* Adds `weight` for each message, or address, that each PN sends. The sequencer's go to PN 0. */
void transfer_count(const Fabric *fabric, const Transfer *transfer, Part part, int64_t weight,
                    int64_t *per_pn);

/* Does the same for a burst whose messages have so many bits each. */
void burst_count_senders(const Burst *burst, int bits, Part part, int64_t weight, int64_t *per_pn);

/* Says whether two transfers differ in nothing but their kind. */
bool transfers_match(const Transfer *a, const Transfer *b);

#endif
