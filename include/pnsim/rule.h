/* A program can decide when a hidden node is sent a new copy of one of its fan-out weights. */
#ifndef PNSIM_RULE_H
#define PNSIM_RULE_H

#include "pnsim/status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const char *name; /* for backprop.propagation */

    /*
     * Returns the copy that the hidden node should hold. It is called for every weight after each
     * update. The result is rounded and saturated to backprop.format. If it differs from `copy`, it
     * is sent, counted and priced as one `weight` message. `threshold` is backprop.threshold. The
     * result must depend on the arguments alone, or the run would depend on the number of ranks.
     */
    double (*follow)(double weight, double copy, double threshold);

    /* Returns the first copy. If this is NULL, the first copy is the weight itself. */
    double (*first)(double weight);

    int copy_bits;    /* the size of a copy, held or sent; 0 means the size of a weight */
    int check_cycles; /* the cycles that a PN takes per call of `follow` */
} PnsimRule;

/*
 * Not collective: each process calls it, before it creates a simulation that uses the rule. The
 * rule and its name are copied, and last as long as the process. It is safe in any thread.
 */
PNSIM_API PnsimStatus pnsim_rule_register(const PnsimRule *rule);

#ifdef __cplusplus
}
#endif

#endif
