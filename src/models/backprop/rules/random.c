/* Feedback alignment: the copies are fixed random values between -1 and 1, and nothing is sent. */
#include "base/random.h"
#include "models/backprop/rule.h"

static Status create(FanOut *fan_out) {
    TRY(fan_out_create_copies(fan_out, false));
    fan_out->shift = fan_out_unit_shift(fan_out);
    const Area wanted = fan_out->wanted;
    for (int64_t hidden = wanted.inputs.first; hidden < range_end(wanted.inputs); hidden++)
        for (int64_t node = 0; node < wanted.nodes.count; node++) {
            const double unit = random_unit(fan_out->setup->config->seed, RANDOM_FEEDBACK,
                                            fan_out->layer, hidden * wanted.nodes.count + node);
            matrix_set(&fan_out->copies->weights, node, hidden,
                       word_from_real(2 * unit - 1, fan_out->format));
        }
    return PNSIM_OK;
}

const PropagationRule random_rule = {
    .name = "random",
    .traits = {.sending = SEND_NEVER},
    .steps = &(const RuleSteps){.create = create},
};
