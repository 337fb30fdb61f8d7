#include "price/machines.h"

#include <string.h>

#include "study/idle_axes.h"
#include "transport/cancel.h"

static bool has_variants(const Machines *machines) {
    return machines->spec.axis_count > 0 || machines->spec.named;
}

static Status name_row(Machines *machines, int64_t machine, Config *config) {
    const SweepSpec *spec = &machines->spec;
    const char *label = sweep_spec_label(spec, machine, config, &config->arena);
    TRY(arena_status(&config->arena));
    TRY(variant_table_name(machines->table, machine, label, sweep_spec_name(spec, machine)));
    for (int index = 0, keys = key_count(); index < keys; index++)
        if (spec->differs[index])
            TRY(variant_table_put_key(machines->table, machine, sweep_spec_key_name(spec, index),
                                      sweep_spec_key_text(spec, config, index, &config->arena),
                                      sweep_spec_axis(spec, index)));
    return arena_status(&config->arena);
}

Status machines_open(Machines *machines, const Config *base) {
    TRY(sweep_spec_over(base, machines->sets, machines->varies, &machines->spec));
    if (machines->spec.variants > MOST_MACHINES)
        return INVALID("--vary gives %lld machines, but the limit is %d",
                       (long long)machines->spec.variants, MOST_MACHINES);
    TRY(sweep_spec_check_idle_keys(&machines->spec, true));
    return variant_table_create(machines->spec.variants, &machines->table);
}

static Status visit_one(Machines *machines, int64_t machine, MachineVisitor *visit, void *context) {
    TRY(cancel_check());
    Config *config = NULL;
    Status status = sweep_spec_config(&machines->spec, machine, &config);
    if (status == PNSIM_OK && has_variants(machines))
        status = name_row(machines, machine, config);
    if (status == PNSIM_OK)
        status = machines_blame(machines, machine, visit(context, machine, config));
    config_destroy(config);
    return status;
}

Status machines_visit(Machines *machines, MachineVisitor *visit, void *context) {
    Status status = visit_one(machines, 0, visit, context);
    const NoticeHandler callers = notice_redirect((NoticeHandler){0});
    for (int64_t machine = 1; status == PNSIM_OK && machine < machines->spec.variants; machine++)
        status = visit_one(machines, machine, visit, context);
    notice_redirect(callers);
    return status;
}

Status machines_put_costs(Machines *machines, int64_t machine, Summary *summary, Ledger *ledger) {
    Status status = summary ? ledger_summarise(ledger, summary) : PNSIM_FAILED;
    if (status == PNSIM_OK)
        status = arena_status(summary->arena);
    if (status == PNSIM_OK)
        status = variant_table_put_summary(machines->table, machine, summary);
    summary_destroy(summary);
    return status;
}

Status machines_close(Machines *machines, Status status, VariantTable **table) {
    static const char *const headlines[] = {"machine.pns",
                                            "machine.chips",
                                            "cost.cycles",
                                            "cost.communication_cycles",
                                            "cost.seconds",
                                            "cost.joules",
                                            "cost.area_mm2",
                                            "cost.timing",
                                            NULL};
    sweep_spec_close(&machines->spec);
    *table = machines->table;
    return variant_table_keep_if(
        status == PNSIM_OK ? variant_table_finish(*table, headlines) : status, table);
}

Status machines_blame(const Machines *machines, int64_t machine, Status status) {
    if (status != PNSIM_OK && has_variants(machines))
        error_set("%s (in the variant %s)", pnsim_error(),
                  table_column_text(variant_table_find(machines->table, "variant"), machine));
    return status;
}

bool is_from_option(const Config *config, int key) {
    const char *place = config->places[key];
    return place && (strcmp(place, "--set") == 0 || strcmp(place, "--vary") == 0);
}
