#include "run/estimate.h"

#include "config/idle_keys.h"
#include "run/advance.h"

static Status load_schema(Simulation *simulation, const void *context) {
    (void)context;
    return dataset_describe(simulation->design.config, &simulation->design.encoding,
                            &simulation->arena, &simulation->data.schema);
}

static Status estimate(Simulation *simulation, const Config *config, DataLoader loader,
                       Summary *summary) {
    const Design *design = &simulation->design;
    TRY(simulation_prepare(simulation, config, loader, 1));
    if (design->has_pn_per_rank)
        notice("machine.pns is unset, so this estimate is for one PN");
    TRY(simulation_advance_untrained(simulation));

    summary_text(summary, "kind", "estimate");
    summary_count(summary, "presentations", simulation->presentations);
    design_describe(design, &simulation->data.schema, summary);
    TRY(ledger_summarise(design->ledger, summary));
    return arena_status(summary->arena);
}

Status estimate_with(const Config *config, DataLoader loader, PnsimSummary **summary) {
    Simulation *simulation;
    *summary = NULL;
    TRY(simulation_open(transport_alone(), &simulation));
    *summary = summary_create();
    const Status status = *summary ? estimate(simulation, config, loader, *summary) : PNSIM_FAILED;
    simulation_close(simulation);
    return summary_keep_if(status, summary);
}

PnsimStatus pnsim_estimate(const PnsimConfig *config, PnsimSummary **summary) {
    TRY(estimate_with(config, (DataLoader){.load = load_schema}, summary));
    config_notice_idle_keys(config);
    return PNSIM_OK;
}
