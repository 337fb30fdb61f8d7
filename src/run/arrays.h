/* This gives the arrays of a network as doubles. */
#ifndef RUN_ARRAYS_H
#define RUN_ARRAYS_H

#include "base/tensor.h"
#include "transport/transport.h"

/* This is collective. Gives every rank these rows; fixed-point values come as raw integers. */
Status array_gather(Transport *transport, const Tensor *tensor, Range wanted, Arena *scratch,
                    double *values);

#endif
