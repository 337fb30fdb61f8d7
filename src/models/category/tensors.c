/* This is the network as the result file holds it. */
#include "models/category/classifier.h"

typedef enum { FIELD_WEIGHTS, FIELD_THRESHOLD, FIELD_CLASS, FIELD_FACTOR, FIELD_LOST } Field;

static double get_number(const Classifier *network, Field field, int64_t prototype) {
    if (field == FIELD_THRESHOLD)
        return network->set.thresholds[prototype];
    if (field == FIELD_LOST)
        return network->set.is_lost[prototype];
    const Prototype *held = &network->prototypes[prototype];
    return field == FIELD_CLASS ? held->class_number : held->factor;
}

static void put_number(Classifier *network, Field field, int64_t prototype, double number) {
    const double last_class = (double)network->setup.schema->classes.count - 1;
    if (field == FIELD_THRESHOLD)
        prototypes_set_threshold(&network->set, prototype, number);
    else if (field == FIELD_LOST)
        network->set.is_lost[prototype] = number != 0;
    else if (field == FIELD_CLASS) /* it indexes arrays, whatever a damaged file says */
        network->prototypes[prototype].class_number = (int32_t)fmax(0, fmin(number, last_class));
    else
        network->prototypes[prototype].factor = number;
}

static void get(const Tensor *tensor, Range rows, void *values) {
    const Classifier *network = tensor->owner;
    const Field field = (Field)tensor->index;
    for (int64_t at = 0; at < rows.count; at++) {
        if (field == FIELD_WEIGHTS)
            prototypes_get_weights(&network->set, rows.first + at,
                                   (Word *)values + at * tensor->columns);
        else if (tensor->element == ELEMENT_WORD)
            ((Word *)values)[at].real = (float)get_number(network, field, rows.first + at);
        else
            ((int64_t *)values)[at] = (int64_t)get_number(network, field, rows.first + at);
    }
}

static void put(const Tensor *tensor, Range rows, const void *values) {
    Classifier *network = tensor->owner;
    const Field field = (Field)tensor->index;
    for (int64_t at = 0; at < rows.count; at++) {
        if (field == FIELD_WEIGHTS) {
            prototypes_load_row(&network->set, 0, (const Word *)values + at * tensor->columns);
            classifier_set_weights(network, rows.first + at, 0);
        } else if (tensor->element == ELEMENT_WORD) {
            put_number(network, field, rows.first + at, ((const Word *)values)[at].real);
        } else {
            put_number(network, field, rows.first + at, (double)((const int64_t *)values)[at]);
        }
    }
}

static Status resize(Tensor *tensor, int64_t rows) {
    Classifier *network = tensor->owner;
    if (rows > network->limit)
        return INVALID("%s has %lld rows, but the array holds at most %lld prototypes",
                       tensor->path, (long long)rows, (long long)network->limit);
    TRY(classifier_reserve(network, rows));
    tensor->rows = network->count = rows;
    network->indexed = 0;
    network->is_sieve_fitted = false;
    return PNSIM_OK;
}

static Tensor per_prototype(Classifier *network, Field field, const char *path, const char *unit) {
    return (Tensor){.path = path,
                    .unit = unit,
                    .element = ELEMENT_INT64,
                    .rows = network->count,
                    .spread = true,
                    .share = network->share,
                    .in_snapshots = true,
                    .get = get,
                    .put = put,
                    .resize = resize,
                    .owner = network,
                    .index = field};
}

/* Floats, or raw integers that may outgrow a Word. */
static Tensor as_real(const Classifier *network, Tensor tensor, int fraction) {
    const Format format = network->set.shape.format;
    tensor.element = format.is_float ? ELEMENT_WORD : ELEMENT_INT64;
    tensor.format = format.is_float ? format : (Format){.is_signed = true, .fraction = fraction};
    return tensor;
}

void category_list(Model *model, TensorList *list) {
    Classifier *network = classifier_of(model);
    const PrototypeShape shape = network->set.shape;

    Tensor weights = per_prototype(network, FIELD_WEIGHTS, "weights/prototypes",
                                   shape.bipolar ? "bipolar input" : "normalized input");
    weights.element = ELEMENT_WORD;
    weights.format = shape.format;
    weights.columns = shape.inputs;
    tensor_add(list, weights);

    const Tensor thresholds = per_prototype(network, FIELD_THRESHOLD, "weights/thresholds",
                                            shape.bipolar ? "sum of products" : "cosine");
    tensor_add(list, as_real(network, thresholds, 2 * shape.format.fraction));
    tensor_add(list, per_prototype(network, FIELD_CLASS, "weights/classes", "class number"));
    if (network->setup.config->category.adjust == ADJUST_LENGTH) {
        const Tensor factors = per_prototype(network, FIELD_FACTOR, "weights/factors", "1/cosine");
        tensor_add(list, as_real(network, factors, FACTOR_FRACTION_BITS));
    }
    if (may_lose_nodes(network->setup.config)) {
        Tensor lost = per_prototype(network, FIELD_LOST, LOST_NODES_PATH, LOST_NODES_UNIT);
        lost.in_snapshots = false;
        tensor_add(list, lost);
    }
    tensor_add(list, counts_tensor("state/course", "presentations",
                                   sizeof(ClassifierState) / sizeof(int64_t), &network->course));
}
