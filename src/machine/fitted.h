/* These ratios were fitted to whole machines, as docs/studies/validation.md says. */
#ifndef MACHINE_FITTED_H
#define MACHINE_FITTED_H

static const struct {
    double packing;           /* the area of a PN's logic, over that of its units alone */
    double multiplexer_delay; /* within a path, over that of one alone */
    double hand_over_delay;   /* likewise */
    double window_delay;      /* in adders of 16 bits */

    double glitches;    /* the energy that each adder's delay since a register adds */
    double most_adders; /* after which a unit glitches no more */

    /* A lane's energy on a model's values, over that on random ones. */
    double map_activity, sigmoid_activity, relu_activity;
    /* The cycles' worth of energy in which a lane's operands return to 0 after a pass. */
    double map_pass_end, network_pass_end;
    double still_gap_bits, still_delta_bits; /* that hardly switch, since the value is small */
    double zero_parameter;                   /* a product's energy, over that by a random factor */
} fitted = {.packing = 1.14,
            .multiplexer_delay = 0.85,
            .hand_over_delay = 0.8,
            .window_delay = 1.9,
            .glitches = 0.6,
            .most_adders = 4,
            .map_activity = 1,
            .sigmoid_activity = 0.77,
            .relu_activity = 0.6,
            .map_pass_end = 0.35,
            .network_pass_end = 1.35,
            .still_gap_bits = 1.5,
            .still_delta_bits = 3,
            .zero_parameter = 0.25};

#endif
