#include "price/given.h"

#include "config/read.h"
#include "machine/ledger.h"

Status given_settle(const PastRun *run, const Config *config, Design *design) {
    const NoticeHandler callers = notice_redirect((NoticeHandler){0});
    Status status = design_begin(design, config);
    if (status == PNSIM_OK)
        status = design_plan(design, &run->stored.schema, run->config->machine.pns);
    if (status == PNSIM_OK)
        status = ledger_settle(design->config, design->plan, &design->config->arena);
    notice_redirect(callers);
    return status;
}

const Key *given_changed_key(const PastRun *run, Config *settled) {
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++)
        if (key->effect == CHANGES_PRICE && run->config->places[index] &&
            !config_agree(run->config, settled, key, &settled->arena))
            return key;
    return NULL;
}

Status given_read(PastRun *run, GivenConfig *given) {
    const char *yaml;
    given->run = run;
    TRY(stored_given_yaml(&run->stored, &run->stored.arena, &yaml));
    if (!yaml)
        return PNSIM_OK;
    TRY(config_create_stored(run->path, yaml, &given->config));
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++)
        if (key->effect != CHANGES_PRICE &&
            (run->config->places[index] || given->config->places[index]))
            TRY(config_take(given->config, run->config, index));
    return PNSIM_OK;
}

Status given_check_machine_file(const GivenConfig *given) {
    const Config *config = given->config;
    const char *const *file = config_machine_file(config);
    if (!file)
        return PNSIM_OK;
    Design design = {0};
    Status status = given_settle(given->run, config, &design);
    const Key *changed = status == PNSIM_OK ? given_changed_key(given->run, design.config) : NULL;
    if (changed)
        status = INVALID("%s differs",
                         config_key_name(design.config, changed, (char[MESSAGE_BYTES]){0}));
    design_destroy(&design);
    if (status != PNSIM_INVALID)
        return status;
    return INVALID("the machine file %.300s is missing or has changed since %s was written, so "
                   "name one with --set machine.%s=FILE: %s",
                   *file, given->run->path,
                   file == &config->machine.preset ? "preset" : "technology", pnsim_error());
}
