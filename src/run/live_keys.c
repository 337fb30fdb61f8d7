/* This changes the live keys of a simulation, between steps. */
#include <string.h>

#include "config/idle_keys.h"
#include "config/value.h"
#include "machine/plan.h"
#include "run/simulation.h"

/* Tries the change on a copy, so that a refusal leaves the simulation as it was. */
static Status try_change(Simulation *simulation, const char *assignment, Config **trial,
                         const Key **changed) {
    const Config *config = simulation->design.config;
    TRY(config_copy(config, trial));
    TRY(pnsim_config_set(*trial, assignment, "set"));
    config_close_ramps(*trial);
    *changed = config_difference(config, *trial, CHANGES_HOST, &(*trial)->arena);
    if (*changed && !(*changed)->live)
        return INVALID("%s cannot change in the middle of a run", (*changed)->name);
    if (*changed && !config_is_set(*trial, value_field(*trial, *changed)))
        return INVALID("%s needs a value", (*changed)->name);
    int64_t nodes;
    TRY(simulation->design.kind->resolve(*trial, &simulation->data.schema, &nodes));
    const Plan *plan;
    TRY(simulation->design.kind->plan(*trial, &simulation->data.schema, &(*trial)->arena, &plan));
    if (*changed && !plans_work_alike(plan, simulation->design.plan))
        return INVALID("%s: this change adds or removes work whose cost was fixed when the run "
                       "began; put the change in the config, as a schedule of steps",
                       (*changed)->name);
    return arena_status(&(*trial)->arena);
}

static Status commit(Simulation *simulation, const Config *trial, const Key *key) {
    Config *config = simulation->design.config;
    const char *before = config_value(config, key, &simulation->arena);
    const char *after = config_value(trial, key, &simulation->arena);
    TRY(arena_status(&simulation->arena));
    const char *what = arena_format(&simulation->arena, "%s from %s to %s", key->name,
                                    before ? before : "unset", after);
    TRY(what ? simulation_note_change(simulation, what) : PNSIM_FAILED);
    simulation->changed_keys++;
    const char *need = config_unmet_need(config, key);
    if (need)
        notice("%s has no effect without %s", key->name, need);
    ledger_change_key(simulation->design.ledger, value_field(config, key));
    return config_assign(config, "set", key->name, after);
}

static Status change(Simulation *simulation, const char *assignment) {
    Config *trial = NULL;
    const Key *changed = NULL;
    Status status = try_change(simulation, assignment, &trial, &changed);
    if (status == PNSIM_OK && changed)
        status = commit(simulation, trial, changed);
    config_destroy(trial);
    return status;
}

PnsimStatus pnsim_set(Pnsim *simulation, const char *assignment) {
    const size_t length = strcspn(assignment, " =");
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++)
        if (strncmp(key->name, assignment, length) == 0 && key->name[length] == '.')
            return INVALID("set one key at a time, such as %s", key->name);
    return transport_agree(&simulation->transport, change(simulation, assignment));
}
