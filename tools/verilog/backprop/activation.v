// A node's output, from its sum.
module activation (is_top, sum, out);
    `include "rtl/design.vh"
    input is_top;
    input [SUM_BITS-1:0] sum;
    output [ACTIVATION_BITS-1:0] out;

    wire rectifies = RELU && !is_top;
    wire [ACTIVATION_BITS+1:0] net;
    wire [ACTIVATION_BITS-1:0] squashed, linear;
    rescale #(SUM_BITS, SIGMOID_PLACES, NEAREST, ACTIVATION_BITS + 2) to_net (sum, net);
    // The table is large, so it sees only the sums that it is needed for.
    sigmoid squash (rectifies ? {ACTIVATION_BITS + 2{1'b0}} : net, squashed);
    rescale #(SUM_BITS, WEIGHT_FRACTION, NEAREST, ACTIVATION_BITS) to_linear (sum, linear);
    assign out = !rectifies ? squashed : linear[ACTIVATION_BITS-1] ? 0 : linear;
endmodule
