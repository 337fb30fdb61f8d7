/* Rules that send a weight only when its copy should change. The sender keeps what it has sent. */
#include "models/backprop/rule.h"

static Status create(FanOut *fan_out) {
    /* Signs are whole numbers, so that 1 fits whatever the range of the weights. */
    if (fan_out->rule->watch == WATCH_SIGN && !fan_out->format.is_float)
        fan_out->format = (Format){.is_signed = true, .whole = 1};
    if (fan_out->rule->watch == WATCH_SIGN)
        fan_out->shift = fan_out_unit_shift(fan_out);
    TRY(fan_out_create_copies(fan_out, false));
    TRY(fan_out_create_held(fan_out));
    fan_out->sent = fan_out->held;
    return fan_out->loses_messages ? fan_out_create_record(fan_out, &fan_out->sent) : PNSIM_OK;
}

static double weight_of(const FanOut *fan_out, int64_t node, int64_t hidden) {
    const Layer *above = fan_out->above;
    return word_to_real(matrix_get(&above->weights, node, hidden), above->arithmetic->format);
}

static void reset(FanOut *fan_out) {
    const Area area = fan_out->sent->held;
    for (int64_t node = area.nodes.first; node < range_end(area.nodes); node++)
        for (int64_t hidden = 0; hidden < area.inputs.count; hidden++) {
            const double weight = weight_of(fan_out, node, hidden);
            const double copy = fan_out->rule->first ? fan_out->rule->first(weight) : weight;
            const Word word = word_from_real(copy, fan_out->format);
            matrix_set(fan_out->sent, node, hidden, word);
            matrix_set(fan_out->held, node, hidden, word);
        }
}

typedef struct {
    FanOut *fan_out;
    double threshold;
    int64_t presentation;
    MessageLoss loss;
} Review;

static void send(const Review *review, int32_t node, int32_t hidden, Word copy) {
    FanOut *fan_out = review->fan_out;
    const Transport *transport = fan_out->setup->transport;
    matrix_set(fan_out->sent, node, hidden, copy);
    if (fan_out->setup->events)
        event_log_add(fan_out->setup->events,
                      (Event){review->presentation, fan_out->layer, node, hidden});
    if (fan_out->held != fan_out->sent) {
        if (!message_arrives(review->loss, node, hidden))
            return;
        matrix_set(fan_out->held, node, hidden, copy);
    }
    const int rank = slices_rank(fan_out->blocks.below, transport->ranks, hidden);
    if (rank == transport->rank)
        matrix_set(&fan_out->copies->weights, node, hidden, copy);
    else
        sparse_send_add(fan_out->parcels, rank, (Parcel){fan_out->layer, node, hidden, copy});
}

static void send_if_due(void *context, int64_t node, int64_t hidden) {
    const Review *review = context;
    const FanOut *fan_out = review->fan_out;
    const Word held = matrix_get(fan_out->sent, node, hidden);
    const double copy = word_to_real(held, fan_out->format);
    const double wanted =
        fan_out->rule->follow(weight_of(fan_out, node, hidden), copy, review->threshold);
    if (wanted == copy)
        return;
    const Word rounded = word_from_real(wanted, fan_out->format);
    if (rounded.raw != held.raw)
        send(review, (int32_t)node, (int32_t)hidden, rounded);
}

static void learned(FanOut *fan_out, const Lesson *lesson, int64_t presentation) {
    if (!lesson->applies)
        return;
    const Arithmetic *arithmetic = fan_out->above->arithmetic;
    const int fraction = arithmetic->format.fraction;
    Review review = {fan_out, fan_out->setup->config->backprop.threshold, presentation,
                     fan_out_loss(fan_out, presentation)};
    if (!arithmetic->format.is_float)
        review.threshold = (double)quantize(review.threshold, fraction) / (1 << fraction);
    const Watch watch = {fan_out->rule->watch, review.threshold, send_if_due, &review};
    arithmetic->kernels->watch(fan_out->above, fan_out->sent, &watch);
}

const RuleSteps when_due_steps = {create, reset, fan_out_send_held, learned};
