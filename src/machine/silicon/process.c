/* This folder uses only arithmetic and square roots, so every processor gives the same bits. */
#include "machine/silicon/process.h"

#include <math.h>

/*
 * These are the area factors of A. Stillmaker and B. Baas (Integration 58, 2017), and their
 * polynomials for a gate's energy and delay in the high-performance family, at each usual supply.
 */
static const double nanometres[] = {7, 10, 14, 16, 20, 32, 45, 65, 90, 130, 180};
static const double supplies[] = {0.8, 0.83, 0.86, 0.86, 0.9, 0.97, 1.1, 1.1, 1.1, 1.2, 1.8};
static const double areas[] = {0.059, 0.1, 0.17, 0.19, 0.21, 0.46, 1, 1.5, 2.8, 6.4, 19};
static const double energies[] = {0.0654, 0.0889, 0.114, 0.142, 0.201, 0.536,
                                  1.04,   1.68,   2.59,  5.18,  26.4};
static const double delays[] = {2.87, 3.56, 4.31, 6.35, 9.47, 10.6, 13.6, 19.2, 25.6, 33.5, 79};

enum { RAM_NM = 45, STEPS_A_VOLT = 100 };

/* A transistor's threshold is assumed to lie at this share of the usual supply. */
static const double threshold = 0.3;

double interpolate(const double *xs, const double *ys, int64_t count, double x) {
    int64_t after = 1;
    while (after < count - 1 && xs[after] < x)
        after++;
    return ys[after - 1] +
           (ys[after] - ys[after - 1]) * (x - xs[after - 1]) / (xs[after] - xs[after - 1]);
}

static double factor(const double *column, double from_nm, double to_nm) {
    return interpolate(nanometres, column, COUNT_OF(nanometres), to_nm) /
           interpolate(nanometres, column, COUNT_OF(nanometres), from_nm);
}

double usual_volts(const MachineConfig *machine) {
    return machine->library_volts * factor(supplies, machine->library_nm, machine->process_nm);
}

/* This is the alpha-power law with an exponent of 1.25, for a share of the usual supply. */
static double slowdown_at(double share) {
    const double drive = (share - threshold) / (1 - threshold);
    return share / (drive * sqrt(sqrt(drive)));
}

static Factors scale_from(double from_nm, double to_nm, double share) {
    return (Factors){factor(areas, from_nm, to_nm),
                     factor(energies, from_nm, to_nm) * share * share,
                     factor(delays, from_nm, to_nm) * slowdown_at(share)};
}

/* A wire's capacitance per length hardly changes between processes, so only the supply counts. */
Process process_at(const MachineConfig *machine, double volts) {
    const double share = volts / usual_volts(machine);
    const double swing = volts / interpolate(nanometres, supplies, COUNT_OF(supplies), RAM_NM);
    return (Process){machine, volts, scale_from(machine->library_nm, machine->process_nm, share),
                     scale_from(RAM_NM, machine->process_nm, share),
                     machine->wire_pj_per_mm * swing * swing};
}

double lowest_volts(const MachineConfig *machine, double slowdown) {
    const double usual = usual_volts(machine), most = MOST_SUPPLY * usual;
    double volts = LEAST_SUPPLY * usual;
    for (int step = (int)(volts * STEPS_A_VOLT) + 1;
         volts < most && slowdown_at(volts / usual) > slowdown; step++)
        volts = fmin((double)step / STEPS_A_VOLT, most);
    return volts;
}

Status process_check(const Config *config) {
    const MachineConfig *machine = &config->machine;
    const double usual = usual_volts(machine), slack = 1e-9;
    if (!config_is_set(config, &machine->volts) || machine->volts == LOWEST_VOLTS ||
        (machine->volts + slack >= LEAST_SUPPLY * usual &&
         machine->volts - slack <= MOST_SUPPLY * usual))
        return PNSIM_OK;
    return CONFIG_INVALID(
        config, &machine->volts, "a process of %g nm works from %.4g to %.4g V, not at %g",
        machine->process_nm, LEAST_SUPPLY * usual, MOST_SUPPLY * usual, machine->volts);
}
