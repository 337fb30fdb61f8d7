#include "price/migrate.h"

#include <string.h>

/* Keeps the value if the run's machine still follows from the config. */
static Status try_value(GivenConfig *given, const char *name, const char *value) {
    const PastRun *run = given->run;
    Config *trial;
    Design design = {0};
    TRY(config_copy(given->config, &trial));
    Status status = config_assign(trial, run->path, name, value);
    if (status == PNSIM_OK)
        status = given_settle(run, trial, &design);
    const bool holds = status == PNSIM_OK && !given_changed_key(run, design.config) &&
                       (!design.has_pn_per_rank || run->facts.has_pn_per_rank);
    design_destroy(&design);
    config_destroy(holds ? given->config : trial);
    given->config = holds ? trial : given->config;
    return status == PNSIM_INVALID ? PNSIM_OK : status;
}

static bool may_be_derived(const PastRun *run, int index) {
    return run->config->places[index] && key_within(key_at(index), "machine");
}

Status migrate_guess_keys(GivenConfig *given) {
    const PastRun *run = given->run;
    if (given->config)
        return PNSIM_OK;
    given->is_guessed = true;
    TRY(config_copy(run->config, &given->config));
    TRY(config_take(given->config, run->stored.config, key_named("machine.preset")));
    TRY(config_take(given->config, run->stored.config, key_named("machine.technology")));
    TRY(try_value(given, "machine.pns", "per-node"));
    for (int index = key_count(); index-- > 0;)
        if (may_be_derived(run, index))
            TRY(try_value(given, key_at(index)->name, "null"));
    return PNSIM_OK;
}

typedef struct {
    const GivenConfig *given;
    const SweepSpec *spec;
    int64_t variant;
    Config *settled; /* the variant, as guessed */
} Guess;

/* Whether the variant would be another machine, had the run's user given this key. */
static Status guess_matters(const Guess *guess, int index, bool *matters) {
    const PastRun *run = guess->given->run;
    Config *other;
    Design design = {0};
    TRY(config_copy(guess->given->config, &other));
    Status status = config_take(other, run->config, index);
    if (status == PNSIM_OK)
        status = sweep_spec_apply(guess->spec, guess->variant, other);
    if (status == PNSIM_OK)
        status = given_settle(run, other, &design);
    *matters = status == PNSIM_OK &&
               !config_agree(guess->settled, design.config, key_at(index), &other->arena);
    design_destroy(&design);
    config_destroy(other);
    return status == PNSIM_INVALID ? PNSIM_OK : status;
}

static Status refuse_doubts(const Guess *guess) {
    const PastRun *run = guess->given->run;
    Arena *scratch = &guess->settled->arena;
    const char *doubts = "";
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++) {
        const bool is_known = guess->given->config->places[index] ||
                              (run->facts.has_pn_per_rank && strcmp(key->name, "machine.pns") == 0);
        bool matters = false;
        if (may_be_derived(run, index) && !is_known &&
            !config_agree(run->config, guess->settled, key, scratch))
            TRY(guess_matters(guess, index, &matters));
        if (matters)
            doubts = arena_format(scratch, "%s%s%s: null", doubts, *doubts ? ", " : "",
                                  strchr(key->name, '.') + 1);
        TRY(arena_status(scratch));
    }
    if (!*doubts)
        return PNSIM_OK;
    return INVALID("%s comes from pnsim 0.1.0, which did not record whether some keys were given "
                   "or derived; give them values, or derive them again by putting this before the "
                   "other options: --set 'machine={%s}'",
                   run->path, doubts);
}

Status migrate_check_guesses(const GivenConfig *given, const SweepSpec *spec, int64_t variant,
                             const Config *config) {
    if (!given->is_guessed)
        return PNSIM_OK;
    Design design = {0};
    Status status = given_settle(given->run, config, &design);
    if (status == PNSIM_OK)
        status = refuse_doubts(&(Guess){given, spec, variant, design.config});
    design_destroy(&design);
    return status;
}
