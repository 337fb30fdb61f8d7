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
    Status status = arena_status(arena);
    if (status == PNSIM_OK && simulation->transport.rank == 0)
        status = series_add(series, row);
    return transport_agree(&simulation->transport, status);
}

static Summary *new_row(const Simulation *simulation, Arena *arena) {
    Summary *row = summary_root(arena);
    summary_count(row, "presentations", simulation->presentations);
    return row;
}

static Status take_trace(Simulation *simulation, Arena *arena) {
    Summary *row = new_row(simulation, arena);
    simulation->design.kind->probe(simulation->model, simulation->presentations, row);
    ledger_probe(simulation->design.ledger, row);
    return add_row(simulation, &simulation->trace, row, arena);
}

static Status take_evaluation(Simulation *simulation, Arena *arena) {
    Summary *row = new_row(simulation, arena);
    TRY(simulation_evaluate(simulation, row));
    return add_row(simulation, &simulation->evaluations, row, arena);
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
    return every > 0 && (simulation->presentations % every == 0 || simulation_is_over(simulation));
}

static Status take_due(Simulation *simulation, Arena *arena) {
    const RecordConfig *record = &simulation->design.config->record;
    if (is_due(simulation, record->trace_every))
        TRY(take_trace(simulation, arena));
    if (is_due(simulation, record->evaluate_every))
        TRY(take_evaluation(simulation, arena));
    if (next_snapshot(simulation, simulation->presentations - 1) == simulation->presentations)
        TRY(take_snapshot(simulation, arena));
    return PNSIM_OK;
}

Status history_record(Simulation *simulation) {
    Arena scratch = {0};
    const Status status = simulation->keeps_history ? take_due(simulation, &scratch) : PNSIM_OK;
    arena_free(&scratch);
    return status;
}
