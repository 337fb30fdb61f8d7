/* These are the settings and the table of functions of category learning (thesis chapter 6). */
#include "models/category/classifier.h"
#include "models/category/plan.h"

/* Training ends by itself, as a rule within ten epochs. */
enum { MOST_EPOCHS = 1000 };

/* Keeps a raw factor below 2^53, where a double is exact. */
static const double least_cosine_for_length = 1e-6;

static Status category_encoding(Config *config, Encoding *encoding) {
    const bool bipolar = config->category.inputs == CATEGORY_BIPOLAR;
    if (bipolar)
        CONFIG_DERIVE(config, data.scale, SCALE_NONE);
    if (bipolar && config->data.scale != SCALE_NONE)
        return CONFIG_INVALID(config, &config->data.scale,
                              "bipolar inputs cannot be scaled; set it to none");
    *encoding = (Encoding){.format = category_format(&config->category),
                           .treatment = category_treatment(&config->category),
                           .needs_labels = true};
    return PNSIM_OK;
}

static Status category_resolve(Config *config, const Schema *schema, int64_t *nodes) {
    if (config->category.adjust == ADJUST_LENGTH &&
        config->category.threshold < least_cosine_for_length)
        return CONFIG_INVALID(
            config, &config->category.threshold,
            "must be at least %g, because 'category.adjust: length' divides by it",
            least_cosine_for_length);
    CONFIG_DERIVE(config, category.format, normalized_format(schema->scale));
    CONFIG_DERIVE(config, presentations, MOST_EPOCHS * schema->rows);
    CONFIG_DERIVE(config, record.trace_every, schema->rows);
    *nodes = schema->rows; /* a row becomes a prototype once at most, so none shares a PN */
    return PNSIM_OK;
}

static WeightLayout category_layout(const Config *config) {
    const CategoryConfig *keys = &config->category;
    return (WeightLayout){.class_array = "weights/classes",
                          .format = keys->format,
                          .word_bits =
                              keys->inputs == CATEGORY_BIPOLAR ? 1 : format_bits(keys->format)};
}

/* It stops after an epoch that changes nothing. */
static bool category_converges_by_itself(const Config *config) {
    (void)config;
    return true;
}

/* The array may fill up. */
static bool category_learns_by_machine(const Config *config) {
    return config_is_set(config, &config->category.prototypes_per_pn);
}

/* The array starts empty, and no PN needs to learn anything first. */
static Status category_start(Model *model) {
    (void)model;
    return PNSIM_OK;
}

const ModelKind category_model = {
    .encoding = category_encoding,
    .resolve = category_resolve,
    .plan = category_plan,
    .host_bytes = category_host_bytes,
    .layout = category_layout,
    .converges_by_itself = category_converges_by_itself,
    .learns_by_machine = category_learns_by_machine,
    .create = category_create,
    .list = category_list,
    .start = category_start,
    .lose_nodes = category_lose_nodes,
    .train = category_train,
    .probe = category_probe,
    .evaluate = category_evaluate,
    .inspect = category_inspect,
    .outputs = category_outputs,
    .apply = category_apply,
};
