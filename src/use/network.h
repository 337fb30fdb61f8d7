/* The network that is put to use is a result file's, whole in one process, or a simulation's. */
#ifndef USE_NETWORK_H
#define USE_NETWORK_H

#include "data/raw_table.h"
#include "run/stored.h"

/* It must not move while it is open. */
typedef struct {
    Stored stored;
    const ModelKind *kind;
    Encoding encoding;
    Model *model;

    Transport transport;
    EventLog events;
    ModelSetup setup;
} StoredNetwork;

/* Builds it and gives it the stored weights. Whatever its status, call stored_close on `stored`. */
Status stored_network_open(StoredNetwork *network, const char *path);

/* Does the same, and closes the file. Whatever its status, call stored_free on `stored`. */
static inline Status stored_network_load(StoredNetwork *network, const char *path) {
    return file_close(&network->stored.file, stored_network_open(network, path));
}

/* This is what either has. */
typedef struct {
    const ModelKind *kind;
    Model *model;
    const ModelSetup *setup;
    Encoding encoding;
} Trained;

static inline Trained network_of_stored(const StoredNetwork *stored) {
    return (Trained){stored->kind, stored->model, &stored->setup, stored->encoding};
}

static inline Trained network_of_simulation(const Simulation *simulation) {
    const Design *design = &simulation->design;
    return (Trained){design->kind, simulation->model, &simulation->setup, design->encoding};
}

/* Fills the table from `data`, as the network's own data keys say, and encodes its inputs. */
Status network_read_source(const Trained *network, const char *data, RawTable *table, Rows *rows);

/* Does the same from a program's rows. */
Status network_read_given(const Trained *network, const PnsimRows *given, RawTable *table,
                          Rows *rows);

#endif
