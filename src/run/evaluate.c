#include "run/evaluate.h"

#include "base/clock.h"
#include "base/hash.h"
#include "record/chunks.h"
#include "run/checks.h"
#include "run/faults.h"
#include "transport/host_memory.h"

/* A sweep keeps no confusion matrix. */
static Status evaluate_rows(Simulation *simulation, const Rows *rows, Summary *metrics,
                            Confusion *confusion) {
    if (!confusion->counts)
        TRY(transport_agree(&simulation->transport,
                            confusion_create(&simulation->data.schema, simulation->keeps_history,
                                             &simulation->arena, confusion)));
    confusion_clear(confusion);
    return simulation->design.kind->evaluate(simulation->model, rows, metrics, confusion);
}

static const struct {
    const char *group, *accuracy, *path; /* in `metrics`, in the summary, and in the file */
} places[ROW_SETS] = {
    [ROWS_TRAINING] = {NULL, "metrics.accuracy", "metrics"},
    [ROWS_VALIDATION] = {"validation", "metrics.validation.accuracy", "metrics/validation"},
    [ROWS_TEST] = {"test", "metrics.test.accuracy", "metrics/test"},
};

void simulation_list_confusions(const Simulation *simulation, const Summary *summary,
                                TensorList *list) {
    for (RowSet set = 0; set < ROW_SETS; set++)
        if (simulation->confusions[set].matrix && summary_find(summary, places[set].accuracy))
            confusion_list(&simulation->confusions[set], places[set].path, list);
}

Status simulation_evaluate(Simulation *simulation, Summary *metrics) {
    const double began = clock_seconds();
    simulation->is_evaluated = false;
    for (RowSet set = 0; set < ROW_SETS; set++) {
        const Rows *rows = dataset_rows(&simulation->data, set);
        const char *group = places[set].group;
        if (rows->count > 0)
            TRY(evaluate_rows(simulation, rows, group ? summary_group(metrics, group) : metrics,
                              &simulation->confusions[set]));
    }
    simulation->is_evaluated = true;
    simulation->host.evaluate_seconds += clock_seconds() - began;
    return PNSIM_OK;
}

static void add_hash(Summary *parent, const char *name, uint64_t hash) {
    char text[HASH_TEXT_BYTES];
    summary_text(parent, name, hash_to_text(hash, text));
}

static Status add_checksum(Simulation *simulation, Summary *root) {
    Arena scratch = {0};
    TensorList tensors = {.arena = &scratch};
    uint64_t checksum = 0;
    Status status = transport_agree(&simulation->transport, simulation_list(simulation, &tensors));
    if (status == PNSIM_OK)
        status = chunks_checksum(&simulation->transport, &tensors, &checksum);
    arena_free(&scratch);
    add_hash(root, "checksum", checksum);
    return status;
}

/* A checkpoint has no time for a pass over the data, so it quotes the trace. */
static void add_traced_error(Simulation *simulation, Summary *metrics) {
    double error = series_last(&simulation->trace, "error");
    transport_broadcast(&simulation->transport, 0, &error, sizeof error);
    summary_real(metrics, "traced_error", error);
}

static void add_host(Simulation *simulation, Summary *host) {
    Transport *transport = &simulation->transport;
    const HostUse *use = &simulation->host;
    enum { MESSAGES, BYTES, COLLECTIVES, TRAINING_NS, COMMUNICATING_NS, SUMS };
    int64_t sums[SUMS] = {transport->use.messages, transport->use.bytes, transport->use.collectives,
                          (int64_t)(use->train_seconds * 1e9),
                          (int64_t)(use->communication_seconds * 1e9)};
    int64_t peak = host_memory_peak();
    transport_reduce(transport, REDUCE_SUM, sums, SUMS);
    transport_reduce(transport, REDUCE_MAX, &peak, 1);

    summary_count(host, "ranks", transport->ranks);
    if (simulation->design.has_pn_per_rank)
        summary_text(host, "pns", "one per rank of the first launch, since machine.pns is unset");
    summary_text(host, "isa", key_at(key_named("host.isa"))->words[simulation->setup.isa]);
    summary_real(host, "train_seconds",
                 use->earlier_train_seconds + (double)sums[TRAINING_NS] * 1e-9 / transport->ranks);
    summary_real(host, "communication_share",
                 (double)sums[COMMUNICATING_NS] / (double)max64(sums[TRAINING_NS], 1));
    summary_real(host, "pricing_seconds", use->pricing_seconds);
    summary_real(host, "evaluate_seconds", use->evaluate_seconds);
    summary_count(host, "mpi_messages", use->earlier_messages + sums[MESSAGES]);
    summary_count(host, "mpi_collectives",
                  use->earlier_collectives + sums[COLLECTIVES] / transport->ranks);
    summary_count(host, "mpi_bytes", use->earlier_bytes + sums[BYTES]);
    summary_count(host, "peak_memory_bytes", peak);
}

static const char *status_of(const Simulation *simulation, Detail detail) {
    if (detail == DETAIL_CHECKPOINT || !simulation_is_over(simulation))
        return "interrupted";
    return simulation->ending == ENDING_CONVERGED ? "converged" : "finished";
}

static Status summarise(Simulation *simulation, Detail detail, Summary *root) {
    TRY(transport_agree(&simulation->transport, root ? PNSIM_OK : PNSIM_FAILED));
    summary_text(root, "status", status_of(simulation, detail));
    summary_count(root, "presentations", simulation->presentations);
    TRY(add_checksum(simulation, root));
    if (simulation->changes)
        summary_text(root, "changes", simulation->changes);
    if (simulation->changed_keys > 0)
        summary_count(root, "changed_keys", simulation->changed_keys);
    design_describe(&simulation->design, &simulation->data.schema, root);
    add_hash(summary_group(root, "data"), "fingerprint", simulation->data.fingerprint);
    if (simulation->data.validation.count > 0)
        summary_count(summary_group(root, "data"), "validation_rows",
                      simulation->data.validation.count);
    checks_describe(simulation, root);

    Summary *metrics = summary_group(root, "metrics");
    if (detail == DETAIL_WHOLE) {
        TRY(simulation_evaluate(simulation, metrics));
        TRY(simulation->design.kind->inspect(simulation->model,
                                             &simulation->confusions[ROWS_TRAINING], metrics));
    } else {
        add_traced_error(simulation, metrics);
    }
    faults_note_progress(simulation);
    TRY(transport_agree(&simulation->transport, ledger_summarise(simulation->design.ledger, root)));
    add_host(simulation, summary_group(root, "host"));
    return transport_agree(&simulation->transport, arena_status(root->arena));
}

Status simulation_summarise(Simulation *simulation, Detail detail, Summary **summary) {
    *summary = summary_create();
    return summary_keep_if(summarise(simulation, detail, *summary), summary);
}
