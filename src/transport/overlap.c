/*
 * MPI_Iallreduce moves on to its next round only inside MPI calls, so the rounds are spelled out.
 * They are a dissemination barrier's (Hensgen, Finkel and Manber, 1988), which suits any number of
 * ranks, since a minimum may take a value twice.
 */
#include "transport/overlap.h"

#include "base/clock.h"
#include "transport/communicator.h"

enum { OVERLAP_TAG = 77 }; /* apart from every other message's */

void transport_least_during(Transport *transport, Ranked *value, Errand errand) {
    const int64_t rank = transport->rank, ranks = transport->ranks;
    for (int64_t gap = 1; gap < ranks; gap *= 2) {
        MPI_Comm comm = transport->communicator->comm;
        Ranked arrived;
        MPI_Request requests[2];
        const double began = clock_seconds();
        MPI_Irecv(&arrived, sizeof arrived, MPI_BYTE, (int)((rank + ranks - gap) % ranks),
                  OVERLAP_TAG, comm, &requests[0]);
        MPI_Isend(value, sizeof *value, MPI_BYTE, (int)((rank + gap) % ranks), OVERLAP_TAG, comm,
                  &requests[1]);
        const double sent = clock_seconds();
        errand.run(errand.context);
        const double resumed = clock_seconds();
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        transport->use.seconds += (sent - began) + (clock_seconds() - resumed);
        if (ranked_before(arrived, *value))
            *value = arrived;
    }
    transport->use.collectives += ranks > 1;
    transport->use.collective_bytes += ranks > 1 ? (int64_t)sizeof *value : 0;
}
