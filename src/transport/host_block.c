/*
 * The shared copy is a System V segment. An MPI window would be a file in /dev/shm, which
 * containers keep small, and a write past its room there ends the process with SIGBUS.
 */
#include "transport/host_block.h"

#include <sys/random.h>
#include <sys/shm.h>

#include "transport/host_memory.h"

/* Less is not worth the messages that sharing takes. */
enum { LEAST_SHARED_BYTES = 1 << 20 };

enum { HEAD_BYTES = 64, NO_SEGMENT = -1 };

/* In another container the same id is another segment, so each begins with a random token. */
typedef struct {
    int id;
    uint64_t token;
} Invitation;

static uint64_t *attach(int id, int flags) {
    void *segment = id == NO_SEGMENT ? NULL : shmat(id, NULL, flags);
    return (intptr_t)segment == -1 ? NULL : segment;
}

static Invitation create_segment(HostBlock *block) {
    uint64_t token;
    if (getentropy(&token, sizeof token) != 0)
        return (Invitation){.id = NO_SEGMENT};
    const int id = shmget(IPC_PRIVATE, (size_t)(HEAD_BYTES + block->bytes), 0600);
    uint64_t *segment = block->segment = attach(id, 0);
    /* Linux keeps it open to others until its last user ends, even by `kill -9`. */
    if (id != NO_SEGMENT)
        shmctl(id, IPC_RMID, NULL);
    if (segment)
        *segment = token;
    return (Invitation){segment ? id : NO_SEGMENT, token};
}

static void join_segment(HostBlock *block, Invitation invitation) {
    uint64_t *segment = attach(invitation.id, SHM_RDONLY);
    block->is_borrowed = segment && *segment == invitation.token;
    if (block->is_borrowed)
        block->segment = segment;
    else if (segment)
        shmdt(segment);
}

static Status share_within_hosts(Transport *transport, HostBlock *block) {
    Transport host;
    const Status status = transport_split_by_host(transport, &host);
    if (status == PNSIM_OK && host.ranks > 1) {
        Invitation invitation = host.rank == 0 ? create_segment(block) : (Invitation){0};
        transport_broadcast(&host, 0, &invitation, sizeof invitation);
        if (host.rank > 0)
            join_segment(block, invitation);
    }
    transport_close(&host);
    return status;
}

Status host_block_open(Transport *transport, const char *what, int64_t bytes, HostBlock *block) {
    *block = (HostBlock){.bytes = bytes};
    if (bytes >= LEAST_SHARED_BYTES)
        TRY(share_within_hosts(transport, block));
    TRY(host_memory_check(transport, what, block->is_borrowed ? 0 : (double)bytes));
    block->memory =
        block->segment ? (char *)block->segment + HEAD_BYTES : arena_alloc(&block->arena, bytes, 1);
    return transport_agree(transport, block->memory ? PNSIM_OK : PNSIM_FAILED);
}

Status host_block_spread(Transport *transport, HostBlock *block) {
    if (block->bytes < LEAST_SHARED_BYTES) {
        transport_broadcast(transport, 0, block->memory, block->bytes);
        return PNSIM_OK;
    }
    Transport alike;
    const Status status = transport_split(transport, block->is_borrowed, &alike);
    if (status == PNSIM_OK && !block->is_borrowed)
        transport_broadcast(&alike, 0, block->memory, block->bytes);
    transport_close(&alike);
    return transport_agree(transport, status); /* which also keeps readers until it is filled */
}

void host_block_close(HostBlock *block) {
    if (block->segment)
        shmdt(block->segment);
    arena_free(&block->arena);
    *block = (HostBlock){0};
}
