#include "data/spread.h"

#include <string.h>

#include "data/encode.h"
#include "transport/host_memory.h"

typedef struct {
    Transport *transport;
    Arena *arena;
} Spreader;

/* On other ranks the pointer is rank 0's, and says only whether there is an array. */
#define SPREAD(spreader, array, count) spread_array(spreader, &(array), count, sizeof *(array))

static Status spread_array(Spreader spreader, void *address_of_pointer, int64_t count,
                           size_t size) {
    void *array;
    memcpy(&array, address_of_pointer, sizeof array);
    if (!array)
        return PNSIM_OK;
    if (spreader.transport->rank > 0)
        array = arena_alloc(spreader.arena, count, size);
    memcpy(address_of_pointer, &array, sizeof array);
    TRY(transport_agree(spreader.transport, array ? PNSIM_OK : PNSIM_FAILED));
    transport_broadcast(spreader.transport, 0, array, count * (int64_t)size);
    return PNSIM_OK;
}

/* The texts travel end to end, each with its NUL. */
static Status spread_texts(Spreader spreader, const char ***texts, int64_t count) {
    if (!*texts)
        return PNSIM_OK;
    const bool sends = spreader.transport->rank == 0;
    int64_t bytes = 0;
    for (int64_t i = 0; sends && i < count; i++)
        bytes += (int64_t)strlen((*texts)[i]) + 1;
    transport_broadcast(spreader.transport, 0, &bytes, sizeof bytes);
    char *packed = arena_alloc(spreader.arena, bytes, 1), *at = packed;
    const char **items = arena_alloc(spreader.arena, count, sizeof *items);
    TRY(transport_agree(spreader.transport, packed && items ? PNSIM_OK : PNSIM_FAILED));
    for (int64_t i = 0; sends && i < count; i++)
        at = stpcpy(at, (*texts)[i]) + 1;
    transport_broadcast(spreader.transport, 0, packed, bytes);
    for (int64_t i = 0; i < count; packed += strlen(packed) + 1)
        items[i++] = packed;
    *texts = items;
    return PNSIM_OK;
}

static Status spread_columns(Spreader spreader, Columns *columns) {
    TRY(spread_texts(spreader, &columns->names, columns->count));
    TRY(SPREAD(spreader, columns->offset, columns->count));
    TRY(SPREAD(spreader, columns->factor, columns->count));
    return SPREAD(spreader, columns->mean, columns->count);
}

static Status spread_rows(Spreader spreader, const Schema *schema, Treatment treatment,
                          Rows *rows) {
    TRY(SPREAD(spreader, rows->inputs, rows->count * encoded_inputs(schema, treatment)));
    TRY(SPREAD(spreader, rows->unrounded, rows->count * schema->inputs.count));
    TRY(SPREAD(spreader, rows->targets, rows->count * schema->targets.count));
    TRY(SPREAD(spreader, rows->unrounded_targets, rows->count * schema->targets.count));
    TRY(SPREAD(spreader, rows->labels, rows->count));
    return SPREAD(spreader, rows->lines, rows->count);
}

Status dataset_spread(Transport *transport, const Encoding *encoding, Arena *arena,
                      Dataset *dataset) {
    if (transport->ranks == 1)
        return PNSIM_OK;
    const Spreader spreader = {transport, arena};
    Schema *schema = &dataset->schema;
    transport_broadcast(transport, 0, dataset, sizeof *dataset);
    const double bytes = rows_bytes(dataset->train.count + dataset->test.count, schema, encoding);
    TRY(host_memory_check(transport, "the data", bytes));
    TRY(spread_columns(spreader, &schema->inputs));
    TRY(spread_columns(spreader, &schema->targets));
    TRY(spread_texts(spreader, &schema->classes.items, schema->classes.count));
    TRY(spread_rows(spreader, schema, encoding->treatment, &dataset->train));
    return spread_rows(spreader, schema, encoding->treatment, &dataset->test);
}
