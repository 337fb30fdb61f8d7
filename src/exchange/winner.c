#include "exchange/winner.h"

#include <inttypes.h>
#include <string.h>

#include "machine/placement.h"

enum { BELOW, ABOVE };

static int64_t bytes_of(int64_t count) {
    return count * (int64_t)sizeof(Ranked);
}

static void keep_least(Ranked *best, const Ranked *others, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (ranked_before(others[i], best[i]))
            best[i] = others[i];
}

static void receive_least(WinnerSearch *search, int from, Ranked *best, int64_t count) {
    transport_receive(search->transport, from, search->arriving[0], bytes_of(count));
    keep_least(best, search->arriving[0], count);
}

/* The best so far runs both ways at once, on a line of `length` ranks that lie `stride` apart. */
static void along_chain(WinnerSearch *search, int stride, int length, Ranked *best, int64_t count) {
    Transport *transport = search->transport;
    const int place = transport->rank / stride % length;
    const int neighbours[] = {[BELOW] = place > 0 ? transport->rank - stride : NO_RANK,
                              [ABOVE] = place < length - 1 ? transport->rank + stride : NO_RANK};
    const int64_t bytes = bytes_of(count);
    for (int side = BELOW; side <= ABOVE; side++) {
        memcpy(search->leaving[!side], best, (size_t)bytes);
        if (neighbours[side] == NO_RANK)
            transport_start_send(transport, neighbours[!side], search->leaving[!side], bytes);
        else
            transport_start_receive(transport, side, neighbours[side], search->arriving[side],
                                    bytes);
    }
    for (int side; (side = transport_next_receive(transport)) >= 0;) {
        keep_least(search->leaving[!side], search->arriving[side], count);
        transport_start_send(transport, neighbours[!side], search->leaving[!side], bytes);
        keep_least(best, search->arriving[side], count);
    }
    transport_finish_sends(transport);
}

/* Rank 0 stands in for the sequencer. */
static void through_centre(WinnerSearch *search, Ranked *best, int64_t count) {
    Transport *transport = search->transport;
    if (transport->rank > 0)
        transport_send(transport, 0, best, bytes_of(count));
    else
        for (int from = 1; from < transport->ranks; from++)
            receive_least(search, from, best, count);
    transport_broadcast(transport, 0, best, bytes_of(count));
}

static void over_tree(WinnerSearch *search, Ranked *best, int64_t count) {
    Transport *transport = search->transport;
    const int first_child = 2 * transport->rank + 1;
    const int children_end = (int)min64(first_child + 2, transport->ranks);
    for (int child = first_child; child < children_end; child++)
        receive_least(search, child, best, count);
    if (transport->rank > 0) {
        const int parent = (transport->rank - 1) / 2;
        transport_send(transport, parent, best, bytes_of(count));
        receive_least(search, parent, best, count);
    }
    for (int child = first_child; child < children_end; child++)
        transport_send(transport, child, best, bytes_of(count));
}

/* The ranks form the squarest grid that their number allows. */
static void over_grid(WinnerSearch *search, Ranked *best, int64_t count) {
    const int ranks = search->transport->ranks, columns = squarest_columns(ranks);
    along_chain(search, 1, columns, best, count);
    along_chain(search, columns, ranks / columns, best, count);
}

Status winner_search_create(SearchKind kind, Transport *transport, int64_t most, Arena *arena,
                            WinnerSearch *search) {
    *search = (WinnerSearch){.transport = transport, .kind = kind};
    for (int side = BELOW; side <= ABOVE; side++) {
        TRY(ARENA_NEW(arena, search->arriving[side], most));
        TRY(ARENA_NEW(arena, search->leaving[side], most));
    }
    return PNSIM_OK;
}

Status winner_search_reset(WinnerSearch *search, Range pns) {
    Transport *transport = search->transport;
    if (search->kind != SEARCH_CHAIN)
        return PNSIM_OK;
    int64_t position = 0;
    if (transport->rank > 0)
        transport_receive(transport, transport->rank - 1, &position, sizeof position);
    const int64_t next = position + pns.count;
    if (transport->rank < transport->ranks - 1)
        transport_send(transport, transport->rank + 1, &next, sizeof next);
    const Status status = position == pns.first ? PNSIM_OK
                                                : FAILED("the chain puts rank %d at PN %" PRId64
                                                         ", not at PN %" PRId64,
                                                         transport->rank, position, pns.first);
    return transport_agree(transport, status);
}

void winner_search_run(WinnerSearch *search, Ranked *candidates, int64_t count) {
    switch (search->kind) {
    case SEARCH_CHAIN:
        along_chain(search, 1, search->transport->ranks, candidates, count);
        break;
    case SEARCH_CENTRAL:
        through_centre(search, candidates, count);
        break;
    case SEARCH_TREE:
        over_tree(search, candidates, count);
        break;
    case SEARCH_BUS:
        transport_least(search->transport, candidates, count);
        break;
    case SEARCH_GRID:
        over_grid(search, candidates, count);
        break;
    }
}

void winner_search_during(WinnerSearch *search, Ranked *candidate, Errand errand) {
    if (search->kind == SEARCH_BUS)
        transport_least_during(search->transport, candidate, errand);
    else
        winner_search_run(search, candidate, 1);
}
