/* Every weight is sent at every update. */
#include "models/backprop/rule.h"

static Status create(FanOut *fan_out) {
    if (fan_out->loses_messages) {
        TRY(fan_out_create_copies(fan_out, false));
        return fan_out_create_held(fan_out);
    }
    if (fan_out->setup->transport->ranks > 1)
        return fan_out_create_copies(fan_out, false);
    fan_out->copies = fan_out->above; /* a lone rank has the weights at hand */
    return PNSIM_OK;
}

static void renew_held(FanOut *fan_out, MessageLoss loss) {
    const Matrix weights = fan_out->above->weights;
    Matrix held = *fan_out->held;
    for (int64_t node = held.held.nodes.first; node < range_end(held.held.nodes); node++)
        for (int64_t hidden = 0; hidden < held.held.inputs.count; hidden++)
            if (message_arrives(loss, node, hidden))
                matrix_set(&held, node, hidden, matrix_get(&weights, node, hidden));
}

static void reset(FanOut *fan_out) {
    if (fan_out->held)
        renew_held(fan_out, (MessageLoss){0});
}

static void learned(FanOut *fan_out, const Lesson *lesson, int64_t presentation) {
    if (!lesson->applies)
        return;
    if (fan_out->held)
        renew_held(fan_out, fan_out_loss(fan_out, presentation));
    fan_out_send_held(fan_out);
}

const PropagationRule exact_rule = {
    .name = "exact",
    .traits = {.sending = SEND_EVERY_UPDATE, .needs_setup = true},
    .steps = &(const RuleSteps){create, reset, fan_out_send_held, learned},
};
