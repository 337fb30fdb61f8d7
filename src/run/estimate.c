#include "data/dataset.h"
#include "pnsim/pnsim.h"
#include "run/design.h"
#include "run/init.h"

static Status estimate(Design *design, const Config *given, Summary *summary) {
    TRY(design_begin(design, given));
    Config *config = design->config;
    Transport alone = transport_alone();
    TRY(init_fill_shape(config, &alone));
    Schema schema;
    TRY(dataset_describe(config, &design->encoding, &config->arena, &schema));
    TRY(design_finish(design, &schema, 1));
    if (design->has_pn_per_rank)
        notice("machine.pns is unset, so this estimate is for one PN");
    TRY(ledger_advance(design->ledger, (Range){0, config->presentations}, NULL, 0));

    summary_text(summary, "kind", "estimate");
    summary_count(summary, "presentations", config->presentations);
    design_describe(design, &schema, summary);
    TRY(ledger_summarise(design->ledger, summary));
    return arena_status(summary->arena);
}

PnsimStatus pnsim_estimate(const PnsimConfig *config, PnsimSummary **summary) {
    Design design = {0};
    *summary = summary_create();
    const Status status = *summary ? estimate(&design, config, *summary) : PNSIM_FAILED;
    design_destroy(&design);
    return summary_keep_if(status, summary);
}
