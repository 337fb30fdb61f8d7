#include "run/save.h"

#include "base/clock.h"
#include "record/attributes.h"
#include "record/notice_log.h"
#include "record/result.h"
#include "record/table.h"
#include "run/data_outline.h"
#include "run/output.h"
#include "run/stored.h"
#include "transport/host_memory.h"

/* In a checkpoint, which must be written before a job is killed. */
enum { MOST_REPORTED_PNS = 1 << 20 };

static void add_per_rank(TensorList *list, const Transport *transport, const char *path,
                         const char *unit, Element element, const void *value) {
    tensor_add(list, (Tensor){.path = path,
                              .unit = unit,
                              .element = element,
                              .rows = transport->ranks,
                              .spread = true,
                              .share.range = {transport->rank, 1},
                              .memory = arena_copy(list->arena, value, 1, sizeof(int64_t))});
}

static void list_host(const Simulation *simulation, TensorList *list) {
    const Transport *transport = &simulation->transport;
    const HostUse *use = &simulation->host;
    const struct {
        const char *path;
        double seconds;
    } times[] = {{"host/compute_seconds", use->train_seconds - use->communication_seconds},
                 {"host/communication_seconds", use->communication_seconds},
                 {"host/write_seconds", use->write_seconds}};
    const struct {
        const char *path, *unit;
        int64_t count;
    } counts[] = {{"host/mpi_messages", "messages", transport->use.messages},
                  {"host/mpi_bytes", "bytes", transport->use.bytes},
                  {"host/mpi_collectives", "calls", transport->use.collectives},
                  {"host/mpi_collective_bytes", "bytes", transport->use.collective_bytes},
                  {"host/peak_memory_bytes", "bytes", host_memory_peak()}};
    for (int i = 0; i < COUNT_OF(times); i++)
        add_per_rank(list, transport, times[i].path, "seconds", ELEMENT_DOUBLE, &times[i].seconds);
    for (int i = 0; i < COUNT_OF(counts); i++)
        add_per_rank(list, transport, counts[i].path, counts[i].unit, ELEMENT_INT64,
                     &counts[i].count);
}

static Status list_inputs(const Simulation *simulation, Provenance *inputs) {
    if (simulation->transport.rank != 0)
        return PNSIM_OK;
    TRY(provenance_add_config(inputs, simulation->design.config));
    for (int64_t i = 0; i < simulation->earlier_inputs.count; i++)
        TRY(provenance_add(inputs, STORED_INPUT, simulation->earlier_inputs.items[i]));
    return PNSIM_OK;
}

static Status write_inputs(Simulation *simulation, File *file) {
    Provenance inputs = {0};
    const Status status = list_inputs(simulation, &inputs);
    if (status == PNSIM_OK)
        provenance_write(&inputs, file);
    arena_free(&inputs.arena);
    const Tensor fingerprint =
        counts_tensor(INIT_FINGERPRINT_PATH, "hash", 1, &simulation->init_fingerprint);
    if (simulation->init_fingerprint)
        table_save(file, &fingerprint);
    if (simulation->given_yaml)
        table_save_texts(file, GIVEN_KEYS_PATH, (TextList){&simulation->given_yaml, 1});
    return status;
}

/* The parts that rank 0 holds alone. */
static Status write_head(Simulation *simulation, File *file, Detail detail, const Summary *summary,
                         TextList end_notices, const TensorList *tensors) {
    attributes_write_tree(file, "", summary);
    notices_save(file, START_NOTICES_PATH, simulation->start_notices);
    notices_save(file, END_NOTICES_PATH, end_notices);
    result_write_schema(file, &simulation->data.schema);
    TRY(data_outline_write(file, &simulation->data, simulation->design.config->record.sample_rows,
                           tensors->arena));
    TRY(write_inputs(simulation, file));
    series_write(&simulation->trace, file);
    series_write(&simulation->evaluations, file);
    TRY(file->status);
    return detail == DETAIL_WHOLE ? journal_copy(&simulation->journal, file, tensors)
                                  : journal_refer(&simulation->journal, file);
}

static Status save(Simulation *simulation, const char *path, Detail detail, const Summary *summary,
                   TextList end_notices, Arena *scratch) {
    Transport *transport = &simulation->transport;
    TensorList tensors = {.arena = scratch};
    const char *yaml = NULL;
    simulation_collect(simulation);
    list_host(simulation, &tensors);
    simulation_list_confusions(simulation, summary, &tensors);
    TRY(transport_agree(transport, simulation_list_all(simulation, &tensors)));
    if (detail != DETAIL_CHECKPOINT || simulation->design.config->machine.pns <= MOST_REPORTED_PNS)
        TRY(transport_agree(transport, ledger_list_reports(simulation->design.ledger, &tensors)));
    TRY(transport_agree(transport, config_to_yaml(simulation->design.config, scratch, &yaml)));

    File file = {0};
    Status status = transport->rank == 0 ? result_create(&file, path, RESULT_RUN, yaml) : PNSIM_OK;
    if (transport->rank == 0 && status == PNSIM_OK)
        status = write_head(simulation, &file, detail, summary, end_notices, &tensors);
    status = transport_agree(transport, status);
    if (status == PNSIM_OK)
        status = result_write_tensors(transport, &file, &tensors);
    return transport_agree(transport, transport->rank == 0 ? result_finish(&file, status) : status);
}

Status simulation_save(Simulation *simulation, const char *path, Detail detail, Summary **summary) {
    Arena scratch = {0};
    NoticeLog log;
    notice_log_begin(&log, &scratch);
    Status status = notice_log_end(&log, simulation_summarise(simulation, detail, summary));
    status = transport_agree(&simulation->transport, status);
    const double began = clock_seconds();
    if (status == PNSIM_OK)
        status = save(simulation, path, detail, *summary, log.kept.texts, &scratch);
    arena_free(&scratch);
    simulation->host.write_seconds += clock_seconds() - began;
    return summary_keep_if(status, summary);
}

/* The simulation's own journal has no name, so this one serves only as the lock. */
static Status save_claimed(Simulation *simulation, const char *path, Provenance *inputs,
                           Journal *lock) {
    Transport *transport = &simulation->transport;
    Summary *summary;
    bool continues;
    TRY(transport_agree(transport, list_inputs(simulation, inputs)));
    TRY(output_claim(transport, inputs, &(PnsimJob){.output = path, .force = true}, lock,
                     &continues));
    TRY(simulation_save(simulation, path, DETAIL_WHOLE, &summary));
    summary_destroy(summary);
    lock->is_needed = false;
    return PNSIM_OK;
}

PnsimStatus pnsim_save(Pnsim *simulation, const char *path) {
    Provenance inputs = {0};
    Journal lock = {0};
    const Status status = save_claimed(simulation, path, &inputs, &lock);
    journal_close(&lock);
    arena_free(&inputs.arena);
    return status;
}
