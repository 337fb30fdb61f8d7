/* Starting, resuming, and a batch of presentations. */
#include "models/backprop/defaults.h"
#include "models/backprop/network.h"

/* Weights stand still within a group, so its rows go forward in blocks. */
static void present(Network *network, const Batch *batch) {
    const NetworkState *course = &network->course;
    const int64_t group = network->setup.config->backprop.accumulate;
    const int64_t *order = batch->order + (course->presented - batch->first);
    const int64_t in_batch = batch->first + batch->count - course->presented;
    const int64_t in_group = group == 1 ? 1 : group - course->presented % group;
    const int64_t count = min64(min64(in_batch, in_group), network->block);
    begin_rows(network, batch->rows, order, count);
    for (int64_t place = 0; place < count && (place == 0 || !course->converged); place++) {
        const int64_t presentation = course->presented;
        count_presentation(network, find_deltas(network, batch->rows, order[place], place,
                                                network->squared_errors));
        const bool has_next = group == 1 && in_batch > 1 && !course->converged;
        learn_deltas(network, presentation, place, place + 1 == in_group,
                     has_next ? offer_preview(network, batch->rows, order[1]) : NULL);
    }
}

static void hand_out(Network *network) {
    replicas_take_state(network);
    for (int layer = 0; network->rule->steps->hand_out && layer < network->layers - 1; layer++)
        network->rule->steps->hand_out(&network->stages[layer].fan_out);
    teams_account(&network->teams);
}

Status backprop_start(Model *model) {
    Network *network = (Network *)model;
    const Config *config = network->setup.config;
    if (is_between(config->presentations, 1, config->backprop.accumulate - 1))
        return CONFIG_INVALID(config, &config->backprop.accumulate,
                              "the run ends after %lld presentations, before its first update of "
                              "%lld rows, so nothing would be learned",
                              (long long)config->presentations,
                              (long long)config->backprop.accumulate);
    notice_derived_activation(config);
    for (int layer = 0; network->rule->steps->reset && layer < network->layers - 1; layer++)
        network->rule->steps->reset(&network->stages[layer].fan_out);
    hand_out(network);
    return PNSIM_OK;
}

Status backprop_resume(Model *model) {
    Network *network = (Network *)model;
    TRY(backprop_check_state(network));
    hand_out(network);
    return PNSIM_OK;
}

Status backprop_lose_nodes(Model *model) {
    lost_nodes_mark((Network *)model);
    hand_out((Network *)model);
    return PNSIM_OK;
}

/* Leaves nothing in flight, and every rank with the same state. */
static Status end_batch(Network *network) {
    Transport *transport = network->setup.transport;
    transport_reduce(transport, REDUCE_MAX, network->last_moved, network->layers);
    if (network->rule->traits.sending != SEND_WHEN_DUE)
        return PNSIM_OK;
    layer_broadcast(&network->broadcast, network->stages->slices, NULL, 0, 0);
    receive_copies(network);
    network->broadcast.notes[transport->rank] = 0;
    return transport_agree(network->teams.world, arena_status(network->parcels.arena));
}

Status backprop_train(Model *model, const Batch *batch, Progress *progress) {
    Network *network = (Network *)model;
    NetworkState *course = &network->course;
    const bool has_replicas = network->setup.config->backprop.replicas > 1;
    course->presented = batch->first;
    *progress = (Progress){0};
    while (progress->presented < batch->count && !progress->converged) {
        if (has_replicas)
            replicas_present(network, batch);
        else
            present(network, batch);
        *progress = (Progress){course->presented - batch->first, course->converged};
    }
    const Status status = end_batch(network);
    teams_account(&network->teams);
    return status;
}
