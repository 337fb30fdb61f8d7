/* This makes a sum per hidden node, to which every rank adds its share. */
#ifndef EXCHANGE_PARTIAL_SUM_H
#define EXCHANGE_PARTIAL_SUM_H

#include "kernels/layer.h"
#include "transport/transport.h"

/*
 * Both are collective, and a rank adds its share to the zeroed sums between them. Integers meet in
 * a reduction. Floats have an order, so their running sums pass from each rank to the next.
 */
void partial_sum_begin(Transport *transport, Format format, Sums sums, int64_t count);
void partial_sum_end(Transport *transport, Format format, Sums sums, int64_t count);

#endif
