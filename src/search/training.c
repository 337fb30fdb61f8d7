#include "search/training.h"

#include "machine/plan.h"
#include "run/advance.h"
#include "run/evaluate.h"
#include "run/prepare.h"
#include "run/start.h"

enum { MOST_EVENTS = 50000000 };

static Status keep_events(void *context, Range presentations, const Event *events, int64_t count) {
    (void)presentations;
    EventLog *log = context;
    if (log->count + count > MOST_EVENTS)
        return FAILED("a training has more than %d messages that depend on the data, which is "
                      "too many to keep for a search; use `pnsim sweep`",
                      MOST_EVENTS);
    for (int64_t i = 0; i < count; i++)
        event_log_add(log, events[i]);
    return arena_status(&log->arena);
}

static Status train(KeptTraining *training, Evaluator *evaluator, const Config *config,
                    const PnsimWatcher *watcher) {
    TRY(simulation_open(transport_alone(), &training->simulation));
    Simulation *simulation = training->simulation;
    simulation->keeps_history = false;
    TRY(simulation_prepare(simulation, config, (DataLoader){evaluator_load_data, evaluator}, 1));
    if (simulation->design.has_pn_per_rank)
        return evaluator_refuse(
            evaluator,
            INVALID(
                "a search that trains needs machine.pns; vary it, or try --set machine.pns=16"));
    training->listener = (Listener){.hear = keep_events, .context = &training->events};
    simulation_listen(simulation, &training->listener);
    TRY(simulation_start(simulation));
    TRY(simulation_advance(simulation, simulation->design.config->presentations, watcher));
    if (!simulation_is_over(simulation))
        return PNSIM_INTERRUPTED;
    return simulation_summarise(simulation, DETAIL_WHOLE, &training->summary);
}

/* A training on a machine whose price needs no events has kept none. */
static Status price(const KeptTraining *training, const Config *config, Row *row,
                    bool *lacks_events) {
    Simulation *simulation = training->simulation;
    Design design = {0};
    Status status = simulation_fit_machine(simulation, config, &design);
    const bool needs_events = status == PNSIM_OK && plan_depends_on_data(design.plan);
    *lacks_events = needs_events && !plan_depends_on_data(simulation->design.plan);
    if (status == PNSIM_OK && !*lacks_events) {
        status = ledger_advance(design.ledger, (Range){0, simulation->presentations},
                                training->events.events, needs_events ? training->events.count : 0);
        if (status == PNSIM_OK)
            status = row_of_run(row, row->run, simulation, training->summary, &design);
    }
    design_destroy(&design);
    return status;
}

Status training_price(KeptTraining *training, Evaluator *evaluator, const Config *config,
                      const PnsimWatcher *watcher, Row *row) {
    bool lacks_events = false;
    if (training->simulation) {
        TRY(price(training, config, row, &lacks_events));
        if (!lacks_events)
            return PNSIM_OK;
        training_close(training);
    }
    const Status status = train(training, evaluator, config, watcher);
    if (status != PNSIM_OK) /* The machine may be at fault, so the next one tries again. */
        training_close(training);
    return status == PNSIM_OK ? price(training, config, row, &lacks_events) : status;
}

void training_close(KeptTraining *training) {
    simulation_close(training->simulation);
    summary_destroy(training->summary);
    arena_free(&training->events.arena);
    *training = (KeptTraining){.identity = training->identity};
}
