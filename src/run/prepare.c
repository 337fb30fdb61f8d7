#include "run/prepare.h"

#include "config/idle_keys.h"
#include "machine/placement.h"
#include "record/notice_log.h"
#include "run/growth.h"
#include "run/history.h"
#include "run/init.h"
#include "transport/host_memory.h"

static Status load_rows(Simulation *simulation, const void *context) {
    const PnsimRows *rows = context;
    const GivenRows given = rows ? (GivenRows){rows->rows,   rows->inputs,  rows->outputs,
                                               rows->values, rows->targets, rows->labels}
                                 : (GivenRows){0};
    const Design *design = &simulation->design;
    return dataset_load(design->config, &design->encoding, rows ? &given : NULL,
                        &simulation->transport, &simulation->arena, &simulation->data);
}

DataLoader data_loader(const PnsimRows *rows) {
    return (DataLoader){load_rows, rows};
}

static Status begin_design(Simulation *simulation, const Config *config, Design *design) {
    design->keeps_curve = simulation->design.keeps_curve;
    TRY(transport_agree(&simulation->transport, design_begin(design, config)));
    design->encoding.leaves_text_out = simulation->leaves_text_out;
    return init_fill_shape(design->config, &simulation->transport);
}

static Status charge(void *ledger, Range presentations, const Event *events, int64_t count) {
    return ledger_advance(ledger, presentations, events, count);
}

static Status finish_design(Simulation *simulation, Design *design) {
    TRY(transport_agree(&simulation->transport,
                        design_finish(design, &simulation->data.schema, simulation->default_pns)));
    TRY(growth_lay_wires(simulation, design));
    design->listener = (Listener){.hear = charge, .context = design->ledger};
    simulation_listen(simulation, &design->listener);
    return PNSIM_OK;
}

Status simulation_prepare(Simulation *simulation, const Config *config, DataLoader loader,
                          int64_t default_pns) {
    simulation->default_pns = default_pns;
    TRY(transport_agree(&simulation->transport,
                        config_given_to_yaml(config, &simulation->arena, &simulation->given_yaml)));
    TRY(begin_design(simulation, config, &simulation->design));
    TRY(history_prepare(simulation));
    TRY(loader.load(simulation, loader.context));
    return finish_design(simulation, &simulation->design);
}

Status simulation_add_machine(Simulation *simulation, const Config *config, const Design **added) {
    Design *design;
    TRY(transport_agree(&simulation->transport, ARENA_NEW(&simulation->arena, design, 1)));
    Status status = begin_design(simulation, config, design);
    if (status == PNSIM_OK)
        status = finish_design(simulation, design);
    if (status != PNSIM_OK) {
        design_destroy(design);
        return status;
    }
    Design *last = &simulation->design;
    while (last->next)
        last = last->next;
    *added = last->next = design;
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
    return history_record(simulation);
}

static Status begin(Simulation *simulation, const Config *config, DataLoader loader) {
    TRY(simulation_prepare(simulation, config, loader, simulation->transport.ranks));
    TRY(simulation_start(simulation));
    config_notice_idle_keys(config);
    return PNSIM_OK;
}

Status simulation_begin(Simulation *simulation, const Config *config, DataLoader loader) {
    NoticeLog log;
    notice_log_begin(&log, &simulation->arena);
    const Status status = notice_log_end(&log, begin(simulation, config, loader));
    simulation->start_notices = log.kept.texts;
    return transport_agree(&simulation->transport, status);
}
