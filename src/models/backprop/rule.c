/* The list of rules: the built-in ones, then those that the program has registered. */
#include "models/backprop/rule.h"

#include <pthread.h>
#include <string.h>

enum { BUILT_IN = 6, MOST_REGISTERED = 64, NAME_BYTES = 64 };

static const PropagationRule *const built_in[BUILT_IN] = {
    &exact_rule, &sign_rule, &threshold_rule, &mirror_rule, &partial_sum_rule, &random_rule};

/* A config names its rule in text, so the names belong to the process. Entries never change. */
static struct {
    pthread_mutex_t lock;
    int count;
    PropagationRule rules[MOST_REGISTERED];
    char names[MOST_REGISTERED][NAME_BYTES];
} registry = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Gives the rule, if any, and lists every name. The caller holds the lock. */
static const PropagationRule *look_up(const char *name, const char *names[]) {
    const PropagationRule *found = NULL;
    for (int index = 0; index < BUILT_IN + registry.count; index++) {
        const PropagationRule *rule =
            index < BUILT_IN ? built_in[index] : &registry.rules[index - BUILT_IN];
        found = strcmp(rule->name, name) == 0 ? rule : found;
        if (names)
            names[index] = rule->name;
    }
    return found;
}

static Status add(const PnsimRule *rule) {
    if (look_up(rule->name, NULL))
        return INVALID("there is already a propagation rule named '%s'", rule->name);
    if (registry.count == MOST_REGISTERED)
        return INVALID("at most %d propagation rules can be registered", MOST_REGISTERED);
    registry.rules[registry.count] = (PropagationRule){
        .name = memcpy(registry.names[registry.count], rule->name, strlen(rule->name) + 1),
        .traits = {.sending = SEND_WHEN_DUE,
                   .needs_setup = true,
                   .copy_bits = rule->copy_bits,
                   .check_cycles = rule->check_cycles,
                   .remembers = true},
        .steps = &when_due_steps,
        .follow = rule->follow,
        .first = rule->first,
        .watch = WATCH_ALL,
    };
    registry.count++;
    return PNSIM_OK;
}

PnsimStatus pnsim_rule_register(const PnsimRule *rule) {
    if (!rule || !rule->name || !rule->follow)
        return INVALID("a propagation rule needs a name and a follow function");
    if (!*rule->name || strlen(rule->name) >= NAME_BYTES)
        return INVALID("a propagation rule's name takes 1 to %d bytes", NAME_BYTES - 1);
    if (rule->copy_bits < 0 || rule->copy_bits > 32 || rule->check_cycles < 0)
        return INVALID("rule '%s': copy_bits must be 0 to 32, and check_cycles at least 0",
                       rule->name);
    pthread_mutex_lock(&registry.lock);
    const Status status = add(rule);
    pthread_mutex_unlock(&registry.lock);
    return status;
}

Status rule_find(const Config *config, const PropagationRule **rule) {
    const char *name = config->backprop.propagation, *names[BUILT_IN + MOST_REGISTERED + 1] = {0};
    pthread_mutex_lock(&registry.lock);
    *rule = look_up(name, names);
    pthread_mutex_unlock(&registry.lock);
    if (!*rule)
        return CONFIG_INVALID(config, &config->backprop.propagation,
                              "there is no rule '%s'; did you mean %s?", name,
                              text_nearest(name, names));
    return PNSIM_OK;
}

RuleTraits propagation_traits(const Config *config) {
    const PropagationRule *rule;
    RuleTraits traits = rule_find(config, &rule) == PNSIM_OK ? rule->traits : (RuleTraits){0};
    if (traits.copy_bits == 0)
        traits.copy_bits = format_bits(config->backprop.format);
    return traits;
}
