/* This opens, splits and closes transports. */
#include "transport/transport.h"
#include "transport/communicator.h"

/* MPI fixes the signature. */
static void keep_least(void *incoming, void *kept, int *count, MPI_Datatype *type) {
    (void)type;
    const Ranked *theirs = incoming;
    Ranked *ours = kept;
    for (int i = 0; i < *count; i++)
        if (ranked_before(theirs[i], ours[i]))
            ours[i] = theirs[i];
}

static Status allocate(int ranks, Communicator *communicator) {
    communicator->sends_room = 2 * ranks;
    TRY(ARENA_NEW(&communicator->arena, communicator->counts, ranks));
    TRY(ARENA_NEW(&communicator->arena, communicator->starts, ranks));
    return ARENA_NEW(&communicator->arena, communicator->sends, communicator->sends_room);
}

/* Takes over `comm`. */
static Status adopt(MPI_Comm comm, Transport *transport) {
    *transport = transport_alone();
    MPI_Comm_size(comm, &transport->ranks);
    MPI_Comm_rank(comm, &transport->rank);

    /* It stands on the stack until every rank is known to have found memory for it. */
    Communicator draft = {.comm = comm, .receives = {MPI_REQUEST_NULL, MPI_REQUEST_NULL}};
    Communicator *communicator = NULL;
    Status status = allocate(transport->ranks, &draft);
    if (status == PNSIM_OK)
        status = ARENA_NEW(&draft.arena, communicator, 1);
    transport->communicator = &draft;
    status = transport_agree(transport, status);
    if (status != PNSIM_OK || transport->ranks == 1) {
        MPI_Comm_free(&comm);
        arena_free(&draft.arena);
        *transport = transport_alone();
        return status;
    }
    MPI_Type_contiguous(sizeof(Ranked), MPI_BYTE, &draft.ranked_type);
    MPI_Type_commit(&draft.ranked_type);
    MPI_Op_create(keep_least, 1, &draft.least);
    *communicator = draft;
    transport->communicator = communicator;
    return PNSIM_OK;
}

Status transport_open(const void *communicator, Transport *transport) {
    *transport = transport_alone();
    if (!communicator || *(const MPI_Comm *)communicator == MPI_COMM_NULL)
        return PNSIM_OK;
    int started = 0;
    MPI_Initialized(&started);
    if (!started)
        return INVALID("MPI has not been started: call MPI_Init, or pass MPI_COMM_NULL");
    MPI_Comm own;
    /* Not MPI_Comm_dup, for which SimGrid charges a host the time of all the others. */
    MPI_Comm_split(*(const MPI_Comm *)communicator, 0, 0, &own);
    return adopt(own, transport);
}

Status transport_split(Transport *transport, int group, Transport *part) {
    *part = transport_alone();
    if (transport->ranks == 1)
        return PNSIM_OK;
    MPI_Comm comm;
    MPI_Comm_split(transport->communicator->comm, group, transport->rank, &comm);
    return transport_agree(transport, adopt(comm, part));
}

Status transport_split_by_host(Transport *transport, Transport *part) {
    *part = transport_alone();
    if (transport->ranks == 1)
        return PNSIM_OK;
    MPI_Comm comm;
    MPI_Comm_split_type(transport->communicator->comm, MPI_COMM_TYPE_SHARED, transport->rank,
                        MPI_INFO_NULL, &comm);
    return transport_agree(transport, adopt(comm, part));
}

void transport_close(Transport *transport) {
    Communicator *communicator = transport->communicator;
    if (communicator) {
        communicator_forget_lists(communicator);
        MPI_Op_free(&communicator->least);
        MPI_Type_free(&communicator->ranked_type);
        MPI_Comm_free(&communicator->comm);
        arena_free(&communicator->arena);
    }
    *transport = transport_alone();
}
