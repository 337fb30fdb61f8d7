#include "study/idle_axes.h"

#include <string.h>

#include "config/idle_keys.h"

/* As a rule the first variant settles it. One that cannot be made is refused later, by its name. */
static bool visit_variants(const SweepSpec *spec, IdleKeys *idle) {
    Status status = PNSIM_OK;
    for (int64_t variant = 0; status == PNSIM_OK && idle->watched > 0 && variant < spec->variants;
         variant++) {
        Config *config = NULL;
        status = sweep_spec_config(spec, variant, &config);
        if (status == PNSIM_OK)
            status = idle_keys_add(idle, config);
        config_destroy(config);
    }
    return status == PNSIM_OK;
}

static Status check(const SweepSpec *spec, bool is_over_a_run, IdleKeys *idle) {
    TRY(idle_keys_watch(idle, spec->shared, spec->differs));
    if (!visit_variants(spec, idle))
        return PNSIM_OK;
    for (const Axis *axis = spec->axes; axis < spec->axes + spec->axis_count; axis++)
        if (idle->uses[axis->key].is_watched)
            return INVALID("%s: varying %s changes nothing, since it has no effect %s",
                           axis->document->name, axis->name, idle->uses[axis->key].cause);
    for (KeyUse *use = idle->uses; is_over_a_run && use < idle->uses + key_count(); use++)
        if (use->place && strcmp(use->place, "--set") != 0)
            use->place = NULL;
    idle_keys_notice(idle);
    return PNSIM_OK;
}

Status sweep_spec_check_idle_keys(const SweepSpec *spec, bool is_over_a_run) {
    IdleKeys idle;
    const Status status = check(spec, is_over_a_run, &idle);
    arena_free(&idle.arena);
    return status;
}
