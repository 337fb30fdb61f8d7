/* What tools/verilog/backprop needs to know of a run. */
#include <inttypes.h>
#include <string.h>

#include "kernels/layer_parts.h"
#include "machine/fabric.h"
#include "models/backprop/rule.h"
#include "models/backprop/settings.h"
#include "verilog/hardware.h"

/* In the order of their numbers in design.vh. */
static const PropagationRule *const rules[] = {&exact_rule, &sign_rule, &threshold_rule};

static int rule_number(const Config *config) {
    const PropagationRule *rule = NULL;
    int number = 0;
    rule_find(config, &rule);
    while (number < COUNT_OF(rules) && rules[number] != rule)
        number++;
    return number;
}

static const Level *bus_of(const HardwareRun *run) {
    return ledger_fabric(run->simulation->design.ledger)->levels;
}

static int64_t bus_latency(const HardwareRun *run) {
    return run->config->machine.pns > 1 ? links_latency(bus_of(run), 0, 1) : 0;
}

static Status check_machine(const HardwareRun *run) {
    const Config *config = run->config;
    const MachineConfig *machine = &config->machine;
    const LevelConfig *keys = machine->levels;
    const Level *bus = bus_of(run);
    TRY(hardware_needs(config, &machine->placement, machine->placement == PLACEMENT_SPREAD,
                       "spread"));
    TRY(hardware_needs(config, &keys->size, bus->groups == 1, "all PNs on one chip"));
    TRY(hardware_needs(config, &keys->topology, bus->layout.topology->is_shared, "a bus"));
    TRY(hardware_needs(
        config,
        config_is_set(config, &keys->gb_per_s) ? (const void *)&keys->gb_per_s : &keys->width,
        bus->width > 0 && bus->width % MICROBITS == 0, "a whole number of bits per cycle"));
    TRY(hardware_needs(config, &keys->buffer, bus->buffer == 0,
                       "unlimited, since its bus has no buffers"));
    TRY(hardware_needs(config, &machine->timing, machine->timing == TIMING_PACKET, "packet"));
    TRY(hardware_needs(config, &machine->packet_hops,
                       !summary_find(run->summary, "cost.phases_past_packet_hops"),
                       "enough to simulate every packet"));
    return hardware_needs(config, &machine->prefetch, !machine->prefetch || bus_latency(run) == 0,
                          "false on a bus that has latency");
}

static Status check(const HardwareRun *run) {
    const Config *config = run->config;
    const BackpropConfig *keys = &config->backprop;
    TRY(hardware_needs(config, &keys->format, !keys->format.is_float, "a fixed-point format"));
    TRY(hardware_needs(config, &keys->propagation, rule_number(config) < COUNT_OF(rules),
                       "exact, sign or threshold"));
    TRY(hardware_needs(config, &keys->replicas, keys->replicas == 1, "1"));
    TRY(hardware_needs(config, &keys->accumulate, keys->accumulate == 1, "1"));
    TRY(hardware_needs(config, &keys->rounding, keys->rounding != ROUND_STOCHASTIC,
                       "nearest, truncate or floor"));
    TRY(hardware_needs(config, &keys->noise_bits, keys->noise_bits == 0, "0"));
    return check_machine(run);
}

/* Verilog-2005 has no arrays of parameters, so a list is a vector with its first item lowest. */
static void write_list(FILE *file, const char *name, const int64_t *items, int count,
                       const char *meaning) {
    fprintf(file, "localparam [%d:0] %s = {", 32 * count - 1, name);
    for (int at = count - 1; at >= 0; at--)
        fprintf(file, "%s32'd%" PRId64 "%s", items[at] < 0 ? "-" : "", max64(items[at], -items[at]),
                at > 0 ? ", " : "");
    fprintf(file, "}; // %s\n", meaning);
}

/* From a node's slope times its error to its delta. */
static int64_t delta_places(const Config *config, const NetworkShape *shape, int layer) {
    const Arithmetic arithmetic = arithmetic_of(&config->backprop);
    const int bits = arithmetic.activation_bits;
    if (layer == shape->layers - 1)
        return (arithmetic.loss == LOSS_SQUARED ? 3 * bits : bits) - delta_fraction(&arithmetic);
    return (arithmetic.activation == ACTIVATION_SIGMOID ? 2 * bits : 0) +
           (strcmp(config->backprop.propagation, sign_rule.name) == 0
                ? unit_copy_shift(arithmetic.activation, shape->sizes[layer])
                : arithmetic.format.fraction);
}

static void write_network(const HardwareRun *run, FILE *file) {
    const NetworkShape shape = network_shape(run->config, &run->simulation->data.schema);
    int64_t places[MOST_LAYERS];
    for (int layer = 0; layer < shape.layers; layer++)
        places[layer] = delta_places(run->config, &shape, layer);
    write_parameter(file, "INPUTS", shape.inputs, "without the bias");
    write_parameter(file, "LAYERS", shape.layers, "the hidden ones and the outputs");
    write_list(file, "SIZES", shape.sizes, shape.layers, "nodes, from the outputs down");
    write_parameter(file, "WIDEST", shape.widest_layer, "of those");
    write_list(file, "DELTA_PLACES", places, shape.layers, "from slope times error to a delta");
}

static void write_arithmetic(const BackpropConfig *keys, FILE *file) {
    const Arithmetic arithmetic = arithmetic_of(keys);
    const int bits = format_bits(keys->format), fraction = keys->format.fraction;
    const int sum_fraction = fraction + input_format(&arithmetic).fraction;
    write_parameter(file, "RELU", keys->activation == ACTIVATION_RELU, "backprop.activation");
    write_parameter(file, "CROSS_ENTROPY", keys->loss == LOSS_CROSS_ENTROPY, "backprop.loss");
    write_parameter(file, "WEIGHT_BITS", bits, "backprop.format");
    write_parameter(file, "WEIGHT_FRACTION", fraction, "backprop.format");
    write_parameter(file, "ACTIVATION_BITS", keys->activation_bits, "backprop.activation_bits");
    write_parameter(file, "DELTA_BITS", keys->delta_bits, "backprop.delta_bits");
    write_parameter(file, "GUARD_BITS", keys->guard_bits, "backprop.guard_bits");
    write_parameter(file, "ROUNDING", keys->rounding, "backprop.rounding");
    write_parameter(file, "RATE_BITS", rate_register_bits(keys), "that hold the largest rate");
    write_parameter(file, "HAS_MOMENTUM", has_momentum(keys), "at any time");
    write_parameter(file, "MOMENTUM_BITS", parameter_bits(&keys->momentum, MOMENTUM_FRACTION),
                    "that hold the largest momentum");
    write_parameter(file, "BIAS", arithmetic_bias(&arithmetic).raw, "the input after the last");
    write_parameter(file, "SIGMOID_PLACES", sum_fraction - (keys->activation_bits - 2),
                    "from a sum to a sigmoid's net input");
    write_parameter(file, "STEP_PLACES", step_places(&arithmetic), "from a gradient to a change");
    write_parameter(file, "THRESHOLD_VALUE",
                    min64(quantize(keys->threshold, fraction), (INT64_C(1) << bits) - 1),
                    "backprop.threshold");
}

static Status write_parameters(const HardwareRun *run, FILE *file) {
    write_parameter(file, "BUS_BITS", bus_of(run)->width / MICROBITS, "machine.on_chip.width");
    write_parameter(file, "BUS_LATENCY", bus_latency(run), "from corner to corner");
    write_parameter(file, "PROPAGATION", rule_number(run->config), "backprop.propagation");
    write_network(run, file);
    write_arithmetic(&run->config->backprop, file);
    return PNSIM_OK;
}

/* The bits of its message, or 0 where the sequencer sends none; and then its value. */
static void write_scheduled(const Schedule *schedule, int fraction, int64_t presentation,
                            FILE *file) {
    const bool is_new = schedule_broadcasts(schedule, presentation + 1) >
                        schedule_broadcasts(schedule, presentation);
    const int bits = parameter_bits(schedule, fraction);
    write_word(file, is_new ? bits : 0, 8);
    write_word(file, quantize(schedule_at(schedule, presentation), fraction), bits);
}

static void write_presentation(const HardwareRun *run, int64_t presentation, const Rows *rows,
                               int64_t row, FILE *file) {
    const BackpropConfig *keys = &run->config->backprop;
    const Schema *schema = &run->simulation->data.schema;
    const int64_t inputs = schema->inputs.count, targets = schema->targets.count;
    write_scheduled(&keys->rate, (int)keys->rate_bits, presentation, file);
    write_scheduled(&keys->momentum, MOMENTUM_FRACTION, presentation, file);
    for (int64_t at = 0; at < inputs; at++)
        write_word(file, rows->inputs[row * inputs + at].raw, (int)keys->activation_bits);
    for (int64_t at = 0; at < targets; at++)
        write_word(file, rows->targets[row * targets + at].raw, (int)keys->activation_bits);
}

const HardwareKind backprop_hardware = {&backprop_model, "tools/verilog/backprop", check,
                                        write_parameters, write_presentation};
