/* From a config to its data and the ledgers of its machines. */
#ifndef RUN_PREPARE_H
#define RUN_PREPARE_H

#include "run/start.h"

/* Where a simulation gets its data. `load` is collective, and may allocate in the simulation. */
typedef struct {
    Status (*load)(Simulation *simulation, const void *context);
    const void *context;
} DataLoader;

/* A program's rows; or with NULL, those of data.source. */
DataLoader data_loader(const PnsimRows *rows);

/* Loads the data and resolves the config. Where machine.pns is unset, it becomes `default_pns`. */
Status simulation_prepare(Simulation *simulation, const Config *config, DataLoader loader,
                          int64_t default_pns);

/* Adds a ledger that listens, for a config that differs in no key that changes learning. */
Status simulation_add_machine(Simulation *simulation, const Config *config, const Design **added);

/* Prepares and starts a run on one machine, and keeps the notices of that for its file. */
Status simulation_begin(Simulation *simulation, const Config *config, DataLoader loader);

/* Makes the design of a machine that does not listen. Whatever the status, destroy the design. */
Status simulation_fit_machine(Simulation *simulation, const Config *config, Design *design);

#endif
