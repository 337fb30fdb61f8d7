/* Each rank holds the whole network, and takes its turn of the rows. */
#include "pnsim/apply.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "data/spread.h"
#include "run/same_job.h"
#include "transport/host_memory.h"
#include "use/apply_text.h"
#include "use/network.h"

enum { CHUNK_VALUES = 1 << 16 };

typedef struct {
    Transport world;
    StoredNetwork network;
    bool is_open;
    RawTable source; /* on rank 0 */
    Rows rows;
    HostBlock block;
    OutputTable table;
    FILE *out;

    double *values; /* of a chunk */
    char *received; /* on rank 0: another rank's text */
    int64_t received_room;
    Arena arena;
} Application;

static Status take_settings(Config *config, const char *const *settings) {
    for (; settings && *settings; settings++) {
        if (strncmp(*settings, "data.", strlen("data.")) != 0)
            return INVALID("--set %s: the network is trained, so only data.* keys can be set",
                           *settings);
        TRY(pnsim_config_set(config, *settings, "--set"));
    }
    return PNSIM_OK;
}

static Status open_if(bool due, Application *job, const char *path) {
    job->is_open |= due;
    return transport_agree(&job->world, due ? stored_network_open(&job->network, path) : PNSIM_OK);
}

/* Rank 0 goes first, to learn whether the copies fit. */
static Status open_networks(Application *job, const char *path) {
    Transport *world = &job->world;
    const StoredNetwork *network = &job->network;
    TRY(open_if(world->rank == 0, job, path));
    double bytes = world->rank == 0 ? network->kind->host_bytes(&network->setup) : 0;
    transport_broadcast(world, 0, &bytes, sizeof bytes);
    TRY(host_memory_check(world, "a copy of the network on each rank", bytes));
    TRY(open_if(world->rank > 0, job, path));
    const char *checksum = pnsim_summary_text(network->stored.summary, "checksum");
    return ranks_compare_text(world, "the network's checksum", checksum);
}

static Status read_rows(Application *job, const char *data, const char *const *settings) {
    const Trained network = network_of_stored(&job->network);
    TRY(take_settings(job->network.stored.config, settings));
    return network_read_source(&network, data, &job->source, &job->rows);
}

static Status spread(Application *job) {
    Transport *world = &job->world;
    int64_t count = job->source.dropped_count, *dropped;
    transport_broadcast(world, 0, &count, sizeof count);
    TRY(transport_agree(world, ARENA_NEW(&job->arena, dropped, count)));
    for (int64_t i = 0; i < job->source.dropped_count; i++)
        dropped[i] = job->source.dropped[i];
    transport_broadcast(world, 0, dropped, count * (int64_t)sizeof *dropped);
    job->table.dropped = dropped;
    job->table.dropped_count = count;
    if (world->ranks == 1)
        return PNSIM_OK;
    TRY(rows_spread(world, &job->network.stored.schema, job->network.encoding.treatment, &job->rows,
                    1, &job->block));
    arena_free(&job->source.arena);
    return PNSIM_OK;
}

static Status write_chunk(Application *job, Range chunk, FILE *out) {
    TRY(job->network.kind->apply(job->network.model, &job->rows, chunk, job->values));
    output_table_write_rows(&job->table, chunk, job->values, out);
    return PNSIM_OK;
}

static Status check_output(FILE *out) {
    return fflush(out) != 0 || ferror(out) ? FAILED("cannot write the output: %s", strerror(errno))
                                           : PNSIM_OK;
}

/* Whatever its status, free the text. */
static Status chunk_to_text(Application *job, Range chunk, char **text, size_t *bytes) {
    FILE *memory = open_memstream(text, bytes);
    if (!memory)
        return FAILED("out of memory for the output");
    Status status = write_chunk(job, chunk, memory);
    if (status == PNSIM_OK)
        status = check_output(memory);
    fclose(memory);
    return status;
}

/* Rank 0 writes the others' texts after its own rows, in order of rank. */
static Status collect(Application *job, const char *text, int64_t bytes) {
    Transport *world = &job->world;
    int64_t most = bytes;
    transport_reduce(world, REDUCE_MAX, &most, 1);
    if (most > INT32_MAX)
        return INVALID("the labels are too long to pass between ranks; apply without a launcher");
    TRY(transport_agree(world, world->rank == 0 ? ARENA_RESERVE(&job->arena, job->received,
                                                                job->received_room, most + 1)
                                                : PNSIM_OK));
    if (world->rank > 0)
        transport_send(world, 0, text, bytes);
    for (int from = 1; world->rank == 0 && from < world->ranks; from++)
        fwrite(job->received, 1, (size_t)transport_receive(world, from, job->received, most),
               job->out);
    return transport_agree(world, world->rank == 0 ? check_output(job->out) : PNSIM_OK);
}

static Status write_round(Application *job, Range chunk) {
    char *text = NULL;
    size_t bytes = 0;
    Status status = job->world.rank == 0 ? write_chunk(job, chunk, job->out)
                                         : chunk_to_text(job, chunk, &text, &bytes);
    status = transport_agree(&job->world, status);
    if (status == PNSIM_OK)
        status = collect(job, text, (int64_t)bytes);
    free(text);
    return status;
}

static Status write_results(Application *job) {
    Transport *world = &job->world;
    const int64_t columns = job->table.outputs.names.count, rows = job->rows.count;
    const int64_t most = divide_up(CHUNK_VALUES, columns);
    TRY(transport_agree(world, ARENA_NEW(&job->arena, job->values, most * columns)));
    if (world->rank == 0)
        output_table_write_head(&job->table, job->out);
    int64_t first = 0;
    do {
        const int64_t count = min64(most * world->ranks, rows - first);
        const Range own = split_share(count, world->ranks, (Range){world->rank, 1});
        TRY(write_round(job, (Range){first + own.first, own.count}));
        first += count;
    } while (first < rows);
    return PNSIM_OK;
}

static Status apply(Application *job, const char *run, const char *data,
                    const char *const *settings) {
    Transport *world = &job->world;
    const StoredNetwork *network = &job->network;
    TRY(open_networks(job, run));
    TRY(transport_agree(world, world->rank == 0 ? read_rows(job, data, settings) : PNSIM_OK));
    TRY(spread(job));
    job->table.classes = network->stored.schema.classes;
    TRY(transport_agree(world,
                        network->kind->outputs(network->model, &job->arena, &job->table.outputs)));
    return write_results(job);
}

PnsimStatus pnsim_apply_on(const char *run, const char *data, const char *const *settings,
                           FILE *out, MPI_Comm comm) {
    Application job = {.out = out};
    TRY(transport_open(&comm, &job.world));
    Status status = apply(&job, run, data, settings);
    host_block_close(&job.block);
    arena_free(&job.source.arena);
    arena_free(&job.arena);
    if (job.is_open)
        status = stored_close(&job.network.stored, status);
    status = transport_agree(&job.world, status);
    transport_close(&job.world);
    return status;
}

PnsimStatus pnsim_apply(const char *run, const char *data, const char *const *settings, FILE *out) {
    return pnsim_apply_on(run, data, settings, out, MPI_COMM_NULL);
}
