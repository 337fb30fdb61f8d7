/* A rig for one of the three models. */
#ifndef MACHINE_PLANS_H
#define MACHINE_PLANS_H

#include "machine/rig.h"
#include "models/backprop/plan.h"
#include "models/category/plan.h"
#include "models/kohonen/plan.h"

/* Sets keys from "key=value key=value", and plans for 26 classes. */
static inline Status open_rig(Rig *rig, const char *yaml, int64_t inputs, const char *settings) {
    rig_configure(rig, yaml);
    /* No model derives its defaults here. The figures by hand are for the thesis's network. */
    assert_ok(config_assign(rig->config, "the rig", "backprop",
                            "{activation: sigmoid, loss: squared, delta_bits: 8}"));
    /* They count one operation per cycle, unless a case asks for fused lanes. */
    assert_ok(config_assign(rig->config, "the rig", "machine.fused", "false"));
    CONFIG_DERIVE(rig->config, backprop.rate, schedule_constant(0.25));
    CONFIG_DERIVE(rig->config, backprop.momentum, schedule_constant(0.5));
    char *rest = arena_format(&rig->arena, "%s", settings);
    for (char *value; (value = strsep(&rest, " ")) && *value;) {
        const char *key = strsep(&value, "=");
        assert_ok(config_assign(rig->config, "--set", key, value));
    }
    const Schema schema = {
        .scale = SCALE_NONE, .inputs.count = inputs, .targets.count = 26, .classes.count = 26};
    const ModelChoice model = rig->config->model;
    const Plan *plan;
    TRY((model == MODEL_KOHONEN    ? kohonen_plan
         : model == MODEL_BACKPROP ? backprop_plan
                                   : category_plan)(rig->config, &schema, &rig->arena, &plan));
    return ledger_create(rig->config, plan, &rig->arena, &rig->ledger);
}

/* As through a file, which lacks the tensors whose path holds `lacking`. */
static inline void copy_state(Rig *from, Rig *to, const char *lacking) {
    const TensorList ours = rig_tensors(from), theirs = rig_tensors(to);
    for (const Tensor *tensor = theirs.first; tensor; tensor = tensor->next) {
        if (lacking && strstr(tensor->path, lacking))
            *tensor->found = false;
        else if (!tensor->derived)
            tensor_put(tensor, (Range){0, tensor->rows},
                       rig_fetch(from, tensor_find(&ours, tensor->path)));
    }
}

#endif
