/* What the propagation rules share. */
#include "models/backprop/rule.h"

Status fan_out_create_copies(FanOut *fan_out, bool learns) {
    Arena *arena = fan_out->setup->arena;
    TRY(ARENA_NEW(arena, fan_out->copies, 1));
    return layer_create(fan_out->above->arithmetic, fan_out->wanted, learns, arena,
                        fan_out->copies);
}
