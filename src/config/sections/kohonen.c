#include "config/config.h"

static const char *const metric_words[] = {"euclidean", "manhattan", "chessboard", NULL};

const Key kohonen_keys[] = {
    {KEY(kohonen.map, KEY_INTEGERS, CHANGES_LEARNING),
     .derived = "chosen from the number and spread of the rows", .least = 1, .most = 1e9,
     .meaning = "The number of nodes on each axis of the map. Node numbers run fastest along the "
                "last axis."},
    {KEY(kohonen.lattice, KEY_CHOICE, CHANGES_LEARNING), .fallback = "rectangular",
     .words = WORDS("rectangular", "hexagonal"),
     .meaning = "How the nodes are arranged. A hexagonal map has two axes, and its odd rows are "
                "shifted by half a cell."},
    {KEY(kohonen.wrap, KEY_BOOLEAN, CHANGES_LEARNING), .fallback = "false",
     .meaning = "Whether each axis wraps around, so that its two ends are neighbours."},
    {KEY(kohonen.grid_distance, KEY_CHOICE, CHANGES_LEARNING),
     .derived = "manhattan; euclidean on a hexagonal lattice", .words = metric_words,
     .meaning = "How the distance on the map between a node and the winner is measured."},
    {KEY(kohonen.format, KEY_FORMAT, CHANGES_LEARNING), .fallback = "U0.16",
     .meaning = "The number format of inputs and weights."},
    {KEY(kohonen.rounding, KEY_CHOICE, CHANGES_LEARNING), .need = NEED_FIXED_POINT,
     .fallback = "nearest", .words = rounding_words,
     .meaning = "How the change of a weight is rounded."},
    {KEY(kohonen.metric, KEY_CHOICE, CHANGES_LEARNING), .fallback = "euclidean",
     .words = metric_words,
     .meaning = "How the distance between an input and a node's weights is measured."},
    {KEY(kohonen.distance_form, KEY_CHOICE, CHANGES_PRICE), .need = NEED_EUCLIDEAN_METRIC,
     .fallback = "squared", .words = WORDS("squared", "root", "dot"),
     .meaning = "How a PN computes a Euclidean distance: as a sum of squares, as the root of that "
                "sum, or from a dot product (thesis equations 7.4, 7.1 and 7.5)."},
    {KEY(kohonen.distance_bits, KEY_INTEGER, CHANGES_LEARNING), .fallback = "exact",
     .words = WORDS("exact"), .least = 1, .most = 64,
     .meaning = "Nodes shorten each distance to a float of this many bits before they compare and "
                "send it."},
    {KEY(kohonen.rule, KEY_CHOICE, CHANGES_LEARNING), .fallback = "bubble",
     .words = WORDS("shift", "bubble", "gaussian"),
     .meaning = "The neighbourhood rule, which says how far the nodes near the winner move."},
    {KEY(kohonen.alpha, KEY_SCHEDULE, CHANGES_LEARNING), .need = NEED_SHIFT_RULE,
     .derived = "a ramp from 0 to 5 over the run", .most = 1e6, .live = true,
     .meaning = "For the shift rule: the winner moves 2^-alpha of the way to the input."},
    {KEY(kohonen.beta, KEY_SCHEDULE, CHANGES_LEARNING), .need = NEED_SHIFT_RULE, .fallback = "0",
     .most = 1e6, .live = true,
     .meaning = "For the shift rule: the steps of all nodes but the winner are shifted right by "
                "this many more bits."},
    {KEY(kohonen.stretch, KEY_SCHEDULE, CHANGES_LEARNING), .need = NEED_SHIFT_RULE,
     .derived = "1 if alpha or beta is set; otherwise chosen from the map's size", .least = 1,
     .most = 2e9, .live = true,
     .meaning = "For the shift rule: a node's step is halved each time its distance from the "
                "winner grows by this much."},
    {KEY(kohonen.rate, KEY_SCHEDULE, CHANGES_LEARNING), .need = NEED_ONLINE_RADIUS_RULE,
     .fallback = "{from: 0.5, to: 0.01}", .most = 2, .live = true,
     .meaning = "For the bubble and gaussian rules: the learning rate."},
    {KEY(kohonen.radius, KEY_SCHEDULE, CHANGES_LEARNING), .need = NEED_RADIUS_RULE,
     .derived = "chosen from the map's size", .most = 2e9, .live = true,
     .meaning = "For the bubble and gaussian rules: the radius of the neighbourhood."},
    {KEY(kohonen.init, KEY_INIT, CHANGES_LEARNING), .fallback = "random", .words = WORDS("pca"),
     .meaning = "The first weights. Give `random`, `pca` (the default for batch training), a "
                "result file, or a number or a table in the data's units."},
    {KEY(kohonen.winner, KEY_CHOICES, CHANGES_PRICE), .fallback = "chain",
     .words = WORDS("chain", "central", "tree", "bus", "grid"),
     .meaning = "How the PNs search for the winner. A list gives one search per level. In the LWTA "
                "paper, `chain` is called LWTA and `central` is called GWTA."},
    {KEY(kohonen.shortlist.block, KEY_INTEGER, CHANGES_LEARNING), .fallback = "none",
     .words = WORDS("none"), .least = 1, .most = 1e9,
     .meaning = "The map is cut into blocks of this many nodes per axis, and a search looks only "
                "into those whose middle nodes are nearest the row."},
    {KEY(kohonen.shortlist.keep, KEY_INTEGER, CHANGES_LEARNING), .need = NEED_SHORTLIST,
     .fallback = "4", .least = 1, .most = MOST_KEPT_BLOCKS,
     .meaning = "The number of blocks that a search looks into."},
    {KEY(kohonen.delay, KEY_INTEGER, CHANGES_LEARNING), .fallback = "0", .most = 1e6,
     .meaning = "The number of presentations between a winner search and its update."},
    {KEY(kohonen.training, KEY_CHOICE, CHANGES_LEARNING), .fallback = "online",
     .words = WORDS("online", "batch"),
     .meaning = "With `online`, nodes move after each row. With `batch`, they move to a weighted "
                "mean of a batch of rows."},
    {KEY(kohonen.batch, KEY_INTEGER, CHANGES_LEARNING), .need = NEED_BATCH_TRAINING,
     .derived = "one epoch", .least = 1, .most = MOST_PRESENTATIONS,
     .meaning = "For batch training: the number of rows per update."},
    {KEY(kohonen.replicas, KEY_INTEGER, CHANGES_PRICE), .fallback = "1", .least = 1,
     .most = MOST_REPLICAS,
     .meaning = "For batch training: the number of copies of the map. The copies share the PNs "
                "equally and take the rows in turn."},
    STOP_ERROR_KEY(kohonen.stop.quantization_error, 1e300),
    STOP_ERROR_KEY(kohonen.stop.topographic_error, 1),
    STOP_KEYS(kohonen.stop),
    {0},
};
