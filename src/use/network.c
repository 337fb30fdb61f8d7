#include "use/network.h"

#include "data/builtin.h"
#include "data/encode.h"
#include "transport/host_memory.h"

Status stored_network_open(StoredNetwork *network, const char *path) {
    *network = (StoredNetwork){.transport = transport_alone()};
    Stored *stored = &network->stored;
    TRY(stored_open(stored, path));
    Config *config = stored->config;
    config->record.winners = false;
    network->kind = model_kind(config);
    network->setup = (ModelSetup){.config = config,
                                  .schema = &stored->schema,
                                  .transport = &network->transport,
                                  .partition = partition_create(config, &network->transport),
                                  .isa = isa_best(),
                                  .events = &network->events,
                                  .arena = &stored->arena};
    if (network->kind->forget_training)
        network->kind->forget_training(config);
    int64_t nodes;
    TRY(network->kind->encoding(config, &network->encoding));
    if (network->encoding.needs_labels && stored->schema.classes.count == 0)
        return INVALID("%s is damaged: it names no classes", stored->file.path);
    TRY(network->kind->resolve(config, &stored->schema, &nodes));
    TRY(host_memory_check(&network->transport, "the network",
                          network->kind->host_bytes(&network->setup)));
    TRY(network->kind->create(&network->setup, &network->model));

    TensorList tensors = {.arena = &stored->arena};
    network->kind->list(network->model, &tensors);
    TRY(arena_status(&stored->arena));
    TRY(result_read_tensors(&network->transport, &stored->file, &tensors, "weights/"));
    TRY(result_read_tensors(&network->transport, &stored->file, &tensors, LOST_NODES_PATH));
    return result_read_tensors(&network->transport, &stored->file, &tensors, "classes/");
}

static Status encode(const Trained *network, RawTable *table, Rows *rows) {
    Encoding encoding = network->encoding;
    encoding.needs_targets = false;
    return encode_table(table, network->setup->schema, &encoding, &table->arena, rows);
}

Status network_read_source(const Trained *network, const char *data, RawTable *table, Rows *rows) {
    const Config *config = network->setup->config;
    table->request = (Request){data, &config->data, WANT_INPUTS, .trained = network->setup->schema};
    TRY(raw_table_from_source(table, config->seed, config->data.rows));
    return encode(network, table, rows);
}

Status network_read_given(const Trained *network, const PnsimRows *given, RawTable *table,
                          Rows *rows) {
    DataConfig *keys;
    TRY(ARENA_NEW(&table->arena, keys, 1));
    keys->missing = network->setup->config->data.missing;
    Schema *numbers; /* these rows hold each input, not the text that it came from */
    TRY(ARENA_NEW(&table->arena, numbers, 1));
    numbers->inputs.count = network->setup->schema->inputs.count;
    table->request = (Request){"the given rows", keys, WANT_INPUTS, .trained = numbers};
    TRY(raw_table_from_given(table,
                             &(PnsimRows){given->rows, given->inputs, .values = given->values}));
    return encode(network, table, rows);
}
