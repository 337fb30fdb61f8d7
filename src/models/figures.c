/* Declares the metrics that the models make. */
#include "models/model.h"

enum { METRIC = IS_FINAL | IN_BRIEF };

const Figure metric_figures[] = {
    /* The names in this group are a user's labels, of which there may be any number. */
    {"metrics.prototypes_per_class*", "1", METRIC | IS_UNSHARED},
    /* Only the machine that trained would have the right value. */
    {"metrics.chips_in_use", "chips", METRIC | IS_UNSHARED},
    {"metrics.*quantization_error", "data units", METRIC},
    {"metrics.*accuracy", "1", METRIC | HIGH_IS_BEST | IS_SHARE},
    {"metrics.*r2", "1", METRIC | HIGH_IS_BEST},
    {"metrics.*topographic_error", "1", METRIC | IS_SHARE},
    {"metrics.shortlist_hit_rate", "1", METRIC | HIGH_IS_BEST | IS_SHARE},
    {"metrics.*_share", "1", METRIC | IS_SHARE},
    {"metrics.nodes_never_won", "nodes", METRIC},
    {"metrics.weights_at_limits", "weights", METRIC},
    {"metrics.*misclassified", "rows", METRIC},
    {"metrics.*unidentified", "rows", METRIC},
    {"metrics.*confused", "rows", METRIC},
    {"metrics.*", "1", METRIC},
    {0},
};
