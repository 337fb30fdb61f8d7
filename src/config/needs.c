/* The `need` in the table of keys says whether a key has any effect on a config. */
#include "config/idle_keys.h"

#include <string.h>

#include "config/targets.h"

static bool is_one_of(const char *text, const char *const *words) {
    while (*words && strcmp(*words, text) != 0)
        words++;
    return *words != NULL;
}

static bool is_generated(const Config *config) {
    return is_one_of(config->data.source, key_at(key_named("data.source"))->words) &&
           strcmp(config->data.source, "characters") != 0;
}

static bool has_validation_share(const Config *config) {
    return config->data.validation && text_to_share(config->data.validation, &(double){0});
}

/* Where data.source is unset, a program may be handing over rows of its own. */
static bool reads_rows(const Config *config) {
    const DataConfig *data = &config->data;
    return !config_is_set(config, &data->source) || !is_generated(config) || data->label_file ||
           data->test || (data->validation && !has_validation_share(config));
}

static bool has_grid_search(const Config *config) {
    const ChoiceList *searches = &config->kohonen.winner;
    for (int level = 0; config->model == MODEL_KOHONEN && level < searches->count; level++)
        if (searches->items[level] == SEARCH_GRID)
            return true;
    return false;
}

static bool has_groups_of_rows(const Config *config) {
    const BackpropConfig *backprop = &config->backprop;
    if (!machine_learns(&config->machine))
        return true;
    if (config->model == MODEL_BACKPROP)
        return backprop->pipeline && backprop->accumulate > backprop->replicas;
    return config->model == MODEL_KOHONEN && config->kohonen.training == TRAINING_BATCH;
}

/* A category network's format may follow from its data. */
static bool may_compute_in(const Config *config, bool is_float) {
    return config->model == MODEL_CATEGORY ||
           (config->model == MODEL_KOHONEN ? config->kohonen.format : config->backprop.format)
                   .is_float == is_float;
}

static const LevelConfig *level_of(const Config *config, const Key *key) {
    return &config->machine.levels[key->level - 1];
}

/* An unset topology is the winner search's own. */
static bool has_topology(const Config *config, const Key *key, const char *const *names) {
    const LevelConfig *level = level_of(config, key);
    if (config_is_set(config, &level->topology))
        return is_one_of(config_word(config, &level->topology), names);
    return has_grid_search(config) && is_one_of("mesh", names);
}

static bool has_limited_width(const Config *config, const Key *key) {
    const LevelConfig *level = level_of(config, key);
    return level->width != UNLIMITED || config_is_set(config, &level->gb_per_s);
}

static const char *unless(bool is_met, const char *need) {
    return is_met ? NULL : need;
}

static const char *unmet(const Config *config, const Key *key, Need need) {
    switch (need) {
    case NEED_NOTHING:
        break;
    case NEED_GENERATED_SOURCE:
        return unless(is_generated(config), "a generated data.source");
    case NEED_ANY_DIMS:
        return unless(is_one_of(config->data.source, WORDS("uniform", "centered")),
                      "data.source: uniform or centered");
    case NEED_EPOCHS:
        return unless(strcmp(config->data.source, "arm") != 0,
                      "a source that has epochs (arm has none)");
    case NEED_DATA_FILE:
        return unless(reads_rows(config), "a data file");
    case NEED_VALIDATION_SHARE:
        return unless(has_validation_share(config), "a share in data.validation");
    case NEED_CHECKS:
        return unless(config_makes_checks(config), "a target or stop.every");
    case NEED_MAP:
        return unless(config->model == MODEL_KOHONEN, "model: kohonen");
    case NEED_SHIFT_RULE:
        return unless(config->kohonen.rule == RULE_SHIFT, "kohonen.rule: shift");
    case NEED_RADIUS_RULE:
        return unless(config->kohonen.rule != RULE_SHIFT, "kohonen.rule: bubble or gaussian");
    case NEED_ONLINE_RADIUS_RULE:
        return unless(config->kohonen.rule != RULE_SHIFT &&
                          config->kohonen.training == TRAINING_ONLINE,
                      "online training under kohonen.rule: bubble or gaussian");
    case NEED_BATCH_TRAINING:
        return unless(config->kohonen.training == TRAINING_BATCH, "kohonen.training: batch");
    case NEED_SHORTLIST:
        return unless(config->model == MODEL_KOHONEN && has_shortlist(&config->kohonen),
                      "kohonen.shortlist.block");
    case NEED_EUCLIDEAN_METRIC:
        return unless(config->kohonen.metric == METRIC_EUCLIDEAN, "kohonen.metric: euclidean");
    case NEED_GRID_SEARCH:
        return unless(has_grid_search(config) && !has_shortlist(&config->kohonen),
                      "kohonen.winner: grid, and no shortlist");
    case NEED_THRESHOLD_RULE: /* A program's own rule is handed the threshold too. */
        return unless(!is_one_of(config->backprop.propagation,
                                 WORDS("exact", "sign", "mirror", "partial-sum", "random")),
                      "backprop.propagation: threshold");
    case NEED_REPLICAS:
        return unless(config->backprop.replicas > 1, "backprop.replicas above 1");
    case NEED_ANY_REPLICAS:
        return unless(*config_replicas(config) > 1, "more than one replica");
    case NEED_SIGN_GRADIENT:
        return unless(config->backprop.gradient == GRADIENT_SIGN, "backprop.gradient: sign");
    case NEED_THRESHOLD_GRADIENT:
        return unless(config->backprop.gradient == GRADIENT_THRESHOLD,
                      "backprop.gradient: threshold");
    case NEED_TOP_K_GRADIENT:
        return unless(config->backprop.gradient == GRADIENT_TOP_K, "backprop.gradient: top-k");
    case NEED_GROUPS_OF_ROWS:
        return unless(
            has_groups_of_rows(config),
            "inference, a batch map, or backprop.pipeline with more rows in a group than replicas");
    case NEED_RANDOM_INIT:
        return unless(config->backprop.init.kind == INIT_RANDOM, "backprop.init: random");
    case NEED_NORMALIZED_INPUTS:
        return unless(config->category.inputs == CATEGORY_NORMALIZED,
                      "category.inputs: normalized");
    case NEED_FIXED_POINT:
        return unless(may_compute_in(config, false), "a fixed-point format");
    case NEED_FLOAT:
        return unless(may_compute_in(config, true), "the format float");
    case NEED_ROOT_FORM:
        return unless(config->model == MODEL_KOHONEN && config->kohonen.distance_form == FORM_ROOT,
                      "kohonen.distance_form: root");
    case NEED_PACKET_TIMING:
        return unless(config->machine.timing != TIMING_BOUND, "machine.timing: packet");
    case NEED_TRACE:
        return unless(config->machine.prices_trace, "a message trace to price");
    case NEED_MEMORY_BY_SIZE:
        return unless(config->machine.pj.memory == BY_SIZE, "machine.pj.memory: by-size");
    case NEED_SLOW_CELLS:
        return unless(config->machine.cells == CELLS_AUTO ||
                          config->machine.cells == CELLS_LOW_LEAKAGE,
                      "machine.cells: auto or low-leakage");
    case NEED_MESH:
        return unless(has_topology(config, key, WORDS("mesh", "torus")),
                      "a mesh or torus at that level");
    case NEED_FAT_TREE:
        return unless(has_topology(config, key, WORDS("fat-tree")), "a fat tree at that level");
    case NEED_LIMITED_WIDTH:
        return unless(has_limited_width(config, key), "a limited width at that level");
    case NEED_LIMITED_BUFFER:
        return unless(level_of(config, key)->buffer != UNLIMITED && has_limited_width(config, key),
                      "a limited buffer and width at that level");
    case NEED_SEVERAL_CHIPS:
        return unless(config->machine.level_names.count > 0 ||
                          config_is_set(config, &config->machine.levels[0].size),
                      "machine.pns_per_chip");
    case NEED_DEAD_PARTS:
        return unless(has_dead_parts(&config->faults), "dead PNs, chips or links");
    case NEED_FAULTS:
        return unless(has_dead_parts(&config->faults) || config->faults.lost_messages > 0,
                      "dead parts or lost messages");
    case NEED_WEIGHT_MESSAGES:
        return unless(
            config->model == MODEL_BACKPROP &&
                !is_one_of(config->backprop.propagation, WORDS("mirror", "partial-sum", "random")),
            "model: backprop, with a propagation rule that sends weights");
    }
    return NULL;
}

const char *config_unmet_need(const Config *config, const Key *key) {
    const char *chips = key->level > 1 ? unmet(config, key, NEED_SEVERAL_CHIPS) : NULL;
    return chips ? chips : unmet(config, key, key->need);
}
