/* A link's width and latency follow from its keys, the clock and its length. */
#include <math.h>

#include "machine/fabric.h"

static const double least_bits_a_cycle = 0.01, most_bits_a_cycle = 1e9, most_latency = 1e9;
static const double most_ripple = 10; /* cycles per stage, so that sums of them fit 31 bits */

/* A time is rounded up to whole cycles, short of the error in its decimal digits. */
Status level_set_speeds(Config *config, LevelConfig *keys, Level *level) {
    const double megahertz = config->machine.clock_mhz;
    const double latency = config_is_set(config, &keys->latency_ns)
                               ? ceil(keys->latency_ns * megahertz / 1e3 * (1 - 1e-12))
                               : (double)keys->latency;
    if (latency > most_latency)
        return CONFIG_INVALID(config, &keys->latency_ns, "is %.3g cycles, but the limit is %.0e",
                              latency, most_latency);
    const bool has_rate = config_is_set(config, &keys->gb_per_s);
    const double bits = has_rate ? keys->gb_per_s * 8e3 / megahertz : (double)keys->width;
    if (has_rate && (bits < least_bits_a_cycle || bits > most_bits_a_cycle))
        return CONFIG_INVALID(config, &keys->gb_per_s,
                              "is %.3g bits per cycle, which must be from %g to %g", bits,
                              least_bits_a_cycle, most_bits_a_cycle);
    level->latency = (int64_t)latency;
    level->width = has_rate || keys->width != UNLIMITED ? llround(bits * MICROBITS) : 0;
    level->buffer = keys->buffer == UNLIMITED || level->width == 0 ? 0 : keys->buffer;
    level->channels = config_is_set(config, &keys->channels)
                          ? (int32_t)keys->channels
                          : 1 + level->layout.topology->is_closed;
    return PNSIM_OK;
}

static int64_t parts_of_a_cycle(const MachineConfig *machine, double nanoseconds) {
    return (int64_t)(fmin(nanoseconds * machine->clock_mhz / 1e3, most_ripple) * CYCLE_PARTS);
}

/* A register follows as many hand-overs as leave time for the path's ends, and one more. */
static int64_t ripple_of_relay(const MachineConfig *machine, RelayPath path, double wire_ns) {
    const double each_ns = path.hand_over_ns + wire_ns;
    if (path.hand_over_ns == 0)
        return 0;
    const double fitting = floor(fmax(1e3 / machine->clock_mhz - path.ends_ns, 0) / each_ns);
    return max64((int64_t)ceil(CYCLE_PARTS / (fitting + 1)),
                 parts_of_a_cycle(machine, path.hand_over_ns));
}

/* The first link is the longest of a tree, and the last that of any other topology. */
static int64_t longest_link(const Level *level) {
    return max64(link_size(level, level->first_link).length,
                 link_size(level, level->first_link + level->links - 1).length);
}

static bool has_long_links(const Level *level) {
    const LinkSize last = link_size(level, level->first_link + level->links - 1);
    return longest_link(level) > 1 || level->first_size.wire > 1 ||
           cycles_passed(level->ripple, 0, max64(level->layout.shape[0], last.start + 2)) > 0 ||
           (level->layout.shape[2] > 1 && level->ripple > 0);
}

/* A hop takes its latency, or its physical delay where that is longer. */
Status fabric_lay_wires(const Config *config, double pn_mm2, RelayPath path, Fabric *fabric) {
    const MachineConfig *machine = &config->machine;
    for (int index = 0; index < fabric->count; index++) {
        Level *level = &fabric->levels[index];
        if (level->links == 0 || machine->levels[index].wires == WIRES_IDEAL)
            continue;
        const double wire_ns = sqrt(pn_mm2 * level->span) * machine->wire_ns_per_mm;
        const int64_t spare = level->latency * CYCLE_PARTS - parts_of_a_cycle(machine, wire_ns);
        level->ripple = max64(0, -spare);
        if (index == 0)
            fabric->compare_ripple =
                level->latency == 0
                    ? ripple_of_relay(machine, path, wire_ns)
                    : max64(0, parts_of_a_cycle(machine, path.hand_over_ns) - max64(0, spare));
        level->first_size = link_size(level, level->first_link);
        level->has_long_links = has_long_links(level);
        const double longest = (double)longest_link(level) * (double)level->latency;
        if (longest > most_latency)
            return CONFIG_INVALID(config, &machine->levels[index].latency,
                                  "the longest link would take %.3g cycles, but the limit is %.0e",
                                  longest, most_latency);
    }
    return PNSIM_OK;
}
