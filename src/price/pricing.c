#include "price/pricing.h"

#include <string.h>

#include "study/idle_axes.h"

enum { MOST_MACHINES = 20000 };

Status pricing_open(Pricing *pricing, const Config *base) {
    TRY(sweep_spec_over(base, pricing->sets, pricing->varies, &pricing->spec));
    if (pricing->spec.variants > MOST_MACHINES)
        return INVALID("--vary gives %lld machines, but the limit is %d",
                       (long long)pricing->spec.variants, MOST_MACHINES);
    return sweep_spec_check_idle_keys(&pricing->spec, true);
}

Status pricing_put_costs(Pricing *pricing, int64_t machine, Summary *summary,
                         const Ledger *ledger) {
    Status status = summary ? ledger_summarise(ledger, summary) : PNSIM_FAILED;
    if (status == PNSIM_OK)
        status = frame_put_summary(pricing->evaluator.table, machine, summary);
    summary_destroy(summary);
    return status;
}

bool is_from_option(const Config *config, int key) {
    const char *place = config->places[key];
    return place && (strcmp(place, "--set") == 0 || strcmp(place, "--vary") == 0);
}
