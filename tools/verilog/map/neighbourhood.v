// Whether a node moves, and how strongly, by its measure from the winner.
module neighbourhood (
    measure, settings, moves, pull
);
    `include "rtl/sizes.vh"
    input [MEASURE_BITS-1:0] measure;
    input [SETTING_BITS-1:0] settings;
    output moves;
    output [PULL_BITS-1:0] pull;

    generate
        if (SHIFTS) begin : shift
            wire [SHIFT_BITS-1:0] alpha, beta;
            wire [MEASURE_BITS-1:0] stretch;
            assign {stretch, beta, alpha} = settings;
            // ceil(d / s) is 1 + (d - 1) / s, and a machine whose stretch stays 1 has no divider.
            wire [MEASURE_BITS-1:0] beyond = measure - 1'b1;
            wire [MEASURE_BITS-1:0] halvings = STRETCHES ? beyond / stretch : beyond;
            wire [MEASURE_BITS+SHIFT_BITS:0] places =
                measure == 0 ? alpha : alpha + beta + halvings + 1'b1;
            assign moves = ROUNDING == FLOOR || places <= DEEPEST_SHIFT;
            assign pull = ROUNDING == FLOOR && places > BITS ? BITS : places;
        end else begin : bubble
            wire [MEASURE_BITS-1:0] radius;
            assign {radius, pull} = settings;
            assign moves = measure <= radius;
        end
    endgenerate
endmodule
