/* What resuming a run and resuming a study have in common. */
#ifndef RUN_RESUME_H
#define RUN_RESUME_H

#include "base/arena.h"
#include "transport/transport.h"

/* Collective. Gives every rank a copy of rank 0's text, which may be NULL. */
Status share_text(Transport *transport, Arena *arena, const char **text);

#endif
