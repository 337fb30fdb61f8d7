#include "run/prepare.h"

#include "config/idle_keys.h"
#include "record/notice_log.h"
#include "run/growth.h"
#include "run/history.h"
#include "run/init.h"

static Status load_rows(Simulation *simulation, const void *rows) {
    const Design *design = &simulation->design;
    return dataset_load(design->config, &design->encoding, rows, &simulation->transport,
                        &simulation->arena, &simulation->data);
}

DataLoader data_loader(const PnsimRows *rows) {
    return (DataLoader){load_rows, rows};
}

static Status begin_design(Simulation *simulation, const Config *config, Design *design) {
    design->keeps_curve = simulation->design.keeps_curve;
    TRY(transport_agree(&simulation->transport, design_begin(design, config)));
    return init_fill_shape(design, &simulation->transport);
}

static Status charge(void *ledger, Range presentations, const Event *events, int64_t count) {
    return ledger_advance(ledger, presentations, events, count);
}

static Status size_design(Simulation *simulation, Design *design) {
    TRY(transport_agree(&simulation->transport,
                        design_finish(design, &simulation->data.schema, simulation->default_pns)));
    return growth_size_machine(simulation, design);
}

Status simulation_fit_machine(Simulation *simulation, const Config *config, Design *design) {
    TRY(begin_design(simulation, config, design));
    return size_design(simulation, design);
}

static Status finish_design(Simulation *simulation, Design *design) {
    TRY(size_design(simulation, design));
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
