/* What a network tells its user: the trace, metrics and outputs. */
#include <inttypes.h>
#include <string.h>

#include "models/backprop/network.h"
#include "transport/cancel.h"

void backprop_probe(Model *model, int64_t presentations, Summary *row) {
    Network *network = (Network *)model;
    const BackpropConfig *backprop = &network->setup.config->backprop;
    const int64_t outputs = network_top(network)->outputs.count;
    const double terms = (double)(presentations - network->course.traced) * (double)outputs;
    double sum = 0;
    for (int64_t node = 0; node < outputs; node++)
        sum += network->squared_errors[node];
    summary_real(row, "error",
                 terms > 0 ? ldexp(sqrt(sum / terms),
                                   -output_format(&network->setup.config->backprop).fraction)
                           : NAN);
    summary_real(row, "rate", schedule_at(&backprop->rate, presentations));
    summary_real(row, "momentum", schedule_at(&backprop->momentum, presentations));
    memset(network->squared_errors, 0, (size_t)outputs * sizeof(double));
    network->course.traced = presentations;
}

/* Each team takes its share of the rows, and all get every row's outputs. */
static void forward_block(Network *network, const Rows *rows, Range block) {
    const TeamLayout layout = network->adder.layout;
    const Activations *outputs = &network_top(network)->outputs;
    const int64_t row_bytes = outputs->stride * (int64_t)sizeof(Word);
    const Range own = split_share(block.count, layout.count, (Range){layout.index, 1});
    backprop_forward(network, rows, (Range){block.first + own.first, own.count});
    memmove(activations_row(outputs, own.first), outputs->values, (size_t)(own.count * row_bytes));
    for (int team = 0; team <= layout.count; team++)
        network->team_offsets[team] = split_start(block.count, layout.count, team) * row_bytes;
    transport_share(&network->teams.twins, outputs->values, network->team_offsets);
    teams_account(&network->teams);
}

/* The outputs for a row. Rows are asked for in order, and go forward a block at a time. */
static const Word *outputs_for(Network *network, const Rows *rows, Range which, int64_t row) {
    const int64_t place = (row - which.first) % network->block;
    if (place == 0)
        forward_block(network, rows, range_overlap(which, (Range){row, network->block}));
    return activations_row(&network_top(network)->outputs, place);
}

static double in_user_units(const Columns *columns, int64_t column, double scaled) {
    return scaled / columns->factor[column] + columns->offset[column];
}

static double output_value(const Network *network, const Word *outputs, int64_t node) {
    return in_user_units(
        &network->setup.schema->targets, node,
        word_to_real(outputs[node], output_format(&network->setup.config->backprop)));
}

/* The first of the largest outputs that are not lost, or -1. */
static int64_t class_of(const Network *network, const Word *outputs) {
    const Stage *top = network_top(network);
    int64_t best = -1;
    double largest = -INFINITY;
    for (int64_t node = 0; node < top->outputs.count; node++) {
        if (top->is_lost && top->is_lost[node])
            continue;
        const double value = output_value(network, outputs, node);
        best = value > largest || best < 0 ? node : best;
        largest = value > largest ? value : largest;
    }
    return best;
}

/* The column that a row of one-hot targets marks, or -1 if it is no such row. */
static int64_t hot_column(const Columns *columns, const float *targets) {
    static const struct { double hot, cold; } codes[] = {{1, 0}, {1, -1}, {0.9, 0.1}};
    const double slack = 1e-5; /* the targets were scaled in single precision */
    for (int code = 0; code < COUNT_OF(codes) && columns->count > 1; code++) {
        int64_t hot = -1, colds = 0;
        for (int64_t column = 0; column < columns->count; column++) {
            const double target = in_user_units(columns, column, targets[column]);
            hot = fabs(target - codes[code].hot) < slack ? column : hot;
            colds += fabs(target - codes[code].cold) < slack;
        }
        if (hot >= 0 && colds == columns->count - 1)
            return hot;
    }
    return -1;
}

/* Sums over the rows, for one output. Targets count from the first row's, so that little cancels.
 */
typedef struct {
    double squared_errors, targets, squared_targets;
} Fit;

/* The mean over the outputs whose targets vary. Scaling an output does not change its R². */
static double mean_r2(const Fit *fits, int64_t outputs, int64_t rows) {
    double sum = 0;
    int64_t varying = 0;
    for (const Fit *fit = fits; fit < fits + outputs; fit++) {
        const double spread = fit->squared_targets - fit->targets * fit->targets / (double)rows;
        varying += spread > 0;
        sum += spread > 0 ? 1 - fit->squared_errors / spread : 0;
    }
    return varying > 0 ? sum / (double)varying : NAN;
}

static Status add_metrics(Network *network, const Rows *rows, Arena *scratch, Summary *metrics,
                          Confusion *confusion) {
    const Columns *columns = &network->setup.schema->targets;
    const Format format = output_format(&network->setup.config->backprop);
    const bool labelled = network->setup.schema->classes.count > 0 && rows->labels;
    bool has_classes = true; /* by labels, or by one-hot targets in every row so far */
    double worst = 0, squares = 0;
    Fit *fits;
    TRY(transport_agree(network->setup.transport, ARENA_NEW(scratch, fits, columns->count)));
    for (int64_t row = 0; row < rows->count; row++) {
        if (row % ROWS_PER_CANCEL_CHECK == 0)
            TRY(cancel_check());
        const Word *outputs = outputs_for(network, rows, (Range){0, rows->count}, row);
        const float *targets = &rows->unrounded_targets[row * columns->count];
        for (int64_t node = 0; node < columns->count; node++) {
            const double gap = targets[node] - word_to_real(outputs[node], format);
            const double error = fabs(gap) / columns->factor[node];
            const double target = (double)targets[node] - rows->unrounded_targets[node];
            worst = error > worst ? error : worst;
            squares += error * error;
            fits[node].squared_errors += gap * gap;
            fits[node].targets += target;
            fits[node].squared_targets += target * target;
        }
        if (!has_classes)
            continue;
        const int64_t wanted = labelled ? rows->labels[row] : hot_column(columns, targets);
        has_classes = labelled || wanted >= 0;
        confusion_count(confusion, wanted, class_of(network, outputs));
    }
    summary_real(metrics, "max_error", worst);
    summary_real(metrics, "rms_error", sqrt(squares / (double)(rows->count * columns->count)));
    if (!labelled)
        summary_real(metrics, "r2", mean_r2(fits, columns->count, rows->count));
    if (has_classes)
        confusion_report(confusion, rows, metrics);
    else
        confusion_clear(confusion);
    return PNSIM_OK;
}

Status backprop_evaluate(Model *model, const Rows *rows, Summary *metrics, Confusion *confusion) {
    Arena scratch = {0};
    const Status status = add_metrics((Network *)model, rows, &scratch, metrics, confusion);
    arena_free(&scratch);
    return status;
}

/* With labels the class comes first, and each output is named after its class. */
Status backprop_outputs(Model *model, Arena *arena, Outputs *outputs) {
    const Schema *schema = ((Network *)model)->setup.schema;
    const bool labelled = schema->classes.count > 0;
    const char **given = labelled ? schema->classes.items : schema->targets.names, **names;
    TRY(ARENA_NEW(arena, names, schema->targets.count + 1));
    *outputs = (Outputs){.names = {names, labelled + schema->targets.count},
                         .class_column = labelled ? 0 : -1,
                         .text_column = -1};
    if (labelled)
        *names++ = "class";
    for (int64_t node = 0; node < schema->targets.count; node++)
        names[node] = given ? given[node] : arena_format(arena, "output%" PRId64, node + 1);
    return arena_status(arena);
}

Status backprop_apply(Model *model, const Rows *rows, Range which, double *values) {
    Network *network = (Network *)model;
    const Schema *schema = network->setup.schema;
    for (int64_t row = which.first; row < range_end(which); row++) {
        const Word *outputs = outputs_for(network, rows, which, row);
        if (schema->classes.count > 0)
            *values++ = (double)class_of(network, outputs);
        for (int64_t node = 0; node < schema->targets.count; node++)
            *values++ = output_value(network, outputs, node);
    }
    return PNSIM_OK;
}
