/* Each thing that can be priced has a function that feeds the evaluator from it. */
#ifndef PRICE_PRICING_H
#define PRICE_PRICING_H

#include "machine/ledger.h"
#include "study/evaluator.h"

/* It holds the machines that --set and --vary describe, and the table of their prices. */
typedef struct {
    const char *const *sets, *const *varies;
    SweepSpec spec;
    Evaluator evaluator;
} Pricing;

Status price_run(const char *path, Pricing *pricing);
Status price_trace(const char *path, Pricing *pricing);

/* Lays the options over `base`, which gives the spec. */
Status pricing_open(Pricing *pricing, const Config *base);

/* Fills a machine's row with a summary and then the ledger's figures. It destroys the summary. */
Status pricing_put_costs(Pricing *pricing, int64_t machine, Summary *summary, const Ledger *ledger);

/* Says whether --set or --vary gave the key its value. */
bool is_from_option(const Config *config, int key);

#endif
