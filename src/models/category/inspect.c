/* This counts prototypes, and notices a full array and rows that cannot be learned. */
#include <string.h>

#include "models/category/classifier.h"

enum { CONFLICTS_NAMED = 5, CLASSES_LISTED = 1000 };

static void count_prototypes(const Classifier *network, Summary *metrics) {
    summary_count(metrics, "prototypes", network->count);
    const TextList classes = network->setup.schema->classes;
    if (classes.count > CLASSES_LISTED)
        return;
    int64_t per_class[CLASSES_LISTED] = {0};
    const int64_t held = classifier_held(network, 0).count;
    for (int64_t prototype = 0; prototype < held; prototype++)
        per_class[network->prototypes[prototype].class_number]++;
    transport_reduce(network->setup.transport, REDUCE_SUM, per_class, classes.count);

    Summary *group = summary_group(metrics, "prototypes_per_class");
    for (int64_t number = 0; number < classes.count; number++)
        summary_count(group, classes.items[number], per_class[number]);
}

static void report_room(const Classifier *network, Summary *metrics) {
    const Config *config = network->setup.config;
    if (!config_is_set(config, &config->category.prototypes_per_pn))
        return;
    summary_count(metrics, "capacity", network->limit);
    summary_count(metrics, "rows_without_room", network->course.without_room);
    if (network->course.without_room > 0)
        notice("the array is full (prototypes: %lld; rows that found no room: %lld); raise "
               "category.prototypes_per_pn or machine.pns",
               (long long)network->limit, (long long)network->course.without_room);
}

/* The inputs that are on, where the row is what a row of zeros and ones is stored as; else -1. */
static int64_t inputs_on(PrototypeShape shape, const Word *inputs) {
    int64_t on = 0;
    for (int64_t input = 0; input < shape.inputs; input++)
        on += inputs[input].raw > 0; /* holds for a float's bits too */
    if (shape.bipolar)
        return on;
    if (on == 0)
        return -1;
    const Word one = word_from_real(1 / sqrt((double)on), shape.format);
    for (int64_t input = 0; input < shape.inputs; input++)
        if (inputs[input].raw != 0 && inputs[input].raw != one.raw)
            return -1;
    return on;
}

/* Thesis section 6.1: binary rows with up to i inputs on need ceil(log2(i)) + 1 bits. */
static void report_precision(const Classifier *network, const Rows *rows, Summary *metrics) {
    int64_t most = 0;
    for (int64_t row = 0; row < rows->count; row++) {
        const int64_t on = inputs_on(network->set.shape, classifier_inputs(network, rows, row));
        if (on < 0)
            return;
        most = max64(most, on);
    }
    summary_count(metrics, "most_inputs_on", most);
    summary_count(metrics, "bits_needed", most > 1 ? bits_for(most - 1) + 1 : 1);
}

/* Sets `original[row]` to the first row that is stored as the same values. */
static void find_originals(Classifier *network, const Rows *rows, int64_t *table, int64_t slots,
                           int64_t *original) {
    const size_t bytes = (size_t)network->set.shape.inputs * sizeof(Word);
    memset(table, -1, (size_t)slots * sizeof *table);
    for (int64_t row = 0; row < rows->count; row++) {
        const Word *inputs = classifier_inputs(network, rows, row);
        prototypes_load_row(&network->set, 0, inputs);
        uint64_t slot = prototypes_hash_row(&network->set, 0) % slots;
        while (table[slot] >= 0 &&
               memcmp(inputs, classifier_inputs(network, rows, table[slot]), bytes) != 0)
            slot = (slot + 1) % slots;
        if (table[slot] < 0)
            table[slot] = row;
        original[row] = table[slot];
    }
}

static void name_conflict(const Classifier *network, const Rows *rows, int64_t first,
                          int64_t second) {
    const char **labels = network->setup.schema->classes.items;
    notice("%s %lld and %lld have the same inputs at this precision, but the labels \"%s\" and "
           "\"%s\", so neither can be learned",
           rows->lines ? "lines" : "rows",
           (long long)(rows->lines ? rows->lines[first] : first + 1),
           (long long)(rows->lines ? rows->lines[second] : second + 1), labels[rows->labels[first]],
           labels[rows->labels[second]]);
}

/* Counts the rows that are stored like a row of another class, and names the first few. */
static Status find_conflicts(Classifier *network, const Rows *rows, Arena *scratch,
                             int64_t *count) {
    int64_t *table, *original;
    bool *disputed;
    TRY(ARENA_NEW(scratch, table, 2 * rows->count));
    TRY(ARENA_NEW(scratch, original, rows->count));
    TRY(ARENA_NEW(scratch, disputed, rows->count));
    find_originals(network, rows, table, 2 * rows->count, original);

    int64_t pairs = 0;
    for (int64_t row = 0; row < rows->count; row++) {
        if (rows->labels[row] == rows->labels[original[row]])
            continue;
        disputed[original[row]] = true;
        if (pairs++ < CONFLICTS_NAMED)
            name_conflict(network, rows, original[row], row);
    }
    if (pairs > CONFLICTS_NAMED)
        notice("further pairs of rows that conflict in this way: %lld",
               (long long)pairs - CONFLICTS_NAMED);
    for (int64_t row = 0; row < rows->count; row++)
        *count += disputed[original[row]];
    return PNSIM_OK;
}

/* A bipolar sum is exact, and no format lifts a cosine above 1. */
static const char *remedy_for_stuck_rows(const Classifier *network) {
    if (network->set.shape.bipolar || network->setup.config->category.threshold >= 1)
        return "lower category.threshold";
    return network->setup.schema->scale == SCALE_NONE
               ? "try a finer category.format, or data.scale: columns"
               : "try a finer category.format";
}

/* Once training has converged, each row is identified, stuck or without room. */
static const char *cause_of_one_class(Classifier *network, int64_t conflicting) {
    const ClassifierState *course = &network->course;
    if (classifier_has_lost(network))
        return "prototypes are lost to faults";
    if (course->without_room > 0)
        return "the array is full";
    if (course->changed || course->stuck == 0)
        return "training ended before it converged";
    return course->stuck > conflicting ? "prototypes do not fire even for their own rows"
                                       : "rows of different classes have the same inputs";
}

static Status report_unlearned_rows(Classifier *network, const Confusion *training,
                                    Summary *metrics) {
    Arena scratch = {0};
    int64_t conflicting = 0, answer;
    const Status status = find_conflicts(network, network->setup.rows, &scratch, &conflicting);
    arena_free(&scratch);
    TRY(transport_agree(network->setup.transport, status));
    summary_count(metrics, "conflicting_rows", conflicting);
    if (network->course.stuck > conflicting)
        notice("rows that do not fire even their own prototype: %lld; %s",
               (long long)network->course.stuck, remedy_for_stuck_rows(network));
    if (!confusion_answers_one_class(training, &answer))
        return PNSIM_OK;
    const char *cause = cause_of_one_class(network, conflicting);
    if (answer < 0)
        notice("the network identifies no training row, because %s", cause);
    else
        notice("the network gives the training rows no class but \"%s\", because %s",
               network->setup.schema->classes.items[answer], cause);
    return PNSIM_OK;
}

Status category_inspect(Model *model, const Confusion *training, Summary *metrics) {
    Classifier *network = classifier_of(model);
    count_prototypes(network, metrics);
    report_room(network, metrics);
    const Rows *rows = network->setup.rows;
    if (!rows)
        return PNSIM_OK;
    if (network->setup.schema->scale == SCALE_NONE)
        report_precision(network, rows, metrics);
    return report_unlearned_rows(network, training, metrics);
}
