#include "run/design.h"

#include "config/targets.h"
#include "machine/slices.h"

enum { TRACE_ROWS = 100 };

/* Of a curve that no key asks for. Checks so far apart add little to a run's time. */
enum { EPOCHS_BETWEEN_CHECKS = 8, FEWEST_CHECKS = 4 };

Status design_begin(Design *design, const Config *config) {
    TRY(config_copy(config, &design->config));
    TRY(config_complete(design->config));
    design->kind = model_kind(config);
    return design_encode(design);
}

Status design_encode(Design *design) {
    TRY(design->kind->encoding(design->config, &design->encoding));
    design->encoding.chooses_scale = !config_is_set(design->config, &design->config->data.scale);
    return PNSIM_OK;
}

static Status count_pns(Design *design, int64_t nodes, int64_t default_pns) {
    Config *config = design->config;
    design->has_pn_per_rank = !config_is_set(config, &config->machine.pns);
    const int64_t *replicas = config_replicas(config);
    CONFIG_DERIVE(config, machine.pns, round_up(default_pns, *replicas));
    if (config->machine.pns != PNS_PER_NODE && config->machine.pns % *replicas != 0)
        return CONFIG_INVALID(config, replicas, "%lld replicas cannot share the %lld PNs equally",
                              (long long)*replicas, (long long)config->machine.pns);
    if (config->machine.pns != PNS_PER_NODE)
        return PNSIM_OK;
    nodes *= *replicas * config->machine.split_inputs;
    CONFIG_DERIVE(config, machine.placement, PLACEMENT_CONSECUTIVE);
    if (config->machine.placement == PLACEMENT_SPREAD)
        return CONFIG_INVALID(config, &config->machine.placement,
                              "must be consecutive or tiles with 'pns: per-node'");
    if (nodes > (int64_t)key_at(key_named("machine.pns"))->most)
        return CONFIG_INVALID(config, &config->machine.pns,
                              "%lld nodes are too many for one PN per node", (long long)nodes);
    config->machine.pns = nodes;
    return PNSIM_OK;
}

const double *design_accuracy_target(const Design *design) {
    const StopConfig *stop = design->stop;
    if (config_is_set(design->config, &stop->accuracy))
        return &stop->accuracy;
    return config_is_set(design->config, &stop->balanced_accuracy) ? &stop->balanced_accuracy
                                                                   : NULL;
}

Status design_refuse_accuracy(const Design *design) {
    const double *target = design_accuracy_target(design);
    if (!target)
        return PNSIM_OK;
    return CONFIG_INVALID(design->config, target,
                          "the %s rows have no classes, so they have no accuracy",
                          config_word(design->config, &design->stop->rows));
}

/* Derives the stop keys, and refuses a target or rows that the data cannot have. */
static Status resolve_stop(Design *design, const Schema *schema) {
    Config *config = design->config;
    const DataConfig *data = &config->data;
    StopConfig *stop = config_stop(config);
    const bool is_asked = config_makes_checks(config);
    const int64_t every = is_asked ? schema->rows : EPOCHS_BETWEEN_CHECKS * schema->rows;
    if (!is_asked && !(design->keeps_curve && config->presentations / every >= FEWEST_CHECKS))
        return PNSIM_OK;
    const Targets targets = config_targets(config);
    design->stop = stop;
    design->has_target = targets.count > 0;
    design->target = blank_point();
    for (const Target *each = targets.items; each < targets.items + targets.count; each++)
        design->target.figures[curve_metric_named(each->metric)] = each->value;
    if (config_claim(config, &stop->every))
        stop->every = every;
    if (config_claim(config, &stop->rows))
        stop->rows = data->validation ? ROWS_VALIDATION : data->test ? ROWS_TEST : ROWS_TRAINING;
    if ((stop->rows == ROWS_VALIDATION && !data->validation) ||
        (stop->rows == ROWS_TEST && !data->test))
        return CONFIG_INVALID(config, &stop->rows, "needs data.%s",
                              config_word(config, &stop->rows));
    /* Several targets may stand for classes. Only the rows can tell. */
    const bool may_have_classes = schema->classes.count > 0 || schema->targets.count > 1;
    return may_have_classes ? PNSIM_OK : design_refuse_accuracy(design);
}

Status design_plan(Design *design, const Schema *schema, int64_t default_pns) {
    Config *config = design->config;
    CONFIG_DERIVE(config, data.scale, schema->scale);
    if (config_is_set(config, &config->presentations))
        config_close_ramps(config);
    int64_t nodes = 0;
    TRY(design->kind->resolve(config, schema, &nodes));
    config_close_ramps(config);
    TRY(resolve_stop(design, schema));
    CONFIG_DERIVE(config, record.trace_every, max64(1, config->presentations / TRACE_ROWS));
    TRY(count_pns(design, nodes, default_pns));
    TRY(slices_check(config));
    TRY(design->kind->plan(config, schema, &config->arena, &design->plan));
    TRY(ledger_draw_faults(config, design->plan));
    return config->living ? design->kind->plan(config, schema, &config->arena, &design->plan)
                          : PNSIM_OK;
}

Status design_open_ledger(Design *design) {
    if (design->stop)
        TRY(curve_create(&design->config->arena, &design->curve));
    return ledger_create(design->config, design->plan, &design->config->arena, &design->ledger);
}

Status design_finish(Design *design, const Schema *schema, int64_t default_pns) {
    TRY(design_plan(design, schema, default_pns));
    return design_open_ledger(design);
}

void design_describe(const Design *design, const Schema *schema, Summary *root) {
    summary_text(root, "model", config_word(design->config, &design->config->model));
    const char *network =
        design->kind->name ? design->kind->name(design->config, schema, root->arena) : NULL;
    if (network)
        summary_text(root, "network", network);
    summary_count(root, "seed", design->config->seed);
    Summary *data = summary_group(root, "data");
    summary_count(data, "rows", schema->rows);
    summary_count(data, "inputs", schema->inputs.count);
    summary_count(data, "targets", schema->targets.count);
    summary_count(data, "classes", schema->classes.count);
    summary_text(data, "scale", config_word(design->config, &design->config->data.scale));
    if (schema->endless)
        summary_text(data, "endless", "a fresh row at each presentation");
}

void design_destroy(Design *design) {
    config_destroy(design->config);
}

Status design_isa(const Config *config, Isa *isa) {
    *isa = config->host.isa == ISA_AUTO ? isa_best() : config->host.isa;
    return isa_supported(*isa)
               ? PNSIM_OK
               : CONFIG_INVALID(config, &config->host.isa, "this processor does not have %s",
                                config_word(config, &config->host.isa));
}
