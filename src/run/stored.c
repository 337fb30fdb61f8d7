#include "run/stored.h"

#include "transport/host_memory.h"

Status stored_config(const char *path, const char *yaml, Config **config) {
    TRY(config_create_stored(path, yaml, config));
    if ((*config)->machine.pns < 1 || (*config)->machine.levels[0].size < 1)
        return INVALID("%s is damaged: its config does not give the size of the machine", path);
    return PNSIM_OK;
}

Status stored_open(Stored *stored, const char *path) {
    *stored = (Stored){.transport = transport_alone()};
    TRY(result_open(&stored->file, path, RESULT_RUN));
    stored->summary = summary_root(&stored->arena);
    TRY(result_read_summary(&stored->file, stored->summary, &stored->yaml));
    TRY(result_read_schema(&stored->file, stored->summary, &stored->arena, &stored->schema));
    TRY(stored_config(path, stored->yaml, &stored->config));
    stored->schema.scale = stored->config->data.scale;
    return PNSIM_OK;
}

Status stored_load_network(Stored *stored) {
    Config *config = stored->config;
    config->record.winners = false;
    stored->kind = model_kind(config);
    stored->setup = (ModelSetup){.config = config,
                                 .schema = &stored->schema,
                                 .transport = &stored->transport,
                                 .partition = partition_create(config, &stored->transport),
                                 .isa = isa_best(),
                                 .events = &stored->events,
                                 .arena = &stored->arena};
    /* Weights do not depend on the rule, which may be one that only another program knows. */
    config->backprop.propagation = "partial-sum";
    int64_t nodes;
    TRY(stored->kind->encoding(config, &stored->encoding));
    if (stored->encoding.needs_labels && stored->schema.classes.count == 0)
        return INVALID("%s is damaged: it names no classes", stored->file.path);
    TRY(stored->kind->resolve(config, &stored->schema, &nodes));
    TRY(host_memory_check(&stored->transport, "the network",
                          stored->kind->host_bytes(&stored->setup)));
    TRY(stored->kind->create(&stored->setup, &stored->model));

    stored->tensors = (TensorList){.arena = &stored->arena};
    stored->kind->list(stored->model, &stored->tensors);
    TRY(arena_status(&stored->arena));
    TRY(result_read_tensors(&stored->transport, &stored->file, &stored->tensors, "weights/"));
    return result_read_tensors(&stored->transport, &stored->file, &stored->tensors, "classes/");
}

Status stored_close(Stored *stored, Status status) {
    status = file_close(&stored->file, status);
    config_destroy(stored->config);
    arena_free(&stored->arena);
    return status;
}
