/*
 * MPI_Iallreduce moves on to its next round only inside MPI calls. A few ranks need no rounds,
 * since each can send to all the others. Many ranks are better served by MPI's own reduction, which
 * knows the hosts: on 64 simulated ones, rounds with work between them took twice as long.
 */
#include "transport/overlap.h"

#include "base/clock.h"
#include "transport/communicator.h"

enum { OVERLAP_TAG = 77 /* apart from every other message's */, MOST_PEERS = 7 };

void transport_least_during(Transport *transport, Ranked *value, Errand errand) {
    const int peers = transport->ranks - 1;
    if (peers == 0 || peers > MOST_PEERS) {
        transport_least(transport, value, 1);
        return;
    }
    MPI_Comm comm = transport->communicator->comm;
    Ranked arrived[MOST_PEERS];
    MPI_Request requests[2 * MOST_PEERS];
    double began = clock_seconds();
    for (int i = 0; i < peers; i++) {
        const int peer = (transport->rank + 1 + i) % transport->ranks;
        MPI_Irecv(&arrived[i], sizeof *value, MPI_BYTE, peer, OVERLAP_TAG, comm, &requests[i]);
        MPI_Isend(value, sizeof *value, MPI_BYTE, peer, OVERLAP_TAG, comm, &requests[peers + i]);
    }
    for (int done = 0; !done;) {
        transport->use.seconds += clock_seconds() - began;
        const bool worked = errand.run(errand.context);
        began = clock_seconds();
        if (!worked)
            break;
        MPI_Testall(2 * peers, requests, &done, MPI_STATUSES_IGNORE);
    }
    MPI_Waitall(2 * peers, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < peers; i++)
        if (ranked_before(arrived[i], *value))
            *value = arrived[i];
    transport->use.seconds += clock_seconds() - began;
    transport->use.collectives++;
    transport->use.collective_bytes += (int64_t)sizeof *value;
}
