// Adds up the lanes' terms, and adds that to the node's sum. Each node has a sum of its own, so
// that all nodes can use a chunk of inputs as soon as it arrives.
module summer (clk, reset, enters, terms, is_first, is_last, node, tag,
               has_total, total, total_node, total_tag, busy);
    parameter NODES = 1, TAG_BITS = 1;
    `include "rtl/design.vh"
    input clk, reset, enters, is_first, is_last;
    input [LANES*TERM_BITS-1:0] terms;
    input [NODE_BITS-1:0] node;
    input [TAG_BITS-1:0] tag;
    output has_total, busy;
    output [SUM_BITS-1:0] total;
    output [NODE_BITS-1:0] total_node;
    output [TAG_BITS-1:0] total_tag;

    localparam PART_BITS = TERM_BITS + $clog2(LANES);
    localparam DEPTH = LANES > 1 ? AFTER_CHANGE : 0;

    wire [LANES*PART_BITS-1:0] wide_terms;
    genvar at;
    generate
        for (at = 0; at < LANES; at = at + 1) begin : lanes
            assign wide_terms[at*PART_BITS+:PART_BITS] = $signed(terms[at*TERM_BITS+:TERM_BITS]);
        end
    endgenerate
    // The tree stays still while the lanes update.
    wire [PART_BITS-1:0] new_part;
    reduction #(PART_BITS, LANES) tree (enters ? wide_terms : {LANES * PART_BITS{1'b0}}, new_part);

    wire adds, starts, ends;
    wire signed [PART_BITS-1:0] part;
    wire [NODE_BITS-1:0] own_node;
    wire [TAG_BITS-1:0] own_tag;
    pipeline #(PART_BITS + 2 + NODE_BITS + TAG_BITS, DEPTH) after_tree (clk, reset, enters,
        {new_part, is_first, is_last, node, tag}, adds, {part, starts, ends, own_node, own_tag});

    wire [NODES*SUM_BITS-1:0] sums;
    wire signed [SUM_BITS-1:0] so_far;
    pick #(SUM_BITS, NODES, NODE_BITS) old_sum (adds && !starts, own_node, sums, so_far);
    wire signed [SUM_BITS-1:0] sum = so_far + part;
    node_values #(NODES, SUM_BITS) store (clk, adds && !ends, own_node, sum, sums);
    pipeline #(SUM_BITS + NODE_BITS + TAG_BITS, 1) finished (
        clk, reset, adds && ends, {sum, own_node, own_tag},
        has_total, {total, total_node, total_tag});
    assign busy = enters || adds;
endmodule
