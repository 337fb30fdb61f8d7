#include "run/simulation.h"

#include "machine/placement.h"
#include "run/init.h"
#include "transport/host_memory.h"

Status simulation_open(Transport transport, Simulation **simulation) {
    Arena arena = {0};
    const Status status = transport_agree(&transport, ARENA_NEW(&arena, *simulation, 1));
    if (status != PNSIM_OK) {
        transport_close(&transport);
        arena_free(&arena);
        *simulation = NULL;
        return status;
    }
    **simulation = (Simulation){.transport = transport,
                                .keeps_history = true,
                                .trace.path = "trace",
                                .evaluations.path = "evaluations",
                                .batch_size = 1,
                                .arena = arena};
    return PNSIM_OK;
}

Status simulation_prepare(Simulation *simulation, const Config *config, const PnsimRows *rows,
                          int64_t default_pns) {
    Transport *transport = &simulation->transport;
    Design *design = &simulation->design;
    TRY(transport_agree(transport, design_begin(design, config)));
    TRY(init_fill_shape(design->config, transport));
    TRY(simulation_sort_snapshots(simulation));
    const GivenRows given = rows ? (GivenRows){rows->rows,   rows->inputs,  rows->outputs,
                                               rows->values, rows->targets, rows->labels}
                                 : (GivenRows){0};
    TRY(dataset_load(design->config, &design->encoding, rows ? &given : NULL, transport,
                     &simulation->arena, &simulation->data));
    return transport_agree(transport, design_finish(design, &simulation->data.schema, default_pns));
}

static Status design_listener(Simulation *simulation, const Config *config, Design *design) {
    Transport *transport = &simulation->transport;
    TRY(transport_agree(transport, design_begin(design, config)));
    TRY(init_fill_shape(design->config, transport));
    return transport_agree(transport,
                           design_finish(design, &simulation->data.schema, transport->ranks));
}

Status simulation_listen(Simulation *simulation, const Config *config, const Design **listener) {
    Design *design;
    TRY(transport_agree(&simulation->transport, ARENA_NEW(&simulation->arena, design, 1)));
    const Status status = design_listener(simulation, config, design);
    if (status != PNSIM_OK) {
        design_destroy(design);
        return status;
    }
    design->next = simulation->design.next;
    *listener = simulation->design.next = design;
    return PNSIM_OK;
}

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

Status simulation_list(Simulation *simulation, TensorList *list) {
    simulation->design.kind->list(simulation->model, list);
    tensor_add(list, (Tensor){.path = "state/ended_early",
                              .element = ELEMENT_INT64,
                              .rows = 1,
                              .memory = &simulation->converged});
    ledger_list_state(simulation->design.ledger, list);
    return arena_status(list->arena);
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
    Arena scratch = {0};
    TensorList tensors = {.arena = &scratch};
    Status status = transport_agree(&simulation->transport, simulation_list(simulation, &tensors));
    if (status == PNSIM_OK)
        status = init_weights(config, &simulation->data.schema, &simulation->transport, &tensors);
    arena_free(&scratch);
    return status;
}

Status simulation_start(Simulation *simulation) {
    TRY(simulation_allocate(simulation));
    TRY(give_first_weights(simulation));
    TRY(simulation->design.kind->start(simulation->model));
    return simulation_record(simulation);
}

Status simulation_open_on(MPI_Comm comm, Simulation **simulation) {
    Transport transport;
    *simulation = NULL;
    TRY(transport_open(&comm, &transport));
    return simulation_open(transport, simulation);
}

static Status keep_if(Status status, Simulation **simulation) {
    if (status != PNSIM_OK) {
        pnsim_destroy(*simulation);
        *simulation = NULL;
    }
    return status;
}

PnsimStatus pnsim_create(const PnsimConfig *config, const PnsimRows *rows, MPI_Comm comm,
                         Pnsim **simulation) {
    TRY(simulation_open_on(comm, simulation));
    const Status status =
        simulation_prepare(*simulation, config, rows, (*simulation)->transport.ranks);
    return keep_if(status == PNSIM_OK ? simulation_start(*simulation) : status, simulation);
}

PnsimStatus pnsim_resume(const char *path, const PnsimConfig *config, const PnsimRows *rows,
                         MPI_Comm comm, Pnsim **simulation) {
    TRY(simulation_open_on(comm, simulation));
    return keep_if(simulation_resume(*simulation, path, config, rows, false), simulation);
}

void pnsim_destroy(Pnsim *simulation) {
    if (!simulation)
        return;
    journal_close(&simulation->journal);
    events_free(&simulation->merger);
    arena_free(&simulation->events.arena);
    arena_free(&simulation->trace.arena);
    arena_free(&simulation->evaluations.arena);
    design_destroy(&simulation->design);
    transport_close(&simulation->transport);
    arena_free(&simulation->arena);
}
