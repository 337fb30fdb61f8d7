/* A text from rank 0 to the others. */
#ifndef RUN_SHARE_TEXT_H
#define RUN_SHARE_TEXT_H

#include "base/arena.h"
#include "transport/transport.h"

/* Collective. Gives every rank a copy of rank 0's text, which may be NULL. */
Status share_text(Transport *transport, Arena *arena, const char **text);

#endif
