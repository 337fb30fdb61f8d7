/* Every weight is sent at every update. */
#include "models/backprop/rule.h"

static Status create(FanOut *fan_out) {
    if (fan_out->setup->transport->ranks > 1)
        return fan_out_create_copies(fan_out, false);
    fan_out->copies = fan_out->above; /* a lone rank has the weights at hand */
    return PNSIM_OK;
}

static void hand_out(FanOut *fan_out) {
    block_send(&fan_out->blocks, &fan_out->above->weights, &fan_out->copies->weights);
}

static void learned(FanOut *fan_out, const Lesson *lesson, int64_t presentation) {
    (void)presentation;
    if (lesson->applies)
        hand_out(fan_out);
}

const PropagationRule exact_rule = {
    .name = "exact",
    .traits = {.sending = SEND_EVERY_UPDATE, .needs_setup = true},
    .steps = &(const RuleSteps){.create = create, .hand_out = hand_out, .learned = learned},
};
