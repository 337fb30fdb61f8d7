/* The parameters and the stimulus of the Kohonen map in tools/verilog/map. */
#include <inttypes.h>

#include "machine/plan.h"
#include "machine/route.h"
#include "models/kohonen/lattice.h"
#include "models/kohonen/plan.h"
#include "models/kohonen/rule.h"
#include "models/kohonen/short_distance.h"
#include "verilog/hardware.h"

enum {
    MOST_WORD = 65535, /* of a parameter, or of a latency */
    MOST_BUILT_PNS = 4096,
    MOST_WEIGHTS = 1 << 24,
    WORD_BITS = 24, /* of stimulus.hex */
    PARAMETERS = 3,
};

static const Fabric *fabric_of(const HardwareRun *run) {
    return ledger_fabric(run->simulation->design.ledger);
}

static int64_t inputs_of(const HardwareRun *run) {
    return run->simulation->data.schema.inputs.count;
}

static bool is_tree(const HardwareRun *run) {
    return run->config->kohonen.winner.items[0] == SEARCH_TREE;
}

/* On one axis every grid distance is the same, and needs no square. */
static Lattice built_lattice(const HardwareRun *run) {
    KohonenConfig keys = run->config->kohonen;
    keys.grid_distance = lattice_of(&keys).sizes[0] > 1 ? keys.grid_distance : METRIC_MANHATTAN;
    return lattice_of(&keys);
}

/* ---- Latencies ---- */

static int64_t feed_latency(const HardwareRun *run, int32_t pn) {
    Route route;
    route_message(fabric_of(run), SEQUENCER, pn, &route);
    return route_latency(fabric_of(run), &route);
}

/* The registers on the link between a PN and its neighbour toward PN 0. */
static int64_t search_latency(const HardwareRun *run, int32_t pn, bool outward) {
    const Fabric *fabric = fabric_of(run);
    const int32_t size = fabric->levels[0].layout.stations, place = pn % size, first = pn - place;
    if (pn == 0)
        return 0;
    const int32_t parent = !is_tree(run) ? pn - 1
                           : place > 0   ? first + tree_parent(place)
                                         : tree_parent(pn / size) * size;
    const int64_t rippled = is_tree(run) ? bits_for(place + 1) - 2
                            : outward    ? place - 1
                                         : min64(first + size, fabric->pns) - 1 - pn;
    return hand_over_latency(fabric, outward ? parent : pn, outward ? pn : parent, rippled);
}

static int64_t outward_latency(const HardwareRun *run, int32_t pn) {
    return search_latency(run, pn, true);
}

static int64_t inward_latency(const HardwareRun *run, int32_t pn) {
    return search_latency(run, pn, false);
}

typedef int64_t LatencyOf(const HardwareRun *run, int32_t pn);

static int64_t longest(const HardwareRun *run, LatencyOf *latency_of) {
    int64_t most = 0;
    for (int32_t pn = 0; pn < fabric_of(run)->pns; pn++)
        most = max64(most, latency_of(run, pn));
    return most;
}

static void write_latencies(const HardwareRun *run, FILE *file, const char *name,
                            LatencyOf *latency_of, const char *meaning) {
    const int32_t pns = fabric_of(run)->pns;
    fprintf(file, "// %s, for each PN from the last down\nlocalparam [16*PNS-1:0] %s = {", meaning,
            name);
    for (int32_t pn = pns - 1; pn >= 0; pn--)
        fprintf(file, "%s16'd%" PRId64 "%s", (pns - 1 - pn) % 10 ? " " : "\n    ",
                latency_of(run, pn), pn > 0 ? "," : "\n};\n");
}

/* ---- What is built ---- */

static Status check_map(const HardwareRun *run) {
    const Config *config = run->config;
    const KohonenConfig *keys = &config->kohonen;
    const Lattice lattice = built_lattice(run);
    const bool has_root = keys->rule == RULE_SHIFT && lattice.geometry.metric == METRIC_EUCLIDEAN;
    const bool is_squared = keys->metric != METRIC_EUCLIDEAN || keys->distance_form == FORM_SQUARED;
    const bool is_exact = short_distance_of(keys, inputs_of(run)).leading == 0;
    const SearchKind search = keys->winner.items[0];
    TRY(hardware_needs(config, &keys->training, keys->training == TRAINING_ONLINE, "online"));
    TRY(hardware_needs(config, &keys->shortlist.block, !has_shortlist(keys),
                       "none, since its PNs search every node"));
    TRY(hardware_needs(config, &keys->format, !keys->format.is_float, "fixed point"));
    TRY(hardware_needs(config, &keys->rounding, keys->rounding != ROUND_STOCHASTIC,
                       "truncate, nearest or floor"));
    TRY(hardware_needs(config, &keys->lattice, !lattice.geometry.hexagonal, "rectangular"));
    TRY(hardware_needs(config, &keys->wrap, !keys->wrap, "false"));
    TRY(hardware_needs(config, &keys->map, lattice.axes == 2, "one or two axes"));
    TRY(hardware_needs(config, &keys->map,
                       lattice.widest < MOST_WORD && lattice.nodes <= MOST_WEIGHTS / inputs_of(run),
                       "at most 2^24 weights, and grid distances or their squares below 65535"));
    TRY(hardware_needs(config, &keys->rule, keys->rule != RULE_GAUSSIAN, "shift or bubble"));
    TRY(hardware_needs(config, &keys->grid_distance, !has_root,
                       "manhattan or chessboard with the shift rule"));
    TRY(hardware_needs(config, &keys->distance_form, is_squared, "squared"));
    TRY(hardware_needs(config, &keys->distance_bits, is_exact, "exact"));
    TRY(hardware_needs(config, &keys->delay, keys->delay < 256, "less than 256"));
    return hardware_needs(config, &keys->winner,
                          keys->winner.count == 1 &&
                              (search == SEARCH_CHAIN || search == SEARCH_TREE),
                          "chain or tree, on all levels");
}

static Status check_level(const HardwareRun *run, int index) {
    const Config *config = run->config;
    const Fabric *fabric = fabric_of(run);
    const LevelConfig *keys = &config->machine.levels[index];
    const Level *level = &fabric->levels[index];
    if (level->links == 0 && index != fabric->port_level)
        return PNSIM_OK;
    TRY(hardware_needs(config, &config->machine.level_names, index < 2,
                       "at most two levels with links, the chips and one above them"));
    TRY(hardware_needs(config, &keys->topology,
                       level->links == 0 ||
                           keys->topology == (is_tree(run) ? TOPOLOGY_TREE : TOPOLOGY_CHAIN),
                       "the topology of the winner search"));
    TRY(hardware_needs(config, &keys->width, level->width > 0, "a number of bits"));
    return hardware_needs(config, &keys->gb_per_s, level->width % MICROBITS == 0,
                          "a whole number of bits per cycle");
}

static Status check(const HardwareRun *run) {
    const Config *config = run->config;
    const MachineConfig *machine = &config->machine;
    TRY(check_map(run));
    TRY(hardware_needs(config, &machine->placement, machine->placement != PLACEMENT_TILES,
                       "spread or consecutive"));
    TRY(hardware_needs(config, &machine->pns, machine->pns <= MOST_BUILT_PNS, "at most 4096"));
    for (int level = 0; level < fabric_of(run)->count; level++)
        TRY(check_level(run, level));
    const int outermost = fabric_of(run)->levels[0].groups > 1;
    return hardware_needs(config, &machine->levels[outermost].latency,
                          max64(longest(run, feed_latency), longest(run, inward_latency)) <
                              MOST_WORD,
                          "fewer than 65535 cycles to the farthest PN");
}

/* ---- parameters.vh ---- */

static void write_map(const HardwareRun *run, FILE *file) {
    const KohonenConfig *keys = &run->config->kohonen;
    const Lattice lattice = built_lattice(run);
    const char *metrics = "0 euclidean, 1 manhattan, 2 chessboard";
    write_parameter(file, "ROWS", lattice.sizes[0], "of the map");
    write_parameter(file, "COLUMNS", lattice.columns, "of the map");
    write_parameter(file, "INPUTS", inputs_of(run), "in a row");
    write_parameter(file, "BITS", format_bits(keys->format), "of an input or a weight");
    write_parameter(file, "IS_SIGNED", keys->format.is_signed, "kohonen.format");
    write_parameter(file, "METRIC", keys->metric, metrics);
    write_parameter(file, "GRID_METRIC", lattice.geometry.metric, metrics);
    write_parameter(file, "ROUNDING", keys->rounding, "0 truncate, 1 nearest, 2 floor");
    write_parameter(file, "SHIFTS", keys->rule == RULE_SHIFT, "1 for the shift rule, 0 for bubble");
    write_parameter(file, "STRETCHES", schedule_largest(&keys->stretch) >= 2,
                    "whether the shift rule needs a divider");
    write_parameter(file, "RATE_BITS", map_rate_bits(keys), "with 16 fraction bits");
    write_parameter(file, "DISTANCE_BITS", exact_distance_bits(keys, inputs_of(run)),
                    "of the largest distance");
    write_parameter(file, "NODE_BITS", bits_for(lattice.nodes - 1), "of the last node's number");
    write_parameter(file, "DELAY", keys->delay, "kohonen.delay");
}

/* A row needs no wider link than its own bits, nor does a parameter. */
static int64_t feed_width(const HardwareRun *run) {
    const Fabric *fabric = fabric_of(run);
    const KohonenConfig *keys = &run->config->kohonen;
    int64_t bits = max64(inputs_of(run) * format_bits(keys->format), map_rate_bits(keys));
    for (int level = 0; level < fabric->count; level++)
        if (fabric->levels[level].links > 0 || level == fabric->port_level)
            bits = min64(bits, fabric->levels[level].width / MICROBITS);
    return bits;
}

static Status write_parameters(const HardwareRun *run, FILE *file) {
    const Level *levels = fabric_of(run)->levels;
    write_map(run, file);
    write_parameter(file, "IS_TREE", is_tree(run), "1 for the tree search, 0 for the chain");
    write_parameter(file, "PREFETCH", run->config->machine.prefetch, "machine.prefetch");
    write_parameter(file, "PNS_PER_CHIP", levels[0].layout.stations, "machine.pns_per_chip");
    write_parameter(file, "CHIP_WIDTH", max64(levels[0].width / MICROBITS, 1),
                    "of links on a chip");
    write_parameter(file, "BOARD_WIDTH", max64(levels[1].width / MICROBITS, 1),
                    "and between chips");
    write_parameter(file, "FEED_WIDTH", feed_width(run), "the narrowest of those in use");
    write_parameter(file, "FEED_LATENCY", longest(run, feed_latency), "to the farthest PN");
    write_latencies(run, file, "FEED_LATENCIES", feed_latency, "The cycles from the sequencer");
    write_latencies(run, file, "OUTWARD_LATENCIES", outward_latency,
                    "The cycles from its neighbour toward PN 0");
    write_latencies(run, file, "INWARD_LATENCIES", inward_latency, "The cycles to that neighbour");
    return PNSIM_OK;
}

/* ---- stimulus.hex ---- */

static bool is_new(const Schedule *schedule, bool whole, int64_t presentation) {
    return schedule_values_sent(schedule, whole, presentation + 1) >
           schedule_values_sent(schedule, whole, presentation);
}

/* A word of flags for the parameters that are sent, then all of them, and then the inputs. */
static void write_presentation(const HardwareRun *run, int64_t presentation, const Rows *rows,
                               int64_t row, FILE *file) {
    const KohonenConfig *keys = &run->config->kohonen;
    const Lattice lattice = built_lattice(run);
    const Setting setting = rule_of(keys)->setting(keys, presentation);
    const bool shifts = keys->rule == RULE_SHIFT;
    const int bits = format_bits(keys->format);
    const Schedule *schedules[PARAMETERS] = {shifts ? &keys->alpha : &keys->rate,
                                             shifts ? &keys->beta : &keys->radius,
                                             shifts ? &keys->stretch : NULL};
    /* Larger values than these have the same effect, and would not fit their registers. */
    const int64_t values[PARAMETERS] = {
        shifts ? min64((int64_t)setting.alpha, bits + 1) : quantize(setting.rate, 16),
        shifts ? min64((int64_t)setting.beta, bits + 1) : lattice_limit(&lattice, setting.radius),
        min64((int64_t)setting.stretch, max64(lattice.widest, 1))};
    int64_t flags = 0;
    for (int index = 0; index < PARAMETERS; index++)
        flags |= (schedules[index] && is_new(schedules[index], shifts, presentation))
                 << (index + 1);
    write_word(file, flags, WORD_BITS);
    for (int index = 0; index < PARAMETERS; index++)
        write_word(file, values[index], WORD_BITS);
    for (int64_t input = 0; input < inputs_of(run); input++)
        write_word(file, rows->inputs[row * inputs_of(run) + input].raw, bits);
}

const HardwareKind map_hardware = {&kohonen_model, "tools/verilog/map", check, write_parameters,
                                   write_presentation};
