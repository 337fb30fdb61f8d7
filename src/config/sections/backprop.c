#include "config/config.h"

const Key backprop_keys[] = {
    {KEY(backprop.hidden, KEY_INTEGERS, CHANGES_LEARNING), .fallback = "[30]", .least = 1,
     .most = 16e6, .meaning = "The number of nodes in each hidden layer."},
    {KEY(backprop.activation, KEY_CHOICE, CHANGES_LEARNING), .fallback = "relu",
     .words = WORDS("sigmoid", "relu"),
     .meaning = "The activation function of the hidden nodes. Output nodes are sigmoids. If you "
                "set a rate that is too high for `relu`, and neither this key nor `loss`, both "
                "take the thesis's values."},
    {KEY(backprop.loss, KEY_CHOICE, CHANGES_LEARNING), .fallback = "cross-entropy",
     .words = WORDS("squared", "cross-entropy"),
     .meaning = "The error that training reduces. The thesis has `squared`, with `sigmoid`."},
    {KEY(backprop.format, KEY_FORMAT, CHANGES_LEARNING), .fallback = "Q3.12",
     .meaning = "The number format of weights and momentum."},
    {KEY(backprop.activation_bits, KEY_INTEGER, CHANGES_LEARNING), .need = NEED_FIXED_POINT,
     .fallback = "8", .least = 4, .most = 16,
     .meaning = "The number of bits in an input, an activation or a target."},
    {KEY(backprop.delta_bits, KEY_INTEGER, CHANGES_LEARNING), .need = NEED_FIXED_POINT,
     .derived = "12; 8 for the thesis's activation and loss", .least = 4, .most = 16,
     .meaning = "The number of bits in a delta, which is a node's error term."},
    {KEY(backprop.rate_bits, KEY_INTEGER, CHANGES_LEARNING), .need = NEED_FIXED_POINT,
     .derived = "16, and one more for each halving of the rate below 1/256", .least = 16,
     .most = 40, .meaning = "The number of fraction bits in the rate."},
    {KEY(backprop.rounding, KEY_CHOICE, CHANGES_LEARNING), .need = NEED_FIXED_POINT,
     .fallback = "nearest", .words = rounding_words,
     .meaning = "How a weight's change is rounded."},
    {KEY(backprop.rate, KEY_SCHEDULE, CHANGES_LEARNING),
     .derived = "chosen from the network, the data and `accumulate`", .most = 1000, .live = true,
     .meaning = "The learning rate."},
    {KEY(backprop.momentum, KEY_SCHEDULE, CHANGES_LEARNING),
     .derived = "0.875 for relu, and 0.5 for sigmoid", .most = 1, .live = true,
     .meaning = "The share of a weight's last change that is added to its next change. It must be "
                "below 1."},
    {KEY(backprop.propagation, KEY_TEXT, CHANGES_LEARNING), .fallback = "exact",
     .meaning = "How a hidden node gets the values of its outgoing weights, which the next layer "
                "holds. The built-in rules are exact, sign, threshold, mirror, partial-sum and "
                "random. With partial-sum in float, the weights' last bits depend on the machine."},
    {KEY(backprop.threshold, KEY_REAL, CHANGES_LEARNING), .need = NEED_THRESHOLD_RULE,
     .fallback = "0.1", .most = 1e9, .live = true,
     .meaning = "For `propagation: threshold`: a weight is sent again when it differs from the "
                "hidden node's copy by more than this."},
    {KEY(backprop.accumulate, KEY_INTEGER, CHANGES_LEARNING), .fallback = "1", .least = 1,
     .most = 1e9,
     .meaning = "The number of presentations per weight update. Their gradients are summed."},
    {KEY(backprop.replicas, KEY_INTEGER, CHANGES_LEARNING), .fallback = "1", .least = 1,
     .most = MOST_REPLICAS,
     .meaning = "The number of copies of the network. The copies share the PNs equally and take "
                "the rows in turn."},
    {KEY(backprop.all_reduce, KEY_CHOICE, CHANGES_PRICE), .need = NEED_REPLICAS, .fallback = "ring",
     .words = WORDS("ring", "tree", "halving"),
     .meaning = "The pattern of messages by which the replicas add up their gradients."},
    {KEY(backprop.gradient, KEY_CHOICE, CHANGES_LEARNING), .fallback = "exact",
     .words = WORDS("exact", "sign", "threshold", "top-k"),
     .meaning = "How a replica compresses the gradients that it sends. It keeps what it does not "
                "send, and adds that to its next gradients."},
    {KEY(backprop.stripes, KEY_BOOLEAN, CHANGES_LEARNING), .need = NEED_SIGN_GRADIENT,
     .fallback = "true",
     .meaning = "For `gradient: sign`: whether each replica adds up the signs of some nodes, and "
                "hands out the signs of their totals. Otherwise all signs go to all replicas."},
    {KEY(backprop.gradient_threshold, KEY_REAL, CHANGES_LEARNING), .need = NEED_THRESHOLD_GRADIENT,
     .derived = "1.5 / (f sqrt(replicas)), where f is the most weights of any node; a sixth of "
                "that for relu with real targets",
     .most = 1e6, .live = true,
     .meaning = "For `gradient: threshold`: a gradient is sent when the weight change that it asks "
                "for is larger than this."},
    {KEY(backprop.top_k, KEY_INTEGER, CHANGES_LEARNING), .need = NEED_TOP_K_GRADIENT,
     .derived = "a sixteenth of each node's weights, rounded up", .least = 1, .most = 16e6 + 1,
     .meaning = "For `gradient: top-k`: the number of gradients per node that a replica sends."},
    {KEY(backprop.pipeline, KEY_BOOLEAN, CHANGES_PRICE), .fallback = "true",
     .meaning = "Whether several rows of an `accumulate` group may be in flight at once."},
    {KEY(backprop.noise_bits, KEY_INTEGER, CHANGES_LEARNING), .fallback = "0", .most = 23,
     .meaning = "This many of the lowest bits of each weight are set at random after an update."},
    {KEY(backprop.guard_bits, KEY_INTEGER, CHANGES_LEARNING), .need = NEED_FIXED_POINT,
     .derived = "as many as still leave room for a large change", .most = 22,
     .meaning = "For fixed point: extra fraction bits in the momentum, where changes too small for "
                "a weight can add up. 0 gives the thesis's arithmetic."},
    {KEY(backprop.delta_limit, KEY_REAL, CHANGES_LEARNING), .fallback = "0", .most = 1,
     .live = true, .meaning = "For float: a delta smaller than this becomes zero."},
    {KEY(backprop.epsilon, KEY_REAL, CHANGES_LEARNING),
     .derived = "0.4 if the data has labels and backprop.stop has no target; otherwise 0",
     .most = 1, .live = true,
     .meaning = "Training has converged, and stops, when every output's error stays below this. "
                "With 0, this rule is off."},
    STOP_ERROR_KEY(backprop.stop.rms_error, 1e300),
    STOP_KEYS(backprop.stop),
    {KEY(backprop.init, KEY_INIT, CHANGES_LEARNING), .fallback = "random",
     .meaning = "The first weights. Give `random`, a result file, or one table per layer with the "
                "bias in the last column."},
    {KEY(backprop.init_range, KEY_REAL, CHANGES_LEARNING), .need = NEED_RANDOM_INIT,
     .derived = "chosen for each layer from its number of inputs", .most = 1e6,
     .meaning = "Random first weights lie between minus this value and plus this value."},
    {0},
};
