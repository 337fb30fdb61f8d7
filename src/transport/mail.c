#include "transport/mail.h"

#include <string.h>

#include "transport/communicator.h"

enum { TAG = 0 };

typedef struct Letter {
    MPI_Request request;
    struct Letter *newer;
    Arena arena; /* of this letter alone */
    char bytes[];
} Letter;

void outbox_post(Outbox *outbox, int to, const void *values, int64_t bytes) {
    MPI_Comm comm = outbox->transport->communicator->comm;
    Arena arena = {0};
    Letter *letter = arena_alloc(&arena, (int64_t)sizeof *letter + bytes, 1);
    if (!letter) {
        MPI_Send(values, (int)bytes, MPI_BYTE, to, TAG, comm);
        return;
    }
    letter->arena = arena;
    memcpy(letter->bytes, values, (size_t)bytes);
    MPI_Isend(letter->bytes, (int)bytes, MPI_BYTE, to, TAG, comm, &letter->request);
    *(outbox->oldest ? &outbox->newest->newer : &outbox->oldest) = letter;
    outbox->newest = letter;
}

static void drop_oldest(Outbox *outbox) {
    Letter *letter = outbox->oldest;
    outbox->oldest = letter->newer;
    arena_free(&letter->arena);
}

void outbox_tend(Outbox *outbox) {
    for (int has_left = true; outbox->oldest && has_left;) {
        MPI_Test(&outbox->oldest->request, &has_left, MPI_STATUS_IGNORE);
        if (has_left)
            drop_oldest(outbox);
    }
}

void outbox_empty(Outbox *outbox) {
    for (; outbox->oldest; drop_oldest(outbox))
        MPI_Wait(&outbox->oldest->request, MPI_STATUS_IGNORE);
}

bool mail_has_come(Transport *transport) {
    int found = false;
    /* Open MPI's first probe may only take a message off the network, for the next to find. */
    for (int probe = 0; probe < 2 && !found; probe++)
        MPI_Iprobe(MPI_ANY_SOURCE, TAG, transport->communicator->comm, &found, MPI_STATUS_IGNORE);
    return found;
}

/* Not by way of MPI_Probe, for which SimGrid simulates every look of every idle host. */
int64_t mail_receive(Transport *transport, void *values, int64_t most_bytes, int *sender) {
    MPI_Status arrival;
    int bytes;
    MPI_Recv(values, (int)most_bytes, MPI_BYTE, MPI_ANY_SOURCE, TAG, transport->communicator->comm,
             &arrival);
    MPI_Get_count(&arrival, MPI_BYTE, &bytes);
    *sender = arrival.MPI_SOURCE;
    return bytes;
}
