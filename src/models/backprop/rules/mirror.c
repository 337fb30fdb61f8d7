/* A hidden node's PN hears the deltas anyway, so it repeats each update on its own copies. */
#include "models/backprop/rule.h"

static Status create(FanOut *fan_out) {
    return fan_out_create_copies(fan_out, true);
}

static void hand_out(FanOut *fan_out) {
    Layer *above = fan_out->above, *copies = fan_out->copies;
    block_send(&fan_out->blocks, &above->weights, &copies->weights);
    block_send(&fan_out->blocks, &above->momentum, &copies->momentum);
    if (above->arithmetic->accumulates)
        block_send(&fan_out->blocks, layer_sums(above), layer_sums(copies));
}

static void learned(FanOut *fan_out, const Lesson *lesson, int64_t presentation) {
    (void)presentation;
    fan_out->copies->arithmetic->kernels->learn(fan_out->copies, lesson);
}

const PropagationRule mirror_rule = {
    .name = "mirror",
    .traits = {.sending = SEND_NEVER, .mirrors = true, .needs_setup = true},
    .steps = &(const RuleSteps){.create = create, .hand_out = hand_out, .learned = learned},
};
