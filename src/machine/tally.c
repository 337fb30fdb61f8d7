#include "machine/tally.h"

Status tally_create(int64_t links, Arena *arena, Tally *tally) {
    *tally = (Tally){.first_group = INT64_MAX};
    TRY(ARENA_NEW(arena, tally->changes, links + 1));
    TRY(ARENA_NEW(arena, tally->marks, links / 64 + 1));
    return ARENA_NEW(arena, tally->groups, links / 4096 + 1);
}
