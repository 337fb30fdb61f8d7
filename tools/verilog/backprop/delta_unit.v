// A node's delta, from its error and the slope at its output. The sigmoid's slope, o * (1 - o),
// takes two products of a cycle each. A network that never needs it has neither multiplier.
module delta_unit (clk, reset, enters, layer, node, error, out,
                   has_delta, delta_layer, delta_node, delta, busy);
    `include "rtl/design.vh"
    input clk, reset, enters;
    input [LAYER_BITS-1:0] layer;
    input [NODE_BITS-1:0] node;
    input [SUM_BITS-1:0] error;
    input [ACTIVATION_BITS-1:0] out;
    output has_delta, busy;
    output [LAYER_BITS-1:0] delta_layer;
    output [NODE_BITS-1:0] delta_node;
    output [DELTA_BITS-1:0] delta;

    localparam MULTIPLIES = RELU && CROSS_ENTROPY ? 0 : 1;
    localparam SLOPE_BITS = MULTIPLIES ? 2 * ACTIVATION_BITS - 1 : 1;
    localparam BITS = SUM_BITS + SLOPE_BITS, PLACE_BITS = LAYER_BITS + NODE_BITS;
    localparam [ACTIVATION_BITS:0] ONE = 1 << ACTIVATION_BITS;

    // The cross-entropy cancels the slope of an output node. A ReLU is flat at both ends.
    wire is_curved = layer == TOP ? !CROSS_ENTROPY : !RELU;
    wire passes = layer == TOP || (out != 0 && out != ONE / 2 - 1);
    wire [ACTIVATION_BITS:0] rest = ONE - out;
    wire [SLOPE_BITS-1:0] new_slope = MULTIPLIES && is_curved ? out * rest : passes;

    wire has_slope;
    wire [PLACE_BITS-1:0] place;
    wire [SLOPE_BITS-1:0] slope;
    wire signed [SUM_BITS-1:0] held_error;
    pipeline #(PLACE_BITS + BITS, MULTIPLIES) slopes (
        clk, reset, enters, {layer, node, new_slope, error},
        has_slope, {place, slope, held_error});

    wire signed [BITS-1:0] new_product = held_error * $signed({1'b0, slope});
    wire [BITS-1:0] product;
    pipeline #(PLACE_BITS + BITS, MULTIPLIES) products (
        clk, reset, has_slope, {place, new_product}, has_delta, {delta_layer, delta_node, product});

    wire [LAYERS*DELTA_BITS-1:0] deltas;
    genvar at;
    generate
        for (at = 0; at < LAYERS; at = at + 1) begin : layers
            localparam integer PLACES = $signed(DELTA_PLACES[32*at+:32]);
            rescale #(BITS, PLACES, NEAREST, DELTA_BITS) to_delta (
                product, deltas[at*DELTA_BITS+:DELTA_BITS]);
        end
    endgenerate
    pick #(DELTA_BITS, LAYERS, LAYER_BITS) choice (1'b1, delta_layer, deltas, delta);
    assign busy = MULTIPLIES && (enters || has_slope);
endmodule
