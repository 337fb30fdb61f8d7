/* The machines that --set and --vary describe, and the table of their prices. */
#ifndef PRICE_MACHINES_H
#define PRICE_MACHINES_H

#include "machine/ledger.h"
#include "study/sweep_spec.h"
#include "table/variant_table.h"

enum { MOST_MACHINES = 20000 };

/* Starts with `sets` and `varies`. Whatever happened, call machines_close. */
typedef struct {
    const char *const *sets, *const *varies;
    SweepSpec spec;
    VariantTable *table; /* a row for each machine, which starts with its name and its keys */
} Machines;

/* Lays the options over `base`. */
Status machines_open(Machines *machines, const Config *base);

/* Calls `visit` with the config of each, and passes on the notices of the first alone. */
typedef Status MachineVisitor(void *context, int64_t machine, Config *config);
Status machines_visit(Machines *machines, MachineVisitor *visit, void *context);

/* Fills the machine's row with a summary and then the ledger's figures. Destroys the summary. */
Status machines_put_costs(Machines *machines, int64_t machine, Summary *summary, Ledger *ledger);

/* Closes the spec. Gives the finished table, or NULL after a failure, and passes `status` on. */
Status machines_close(Machines *machines, Status status, VariantTable **table);

/* Returns `status`. If that is a failure and keys are varied, its message gains the machine. */
Status machines_blame(const Machines *machines, int64_t machine, Status status);

/* Whether --set or --vary gave the key its value. */
bool is_from_option(const Config *config, int key);

#endif
