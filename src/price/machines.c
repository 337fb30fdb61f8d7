#include "price/machines.h"

#include <string.h>

static void add_key(Summary *keys, const char *name, const char *value) {
    double number;
    if (!text_to_real(value, &number))
        summary_text(keys, name, value);
    else if (number == floor(number) && fabs(number) < 0x1p53)
        summary_count(keys, name, (int64_t)number);
    else
        summary_real(keys, name, number);
}

static Status name_row(const SweepSpec *spec, int64_t machine, Config *config, Summary *row) {
    Arena *scratch = &config->arena;
    const char **values, *label = "";
    TRY(ARENA_NEW(scratch, values, spec->axis_count));
    for (int axis = 0; axis < spec->axis_count; axis++) {
        const char *value = node_text(sweep_spec_value(spec, machine, axis));
        value = value ? value : config_text(config, key_at(spec->axes[axis].key), scratch);
        values[axis] = value ? value : "null";
        label = arena_format(scratch, "%s%s%s=%s", label, axis ? ", " : "", spec->axes[axis].name,
                             values[axis]);
        TRY(arena_status(scratch));
    }
    summary_text(row, "variant", label);
    for (int axis = 0; axis < spec->axis_count; axis++)
        add_key(summary_group(row, "keys"), spec->axes[axis].name, values[axis]);
    return arena_status(row->arena);
}

Status machines_open(Machines *machines, const Config *base) {
    TRY(sweep_spec_over(base, machines->sets, machines->varies, &machines->spec));
    if (machines->spec.variants > MOST_MACHINES)
        return INVALID("--vary gives %lld machines, and the most is %d",
                       (long long)machines->spec.variants, MOST_MACHINES);
    return summary_table_create(machines->spec.variants, &machines->table);
}

static Status visit_one(Machines *machines, int64_t machine, MachineVisitor *visit, void *context) {
    Summary *row = machines->table->rows[machine];
    Config *config = NULL;
    Status status = sweep_spec_config(&machines->spec, machine, &config);
    if (status == PNSIM_OK && machines->spec.axis_count > 0 && !row->first)
        status = name_row(&machines->spec, machine, config, row);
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

Status machines_blame(const Machines *machines, int64_t machine, Status status) {
    if (status != PNSIM_OK && machines->spec.axis_count > 0)
        error_set("%s (in the variant %s)", pnsim_error(),
                  pnsim_summary_text(machines->table->rows[machine], "variant"));
    return status;
}

bool is_from_option(const Config *config, int key) {
    const char *place = config->places[key];
    return place && (strcmp(place, "--set") == 0 || strcmp(place, "--vary") == 0);
}
