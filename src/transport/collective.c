#include <limits.h>
#include <string.h>

#include "base/clock.h"
#include "base/integer.h"
#include "transport/communicator.h"
#include "transport/lists.h"

/* MPI counts are ints, so longer transfers go in turns. */
enum { TURN_BYTES = 1 << 30 };

/* MPI_Allgatherv may pass the parts round a ring, in as many steps as there are ranks. */
enum { MOST_RANKS_FOR_ALLGATHERV = 16 };

static void account(Transport *transport, int64_t bytes, double began) {
    transport->use.collectives++;
    transport->use.collective_bytes += bytes;
    transport->use.seconds += clock_seconds() - began;
}

void transport_broadcast(Transport *transport, int root, void *values, int64_t bytes) {
    if (transport->ranks == 1)
        return;
    const double began = clock_seconds();
    for (int64_t done = 0; done < bytes; done += TURN_BYTES)
        MPI_Bcast((char *)values + done, (int)min64(bytes - done, TURN_BYTES), MPI_BYTE, root,
                  transport->communicator->comm);
    account(transport, transport->rank == root ? bytes : 0, began);
}

static void reduce(Transport *transport, void *values, int64_t count, int64_t size,
                   MPI_Datatype type, MPI_Op operation) {
    const double began = clock_seconds();
    const int64_t turn = TURN_BYTES / size;
    for (int64_t done = 0; done < count; done += turn)
        MPI_Allreduce(MPI_IN_PLACE, (char *)values + done * size, (int)min64(count - done, turn),
                      type, operation, transport->communicator->comm);
    account(transport, count * size, began);
}

void transport_reduce(Transport *transport, Reduction reduction, int64_t *values, int64_t count) {
    const MPI_Op operations[] = {[REDUCE_SUM] = MPI_SUM,
                                 [REDUCE_MIN] = MPI_MIN,
                                 [REDUCE_MAX] = MPI_MAX,
                                 [REDUCE_OR] = MPI_BOR};
    if (transport->ranks > 1)
        reduce(transport, values, count, sizeof *values,
               reduction == REDUCE_SUM ? MPI_UINT64_T : MPI_INT64_T, operations[reduction]);
}

void transport_least(Transport *transport, Ranked *values, int64_t count) {
    if (transport->ranks > 1)
        reduce(transport, values, count, sizeof *values, transport->communicator->ranked_type,
               transport->communicator->least);
}

/* It finds how far each list reaches into the result, and then fills that from its end. */
static void merge_list(const ListEntry *theirs, ListEntry *ours, int length) {
    int own = 0, other = 0;
    while (own + other < length)
        ++*(ranked_before(theirs[other].key, ours[own].key) ? &other : &own);
    for (int place = length - 1; other > 0; place--)
        ours[place] = own > 0 && ranked_before(theirs[other - 1].key, ours[own - 1].key)
                          ? ours[--own]
                          : theirs[--other];
}

/* MPI fixes the signature. */
static void merge_lists(void *incoming, void *kept, int *count, MPI_Datatype *type) {
    int bytes;
    MPI_Type_size(*type, &bytes);
    const int length = bytes / (int)sizeof(ListEntry);
    for (int64_t first = 0; first < (int64_t)*count * length; first += length)
        merge_list((const ListEntry *)incoming + first, (ListEntry *)kept + first, length);
}

void communicator_forget_lists(Communicator *communicator) {
    if (communicator->list_length == 0)
        return;
    MPI_Op_free(&communicator->merge);
    MPI_Type_free(&communicator->list_type);
    communicator->list_length = 0;
}

void transport_merge_lists(Transport *transport, ListEntry *lists, int64_t count, int length) {
    if (transport->ranks == 1 || count == 0)
        return;
    Communicator *communicator = transport->communicator;
    const int bytes = length * (int)sizeof *lists;
    if (communicator->list_length != length) {
        communicator_forget_lists(communicator);
        MPI_Type_contiguous(bytes, MPI_BYTE, &communicator->list_type);
        MPI_Type_commit(&communicator->list_type);
        MPI_Op_create(merge_lists, 1, &communicator->merge);
        communicator->list_length = length;
    }
    reduce(transport, lists, count, bytes, communicator->list_type, communicator->merge);
}

Status transport_settle(Transport *transport, Status status) {
    int64_t culprit = status == PNSIM_OK ? transport->ranks : transport->rank;
    transport_reduce(transport, REDUCE_MIN, &culprit, 1);
    if (culprit == transport->ranks)
        return PNSIM_OK;
    struct {
        Status status;
        char message[MESSAGE_BYTES];
    } failure = {.status = status};
    memcpy(failure.message, pnsim_error(), strlen(pnsim_error()));
    transport_broadcast(transport, (int)culprit, &failure, sizeof failure);
    if (culprit > 0 && failure.status == PNSIM_FAILED && strncmp(failure.message, "rank ", 5) != 0)
        error_set("rank %d: %s", (int)culprit, failure.message);
    else
        error_set("%s", failure.message);
    return failure.status;
}

static Communicator *lay_out(Transport *transport, const int64_t *offsets) {
    Communicator *communicator = transport->communicator;
    for (int rank = 0; rank < transport->ranks; rank++) {
        communicator->starts[rank] = (int)offsets[rank];
        communicator->counts[rank] = (int)(offsets[rank + 1] - offsets[rank]);
    }
    return communicator;
}

void transport_gather(Transport *transport, const void *part, void *all, const int64_t *offsets) {
    if (transport->ranks == 1) {
        memmove((char *)all + offsets[0], part, (size_t)(offsets[1] - offsets[0]));
        return;
    }
    const double began = clock_seconds();
    const Communicator *layout = lay_out(transport, offsets);
    MPI_Gatherv(part, layout->counts[transport->rank], MPI_BYTE, all, layout->counts,
                layout->starts, MPI_BYTE, 0, layout->comm);
    account(transport, layout->counts[transport->rank], began);
}

void transport_scatter(Transport *transport, const void *all, void *part, const int64_t *offsets) {
    if (transport->ranks == 1) {
        memmove(part, (const char *)all + offsets[0], (size_t)(offsets[1] - offsets[0]));
        return;
    }
    const double began = clock_seconds();
    const Communicator *layout = lay_out(transport, offsets);
    MPI_Scatterv(all, layout->counts, layout->starts, MPI_BYTE, part,
                 layout->counts[transport->rank], MPI_BYTE, 0, layout->comm);
    account(transport, transport->rank == 0 ? offsets[transport->ranks] : 0, began);
}

/* Starts to send or receive the parts of some ranks, which may run on from the last to rank 0. */
static void start_parts(Transport *transport, bool sends, int peer, Range owners, char *all,
                        const int64_t *offsets, MPI_Request requests[2]) {
    enum { TAG = 1 }; /* apart from the point-to-point messages that may be under way */
    const int64_t first = owners.first % transport->ranks, end = first + owners.count;
    const int64_t starts[] = {offsets[first], offsets[0]};
    const int64_t ends[] = {offsets[min64(end, transport->ranks)],
                            offsets[max64(end - transport->ranks, 0)]};
    MPI_Comm comm = transport->communicator->comm;
    for (int i = 0; i < 2; i++) {
        const int bytes = (int)(ends[i] - starts[i]);
        requests[i] = MPI_REQUEST_NULL;
        if (bytes > 0 && sends)
            MPI_Isend(all + starts[i], bytes, MPI_BYTE, peer, TAG, comm, &requests[i]);
        else if (bytes > 0)
            MPI_Irecv(all + starts[i], bytes, MPI_BYTE, peer, TAG, comm, &requests[i]);
    }
}

/* Bruck's all-gather: each step doubles the run of parts that a rank has, from its own on. */
static void share_by_doubling(Transport *transport, char *all, const int64_t *offsets) {
    const int rank = transport->rank, ranks = transport->ranks;
    for (int held = 1; held < ranks; held *= 2) {
        const int64_t count = min64(held, ranks - held);
        MPI_Request requests[4];
        start_parts(transport, false, (rank + held) % ranks, (Range){rank + held, count}, all,
                    offsets, requests);
        start_parts(transport, true, (rank - held + ranks) % ranks, (Range){rank, count}, all,
                    offsets, requests + 2);
        MPI_Waitall(COUNT_OF(requests), requests, MPI_STATUSES_IGNORE);
    }
}

void transport_share(Transport *transport, void *all, const int64_t *offsets) {
    if (transport->ranks == 1)
        return;
    if (offsets[transport->ranks] > INT_MAX) {
        for (int rank = 0; rank < transport->ranks; rank++)
            transport_broadcast(transport, rank, (char *)all + offsets[rank],
                                offsets[rank + 1] - offsets[rank]);
        return;
    }
    const double began = clock_seconds();
    const Communicator *layout = lay_out(transport, offsets);
    if (transport->ranks > MOST_RANKS_FOR_ALLGATHERV)
        share_by_doubling(transport, all, offsets);
    else
        MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all, layout->counts, layout->starts,
                       MPI_BYTE, layout->comm);
    account(transport, layout->counts[transport->rank], began);
}

void transport_share_equal(Transport *transport, void *all, int64_t bytes_each) {
    if (transport->ranks == 1)
        return;
    const double began = clock_seconds();
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all, (int)bytes_each, MPI_BYTE,
                  transport->communicator->comm);
    account(transport, bytes_each, began);
}

Status transport_share_text(Transport *transport, Arena *arena, const char **text) {
    int64_t bytes = transport->rank == 0 && *text ? (int64_t)strlen(*text) + 1 : 0;
    char *copy = NULL;
    transport_broadcast(transport, 0, &bytes, sizeof bytes);
    if (bytes > 0)
        TRY(transport_agree(transport, ARENA_NEW(arena, copy, bytes)));
    if (copy && transport->rank == 0 && *text)
        memcpy(copy, *text, bytes);
    transport_broadcast(transport, 0, copy, bytes);
    *text = copy;
    return PNSIM_OK;
}
