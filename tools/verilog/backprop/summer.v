// Adds up the lanes' terms, four at a time in each cycle, and adds that to the node's sum. Each
// node has a sum of its own, so that all nodes can use a chunk of inputs as soon as it arrives.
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

    localparam LEVELS = ($clog2(LANES) + 1) / 2, NOTE_BITS = 2 + NODE_BITS + TAG_BITS;

    wire [LEVELS:0] fulls;
    genvar level, at;
    generate
        for (level = 0; level <= LEVELS; level = level + 1) begin : levels
            localparam COUNT = divide_up(LANES, 4 ** level), BITS = TERM_BITS + 2 * level;
            wire full;
            wire [NOTE_BITS-1:0] note;
            wire [COUNT*BITS-1:0] parts;
            if (level == 0) begin : leaves
                assign {full, note, parts} = {enters, is_first, is_last, node, tag, terms};
            end else begin : adders
                localparam BELOW = BITS - 2;
                wire [4*COUNT*BELOW-1:0] below = levels[level-1].parts;
                wire [COUNT*BITS-1:0] added;
                for (at = 0; at < COUNT; at = at + 1) begin : fours
                    wire signed [BELOW-1:0] a, b, c, d;
                    assign {a, b, c, d} = below[4*at*BELOW+:4*BELOW];
                    assign added[at*BITS+:BITS] = a + b + c + d;
                end
                pipeline #(NOTE_BITS + COUNT * BITS, 1) register (
                    clk, reset, levels[level-1].full, {levels[level-1].note, added},
                    full, {note, parts});
            end
            assign fulls[level] = full;
        end
    endgenerate

    wire adds = levels[LEVELS].full;
    wire starts, ends;
    wire [NODE_BITS-1:0] own_node;
    wire [TAG_BITS-1:0] own_tag;
    assign {starts, ends, own_node, own_tag} = levels[LEVELS].note;

    wire [NODES*SUM_BITS-1:0] sums;
    wire signed [SUM_BITS-1:0] so_far;
    pick #(SUM_BITS, NODES, NODE_BITS) old_sum (adds && !starts, own_node, sums, so_far);
    wire signed [SUM_BITS-1:0] sum = so_far + $signed(levels[LEVELS].parts);
    node_values #(NODES, SUM_BITS) store (clk, adds && !ends, own_node, sum, sums);
    pipeline #(SUM_BITS + NODE_BITS + TAG_BITS, 1) finished (
        clk, reset, adds && ends, {sum, own_node, own_tag},
        has_total, {total, total_node, total_tag});
    assign busy = |fulls;
endmodule
