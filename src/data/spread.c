#include "data/spread.h"

#include <string.h>

#include "base/integer.h"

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
    TRY(SPREAD(spreader, columns->origins.columns, columns->count));
    TRY(spread_texts(spreader, &columns->origins.names, columns->count));
    TRY(spread_texts(spreader, &columns->origins.values, columns->count));
    TRY(SPREAD(spreader, columns->offset, columns->count));
    TRY(SPREAD(spreader, columns->factor, columns->count));
    return SPREAD(spreader, columns->mean, columns->count);
}

Status schema_spread(Transport *transport, Arena *arena, Schema *schema) {
    const Spreader spreader = {transport, arena};
    transport_broadcast(transport, 0, schema, sizeof *schema);
    TRY(spread_columns(spreader, &schema->inputs));
    TRY(spread_columns(spreader, &schema->targets));
    return spread_texts(spreader, &schema->classes.items, schema->classes.count);
}

/* Lays arrays end to end in a block. Without one, it only measures them. */
typedef struct {
    char *block;
    bool copies;
    int64_t bytes;
} Packer;

#define PACK(packer, array, count) \
    ((array) = pack_array(packer, array, (count) * (int64_t)sizeof *(array)))

static void *pack_array(Packer *packer, void *array, int64_t bytes) {
    enum { CACHE_LINE = 64 };
    if (!array)
        return NULL;
    const int64_t start = packer->bytes;
    packer->bytes += round_up(bytes, CACHE_LINE);
    if (packer->copies)
        memcpy(packer->block + start, array, (size_t)bytes);
    return packer->block ? packer->block + start : array;
}

static int64_t pack(Packer packer, const Schema *schema, Treatment treatment, Rows *sets,
                    int count) {
    for (Rows *rows = sets; rows < sets + count; rows++) {
        PACK(&packer, rows->inputs, rows->count * encoded_inputs(schema, treatment));
        PACK(&packer, rows->unrounded, rows->count * schema->inputs.count);
        PACK(&packer, rows->targets, rows->count * schema->targets.count);
        PACK(&packer, rows->unrounded_targets, rows->count * schema->targets.count);
        PACK(&packer, rows->labels, rows->count);
        PACK(&packer, rows->lines, rows->count);
    }
    return packer.bytes;
}

Status rows_spread(Transport *transport, const Schema *schema, Treatment treatment, Rows *sets,
                   int count, HostBlock *block) {
    transport_broadcast(transport, 0, sets, count * (int64_t)sizeof *sets);
    TRY(host_block_open(transport, "the data", pack((Packer){0}, schema, treatment, sets, count),
                        block));
    pack((Packer){block->memory, .copies = transport->rank == 0}, schema, treatment, sets, count);
    return host_block_spread(transport, block);
}
