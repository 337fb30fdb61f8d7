/* A network's random first weights. */
#include "base/random.h"
#include "models/backprop/defaults.h"
#include "models/backprop/network.h"

static void draw_layer(const Config *config, int layer, double range, Matrix *weights) {
    const Area held = weights->held;
    for (int64_t node = held.nodes.first; node < range_end(held.nodes); node++)
        for (int64_t input = 0; input < held.inputs.count; input++) {
            const double unit =
                random_unit(config->seed, RANDOM_INIT, layer, node * held.inputs.count + input);
            matrix_set(weights, node, input,
                       word_from_real((2 * unit - 1) * range, config->backprop.format));
        }
}

/* Else the first updates, which only find the targets' means, can silence the hidden nodes. */
static void start_outputs_at_means(Network *network) {
    enum { MOST_TARGETS_READ = 1 << 24 };
    const Rows *rows = network->setup.rows;
    Matrix *weights = &network_top(network)->own.weights;
    const int64_t outputs = network_top(network)->outputs.count;
    const int64_t stride = divide_up(rows->count * outputs, MOST_TARGETS_READ);
    for (int64_t node = weights->held.nodes.first; node < range_end(weights->held.nodes); node++) {
        double sum = 0.5, count = 1; /* a row at 1/2 keeps the mean away from 0 and 1 */
        for (int64_t row = 0; row < rows->count; row += stride, count++)
            sum += fmin(fmax(rows->unrounded_targets[row * outputs + node], 0), 1);
        matrix_set(weights, node, weights->held.inputs.count - 1,
                   word_from_real(log(sum / (count - sum)), network->arithmetic.format));
    }
}

void backprop_randomise(Model *model) {
    Network *network = (Network *)model;
    const Config *config = network->setup.config;
    const NetworkShape shape = network_shape(config, network->setup.schema);
    const bool is_given = config_is_set(config, &config->backprop.init_range);
    for (int layer = 0; layer < network->layers; layer++)
        draw_layer(config, layer,
                   is_given ? config->backprop.init_range
                            : usual_init_range(&config->backprop, &shape, layer),
                   &network->stages[layer].own.weights);
    if (!is_given && !follows_thesis(&config->backprop))
        start_outputs_at_means(network);
}
