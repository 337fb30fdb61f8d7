#include "run/history.h"

#include <stdlib.h>

#include "base/clock.h"
#include "run/evaluate.h"

static int64_t next_multiple(int64_t after, int64_t every) {
    return every > 0 ? (after / every + 1) * every : INT64_MAX;
}

static int compare_counts(const void *left, const void *right) {
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

Status history_prepare(Simulation *simulation) {
    const IntegerList listed = simulation->design.config->record.snapshots;
    int64_t *sorted = arena_copy(&simulation->arena, listed.items, listed.count, sizeof *sorted);
    if (sorted)
        qsort(sorted, (size_t)listed.count, sizeof *sorted, compare_counts);
    simulation->listed_snapshots = (IntegerList){sorted, listed.count};
    return transport_agree(&simulation->transport, sorted ? PNSIM_OK : PNSIM_FAILED);
}

static int64_t first_after(IntegerList sorted, int64_t after) {
    int64_t low = 0, high = sorted.count;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (sorted.items[middle] <= after)
            low = middle + 1;
        else
            high = middle;
    }
    return low < sorted.count ? sorted.items[low] : INT64_MAX;
}

static int64_t next_snapshot(const Simulation *simulation, int64_t after) {
    const int64_t every = simulation->design.config->record.snapshot_every;
    return min64(after < 0 && every > 0 ? 0 : next_multiple(after, every),
                 first_after(simulation->listed_snapshots, after));
}

int64_t history_next(const Simulation *simulation) {
    const RecordConfig *record = &simulation->design.config->record;
    const int64_t now = simulation->presentations;
    if (!simulation->keeps_history)
        return INT64_MAX;
    return min64(next_snapshot(simulation, now), min64(next_multiple(now, record->trace_every),
                                                       next_multiple(now, record->evaluate_every)));
}

static Status add_row(Simulation *simulation, Series *series, const Summary *row, Arena *arena) {
    TRY(arena_status(arena));
    return simulation->transport.rank == 0 ? series_add(series, row) : PNSIM_OK;
}

static Summary *new_row(const Simulation *simulation, Arena *arena) {
    Summary *row = summary_root(arena);
    summary_count(row, "presentations", simulation->presentations);
    return row;
}

static Status take_trace(Simulation *simulation, Status own, Arena *arena) {
    Summary *row = new_row(simulation, arena);
    simulation->design.kind->probe(simulation->model, simulation->presentations, row);
    TRY(own);
    ledger_probe(simulation->design.ledger, row);
    return add_row(simulation, &simulation->trace, row, arena);
}

static Status take_evaluation(Simulation *simulation, Arena *arena) {
    Summary *row = new_row(simulation, arena);
    TRY(simulation_evaluate(simulation, row));
    return transport_agree(&simulation->transport,
                           add_row(simulation, &simulation->evaluations, row, arena));
}

static Status take_snapshot(Simulation *simulation, Arena *arena) {
    const double began = clock_seconds();
    TensorList tensors = {.arena = arena};
    TRY(transport_agree(&simulation->transport, simulation_list(simulation, &tensors)));
    TRY(journal_append(&simulation->journal, &simulation->transport, simulation->presentations,
                       &tensors));
    simulation->host.write_seconds += clock_seconds() - began;
    return PNSIM_OK;
}

static bool is_due(const Simulation *simulation, int64_t every) {
    return simulation->keeps_history && every > 0 &&
           (simulation->presentations % every == 0 || simulation_is_over(simulation));
}

static bool evaluation_is_due(const Simulation *simulation) {
    return is_due(simulation, simulation->design.config->record.evaluate_every);
}

static bool snapshot_is_due(const Simulation *simulation) {
    return simulation->keeps_history &&
           next_snapshot(simulation, simulation->presentations - 1) == simulation->presentations;
}

bool history_pass_is_due(const Simulation *simulation) {
    return evaluation_is_due(simulation) || snapshot_is_due(simulation);
}

Status history_record_trace(Simulation *simulation, Status own) {
    Arena scratch = {0};
    if (is_due(simulation, simulation->design.config->record.trace_every))
        own = take_trace(simulation, own, &scratch);
    arena_free(&scratch);
    return own;
}

Status history_record_passes(Simulation *simulation) {
    Arena scratch = {0};
    Status status =
        evaluation_is_due(simulation) ? take_evaluation(simulation, &scratch) : PNSIM_OK;
    if (status == PNSIM_OK && snapshot_is_due(simulation))
        status = take_snapshot(simulation, &scratch);
    arena_free(&scratch);
    return status;
}

Status history_record(Simulation *simulation) {
    TRY(transport_agree(&simulation->transport, history_record_trace(simulation, PNSIM_OK)));
    return history_record_passes(simulation);
}
