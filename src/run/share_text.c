#include "run/share_text.h"

#include <string.h>

Status share_text(Transport *transport, Arena *arena, const char **text) {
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
