/* A ledger built from YAML text, and short ways to read it. */
#ifndef MACHINE_RIG_H
#define MACHINE_RIG_H

#include <inttypes.h>

#include "machine/ledger.h"
#include "machine/plan.h"
#include "support/suite.h"

typedef struct {
    Arena arena;
    Config *config;
    Ledger *ledger;
} Rig;

static inline void rig_configure(Rig *rig, const char *yaml) {
    assert_ok(config_create(&rig->config));
    /* The figures by hand are for a clock so slow that wires and lanes need no registers. */
    assert_ok(config_assign(rig->config, "the rig", "machine.clock_mhz", "25"));
    assert_ok(config_read_text(rig->config, "rig.yaml", yaml));
    assert_ok(config_complete(rig->config));
    config_close_ramps(rig->config);
}

/* A ledger for one step, on the machine that is configured. */
static inline void rig_one_step(Rig *rig, PlanStep step) {
    Plan *plan;
    step.phase = "only";
    assert_ok(plan_create(8, 8, false, &rig->arena, &plan));
    plan_step(plan, step);
    assert_ok(ledger_create(rig->config, plan, &rig->arena, &rig->ledger));
}

static inline void rig_free(Rig *rig) {
    config_destroy(rig->config);
    arena_free(&rig->arena);
}

static inline const Summary *rig_summary(Rig *rig) {
    Summary *root = summary_root(&rig->arena);
    assert_ok(ledger_summarise(rig->ledger, root));
    return root;
}

static inline double figure(const Summary *summary, const char *path) {
    const Summary *found = summary_find(summary, path);
    ck_assert_msg(found, "no figure %s", path);
    return summary_number(found);
}

#define assert_figure(summary, path, expected)                                                 \
    ck_assert_msg(figure(summary, path) == (double)(expected), "%s is %.17g, not %.17g", path, \
                  figure(summary, path), (double)(expected))

static inline TensorList rig_tensors(Rig *rig) {
    TensorList list = {.arena = &rig->arena};
    ledger_list_state(rig->ledger, &list);
    assert_ok(ledger_list_reports(rig->ledger, &list));
    return list;
}

/* A whole tensor, fetched in pieces as a result file would. */
static inline int64_t *rig_fetch(Rig *rig, const Tensor *tensor) {
    ck_assert_ptr_nonnull(tensor);
    int64_t *values;
    assert_ok(ARENA_NEW(&rig->arena, values, tensor->rows * tensor_width(tensor)));
    for (int64_t row = 0; row < tensor->rows; row += 3)
        tensor_get(tensor, (Range){row, min64(3, tensor->rows - row)},
                   values + row * tensor_width(tensor));
    return values;
}

#endif
