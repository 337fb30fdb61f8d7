/* These are the point-to-point messages. */
#include "base/clock.h"
#include "transport/communicator.h"
#include "transport/transport.h"

enum { TAG = 0 };

static void account(Transport *transport, int64_t messages, int64_t bytes, double began) {
    transport->use.messages += messages;
    transport->use.bytes += bytes;
    transport->use.seconds += clock_seconds() - began;
}

void transport_send(Transport *transport, int to, const void *values, int64_t bytes) {
    if (to == NO_RANK)
        return;
    const double began = clock_seconds();
    MPI_Send(values, (int)bytes, MPI_BYTE, to, TAG, transport->communicator->comm);
    account(transport, 1, bytes, began);
}

int64_t transport_receive(Transport *transport, int from, void *values, int64_t most_bytes) {
    if (from == NO_RANK)
        return 0;
    const double began = clock_seconds();
    MPI_Status arrival;
    int bytes;
    MPI_Recv(values, (int)most_bytes, MPI_BYTE, from, TAG, transport->communicator->comm, &arrival);
    MPI_Get_count(&arrival, MPI_BYTE, &bytes);
    account(transport, 0, 0, began);
    return bytes;
}

void transport_send_and_receive(Transport *transport, int to, const void *out, int64_t out_bytes,
                                int from, void *in, int64_t in_bytes) {
    const double began = clock_seconds();
    MPI_Sendrecv(out, (int)out_bytes, MPI_BYTE, out_bytes ? to : MPI_PROC_NULL, TAG, in,
                 (int)in_bytes, MPI_BYTE, in_bytes ? from : MPI_PROC_NULL, TAG,
                 transport->communicator->comm, MPI_STATUS_IGNORE);
    account(transport, out_bytes > 0, out_bytes, began);
}

void transport_start_send(Transport *transport, int to, const void *values, int64_t bytes) {
    if (to == NO_RANK)
        return;
    Communicator *communicator = transport->communicator;
    if (communicator->sends_started == communicator->sends_room)
        transport_finish_sends(transport);
    const double began = clock_seconds();
    MPI_Isend(values, (int)bytes, MPI_BYTE, to, TAG, communicator->comm,
              &communicator->sends[communicator->sends_started++]);
    account(transport, 1, bytes, began);
}

void transport_finish_sends(Transport *transport) {
    Communicator *communicator = transport->communicator;
    if (!communicator || communicator->sends_started == 0)
        return;
    const double began = clock_seconds();
    MPI_Waitall(communicator->sends_started, communicator->sends, MPI_STATUSES_IGNORE);
    communicator->sends_started = 0;
    account(transport, 0, 0, began);
}

void transport_start_receive(Transport *transport, int slot, int from, void *values,
                             int64_t bytes) {
    if (from != NO_RANK)
        MPI_Irecv(values, (int)bytes, MPI_BYTE, from, TAG, transport->communicator->comm,
                  &transport->communicator->receives[slot]);
}

int transport_next_receive(Transport *transport) {
    if (!transport->communicator)
        return -1;
    const double began = clock_seconds();
    int slot;
    MPI_Waitany(2, transport->communicator->receives, &slot, MPI_STATUS_IGNORE);
    account(transport, 0, 0, began);
    return slot == MPI_UNDEFINED ? -1 : slot;
}
