/* Where nodes span several PNs, a value goes to the one PN of a cluster whose slice uses it. */
#ifndef MACHINE_SLICES_H
#define MACHINE_SLICES_H

#include "machine/message.h"

/* Refuses a machine whose PNs do not fall into clusters of machine.split_inputs. */
Status slices_check(const Config *config);

/* A transfer falls into so many, in each of which a cluster takes part with a single PN. */
int32_t transfer_slice_count(const Transfer *transfer);
Transfer transfer_slice(const Transfer *transfer, int32_t number);

#endif
