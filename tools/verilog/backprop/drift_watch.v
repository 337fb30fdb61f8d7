// For `threshold`: remembers each weight as it was last sent, and tells which of the weights that
// are being written have drifted too far from that.
module drift_watch (clk, loads, writes, chunk, node, weights, threshold, drifted, copies);
    parameter NODES = 1, BELOW = 1;
    `include "rtl/design.vh"
    input clk, loads;
    input [LANES-1:0] writes;
    input [CHUNK_BITS-1:0] chunk;
    input [NODE_BITS-1:0] node;
    input [LANES*WEIGHT_BITS-1:0] weights;
    input [WEIGHT_BITS-1:0] threshold;
    output [LANES-1:0] drifted;
    output [NODES*BELOW*WEIGHT_BITS-1:0] copies;

    // The last chunk may hold only the bias, which has no copy.
    wire has_copies = |writes && chunk < divide_up(BELOW, LANES);
    wire [LANES*WEIGHT_BITS-1:0] sent;
    matrix #(NODES, BELOW, WEIGHT_BITS, BELOW) last_sent (
        clk, has_copies, chunk, node, sent,
        !has_copies ? {LANES{1'b0}} : loads ? writes : writes & drifted, chunk, node, weights,
        copies);

    wire signed [WEIGHT_BITS:0] limit = {1'b0, threshold};
    genvar lane;
    generate
        for (lane = 0; lane < LANES; lane = lane + 1) begin : lanes
            wire signed [WEIGHT_BITS:0] drift = $signed(weights[lane*WEIGHT_BITS+:WEIGHT_BITS]) -
                $signed(sent[lane*WEIGHT_BITS+:WEIGHT_BITS]);
            assign drifted[lane] = drift > limit || drift < -limit;
        end
    endgenerate
endmodule
