/* A propagation rule of one's own, counted and priced beside two of the built-in ones. */
#include <math.h>
#include <pnsim/pnsim.h>
#include <stdlib.h>

/* A copy is the power of two nearest its weight: a sign and an exponent, in five bits. */
static double power_of_two(double weight) {
    return copysign(exp2(round(log2(fabs(weight)))), weight);
}

static double follow(double weight, double copy, double threshold) {
    return fabs(weight - copy) > threshold ? power_of_two(weight) : copy;
}

static void check(PnsimStatus status) {
    if (status != PNSIM_OK) {
        fprintf(stderr, "own_rule: %s\n", pnsim_error());
        exit((int)status);
    }
}

int main(void) {
    int rank;
    check(pnsim_join_tasks(&rank));
    check(pnsim_rule_register(&(PnsimRule){.name = "power",
                                           .follow = follow,
                                           .first = power_of_two,
                                           .copy_bits = 5,
                                           .check_cycles = 3}));
    PnsimConfig *config;
    check(pnsim_config_create(NULL, &config));
    check(pnsim_config_set(config, "model=backprop", "own_rule"));
    check(pnsim_config_set(config, "data.source=characters", "own_rule"));
    check(pnsim_config_set(config, "machine.pns=per-node", "own_rule"));

    const char *const rules[] = {"backprop.propagation=exact", "backprop.propagation=threshold",
                                 "backprop.propagation=power"};
    for (int rule = 0; rule < 3; rule++) {
        Pnsim *simulation;
        PnsimSummary *summary;
        check(pnsim_config_set(config, rules[rule], "own_rule"));
        check(pnsim_create(config, NULL, pnsim_world(), &simulation));
        check(pnsim_step(simulation, INT64_MAX, NULL));
        check(pnsim_summary(simulation, false, &summary));
        if (rank == 0)
            printf("%-31s %6.0f presentations %10.0f weight bits %9.0f cycles\n", rules[rule],
                   pnsim_summary_number(summary, "presentations"),
                   pnsim_summary_number(summary, "traffic.weight.bits"),
                   pnsim_summary_number(summary, "cost.cycles"));
        pnsim_summary_destroy(summary);
        pnsim_destroy(simulation);
    }
    pnsim_config_destroy(config);
    pnsim_end_mpi();
    return 0;
}
