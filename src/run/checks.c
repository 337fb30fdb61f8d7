#include "run/checks.h"

#include "base/clock.h"

int64_t checks_next(const Simulation *simulation) {
    const StopConfig *stop = simulation->design.stop;
    return stop ? round_up(simulation->presentations + 1, stop->every) : INT64_MAX;
}

/* The pass that gives nodes their classes is left out where the targets are errors alone. */
static Status measure_in(Simulation *simulation, Arena *arena, CurvePoint *point) {
    const Design *design = &simulation->design;
    const Rows *rows = dataset_rows(&simulation->data, design->stop->rows);
    const Rows *training = &simulation->data.train;
    Confusion confusion;
    TRY(transport_agree(&simulation->transport,
                        confusion_create(&simulation->data.schema, false, arena, &confusion)));
    if (design->kind->learns_classes_in_evaluation && rows != training && rows->labels &&
        (!design->has_target || design_accuracy_target(design))) {
        TRY(design->kind->evaluate(simulation->model, training, summary_root(arena), &confusion));
        confusion_clear(&confusion);
    }
    Summary *metrics = summary_root(arena);
    TRY(design->kind->evaluate(simulation->model, rows, metrics, &confusion));
    TRY(transport_agree(&simulation->transport, arena_status(arena)));
    if (!summary_find(metrics, "accuracy"))
        TRY(design_refuse_accuracy(design));
    for (int metric = CURVE_COSTS; metric < CURVE_FIGURES; metric++)
        point->figures[metric] = summary_number(summary_find(metrics, curve_figures[metric].name));
    return PNSIM_OK;
}

static Status measure(Simulation *simulation, CurvePoint *point) {
    Arena scratch = {0};
    const Status status = measure_in(simulation, &scratch, point);
    arena_free(&scratch);
    return status;
}

static void extend_curves(Simulation *simulation, CurvePoint point) {
    point.figures[CURVE_PRESENTATIONS] = (double)simulation->presentations;
    for (Design *design = &simulation->design; design; design = design->next) {
        const Spending spent = ledger_spending(design->ledger);
        point.figures[CURVE_MESSAGES] = spent.messages;
        point.figures[CURVE_BITS] = spent.bits;
        point.figures[CURVE_CYCLES] = spent.cycles;
        point.figures[CURVE_SECONDS] = spent.seconds;
        point.figures[CURVE_JOULES] = spent.joules;
        curve_add(&design->curve, point);
    }
}

/* Where there are targets, they alone say whether a run has converged. */
static void judge(Simulation *simulation, const CurvePoint *point) {
    if (point_meets(point, &simulation->design.target))
        simulation->ending = ENDING_CONVERGED;
    else if (simulation->ending == ENDING_CONVERGED)
        simulation->ending = ENDING_SHORT_OF_TARGET;
}

Status checks_make(Simulation *simulation) {
    const StopConfig *stop = simulation->design.stop;
    if (!stop || (simulation->presentations % stop->every != 0 && !simulation_is_over(simulation)))
        return PNSIM_OK;
    const double began = clock_seconds();
    const ModelKind *kind = simulation->design.kind;
    if (kind->settle)
        TRY(kind->settle(simulation->model));
    CurvePoint point;
    const Status status = measure(simulation, &point);
    if (status == PNSIM_OK && simulation->design.has_target)
        judge(simulation, &point);
    if (kind->unsettle && !simulation_is_over(simulation))
        kind->unsettle(simulation->model);
    TRY(status);
    extend_curves(simulation, point);
    simulation->host.evaluate_seconds += clock_seconds() - began;
    return PNSIM_OK;
}

Status checks_confirm(Simulation *simulation) {
    if (!simulation->design.has_target || simulation->ending != ENDING_CONVERGED)
        return PNSIM_OK;
    CurvePoint point;
    TRY(measure(simulation, &point));
    judge(simulation, &point);
    return PNSIM_OK;
}

void checks_describe(const Simulation *simulation, Summary *root) {
    const Design *design = &simulation->design;
    if (!design->stop)
        return;
    Summary *group = summary_group(root, "stop");
    summary_text(group, "rows", config_word(design->config, &design->stop->rows));
    if (!design->has_target)
        return;
    summary_text(group, "target", target_text(&design->target, root->arena));
    summary_text(group, "outcome",
                 simulation->ending == ENDING_CONVERGED ? "reached"
                 : simulation_is_over(simulation)       ? "missed"
                                                        : "not reached yet");
}
