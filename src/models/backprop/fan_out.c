/* What the propagation rules share. */
#include "models/backprop/rule.h"

Status fan_out_create_copies(FanOut *fan_out, bool learns) {
    Arena *arena = fan_out->setup->arena;
    TRY(ARENA_NEW(arena, fan_out->copies, 1));
    return layer_create(fan_out->above->arithmetic, fan_out->wanted, learns, arena,
                        fan_out->copies);
}

Status fan_out_create_record(const FanOut *fan_out, Matrix **record) {
    const Matrix *weights = &fan_out->above->weights;
    const Area without_bias = {weights->held.nodes, {0, weights->held.inputs.count - 1}};
    TRY(ARENA_NEW(fan_out->setup->arena, *record, 1));
    return matrix_create(without_bias, weights->cell_bytes, fan_out->setup->arena, *record);
}

Status fan_out_create_held(FanOut *fan_out) {
    fan_out->held = &fan_out->copies->weights;
    return fan_out->setup->transport->ranks == 1 ? PNSIM_OK
                                                 : fan_out_create_record(fan_out, &fan_out->held);
}

void fan_out_send_held(FanOut *fan_out) {
    block_send(&fan_out->blocks, fan_out->held ? fan_out->held : &fan_out->above->weights,
               &fan_out->copies->weights);
}

MessageLoss fan_out_loss(const FanOut *fan_out, int64_t presentation) {
    const FaultsConfig *faults = &fan_out->setup->config->faults;
    if (!fan_out->loses_messages)
        return (MessageLoss){0};
    return (MessageLoss){
        update_key(faults->seed, RANDOM_LOST_MESSAGES, presentation, fan_out->layer),
        llround(ldexp(faults->lost_messages, 32))};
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
