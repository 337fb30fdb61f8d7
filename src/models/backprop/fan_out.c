/* What the propagation rules share. */
#include "models/backprop/rule.h"

Status fan_out_create_copies(FanOut *fan_out, bool learns) {
    Arena *arena = fan_out->setup->arena;
    TRY(ARENA_NEW(arena, fan_out->copies, 1));
    return layer_create(fan_out->above->arithmetic, fan_out->wanted, learns, arena,
                        fan_out->copies);
}

/*
 * A ReLU passes an error on whole, so copies larger than the weights would make the deltas grow
 * from layer to layer. The weights start at about sqrt(2 / nodes) in size. A sigmoid's slope damps
 * them.
 */
int unit_copy_shift(ActivationKind activation, int64_t hidden_nodes) {
    return activation == ACTIVATION_RELU ? (int)max64(bits_for(hidden_nodes - 1) / 2, 2) : 0;
}

int fan_out_unit_shift(const FanOut *fan_out) {
    const Layer *above = fan_out->above;
    return unit_copy_shift(above->arithmetic->activation, above->weights.held.inputs.count - 1);
}
