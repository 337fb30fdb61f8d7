#include "run/start.h"

#include "run/faults.h"
#include "run/history.h"
#include "run/init.h"
#include "transport/host_memory.h"

Status simulation_allocate(Simulation *simulation) {
    Transport *transport = &simulation->transport;
    const Config *config = simulation->design.config;
    const ModelKind *kind = simulation->design.kind;
    ModelSetup *setup = &simulation->setup;
    *setup = (ModelSetup){.config = config,
                          .schema = &simulation->data.schema,
                          .rows = &simulation->data.train,
                          .transport = transport,
                          .partition = partition_create(config, transport),
                          .events = &simulation->events,
                          .arena = &simulation->arena};
    TRY(transport_agree(transport, design_isa(config, &setup->isa)));
    TRY(host_memory_check(transport, "the network", kind->host_bytes(setup)));
    return transport_agree(transport, kind->create(setup, &simulation->model));
}

static Status give_first_weights(Simulation *simulation) {
    const Config *config = simulation->design.config;
    const Init *init = init_of(config);
    if (!simulation->design.kind->randomise)
        return PNSIM_OK;
    if (init->kind == INIT_RANDOM) {
        simulation->design.kind->randomise(simulation->model);
        return PNSIM_OK;
    }
    if (init->kind == INIT_PCA)
        return transport_agree(&simulation->transport,
                               simulation->design.kind->lay_on_principal_axes(simulation->model));
    Arena scratch = {0};
    TensorList tensors = {.arena = &scratch};
    Status status = transport_agree(&simulation->transport, simulation_list(simulation, &tensors));
    if (status == PNSIM_OK)
        status = init_weights(config, &simulation->data.schema, &simulation->transport, &tensors);
    arena_free(&scratch);
    return status;
}

/* The files have just been read. A resume or a sweep will want to know that they are the same. */
static Status note_first_weights(Simulation *simulation) {
    const Config *config = simulation->design.config;
    if (init_of(config)->kind != INIT_FILES)
        return PNSIM_OK;
    Arena scratch = {0};
    const Status status = simulation->transport.rank == 0
                              ? init_fingerprint(config, &scratch, &simulation->init_fingerprint)
                              : PNSIM_OK;
    arena_free(&scratch);
    return transport_agree(&simulation->transport, status);
}

Status simulation_start(Simulation *simulation) {
    TRY(simulation_allocate(simulation));
    TRY(give_first_weights(simulation));
    TRY(simulation->design.kind->start(simulation->model));
    TRY(note_first_weights(simulation));
    TRY(faults_strike_if_due(simulation));
    TRY(faults_strike_if_over(simulation));
    return history_record(simulation);
}
