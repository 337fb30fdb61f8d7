// The lanes that work on one node at a time, with the weights of a run of consecutive nodes.
module lane_group (
    clk, reset, first, last_end, first_row, first_column,
    measures, aims, updates, loads, place, beat, reach, access_node, access_in, access_out,
    inputs, settings, winner_row, winner_column, match
);
    `include "rtl/sizes.vh"
    input clk, reset;
    input [NUMBER_BITS-1:0] first, last_end;  // its nodes are those from first, up to last_end
    input [SIDE_BITS-1:0] first_row, first_column;
    input measures, aims, updates, loads;
    input [PLACE_BITS-1:0] place;
    input [BEAT_BITS-1:0] beat;
    input [SIDE_BITS-1:0] reach, winner_row, winner_column;
    input [NUMBER_BITS-1:0] access_node;
    input [WORD_BITS-1:0] access_in, inputs;
    output [WORD_BITS-1:0] access_out;
    input [SETTING_BITS-1:0] settings;
    output [MATCH_BITS-1:0] match;  // in the cycle that completes a node's distance

    localparam ADDRESS_BITS = bits_for(PLACES * BEATS - 1);

    // ---- The node at work ----
    wire is_open, is_in_reach;
    wire [NUMBER_BITS-1:0] near_node;
    wire [MEASURE_BITS-1:0] measure;
    wire [PULL_BITS-1:0] pull;
    wire is_first = beat == 0, is_last = beat == BEATS - 1;
    window window (
        clk, first_row, first_column, winner_row, winner_column, reach, aims, updates && is_last,
        is_open, near_node, measure
    );
    neighbourhood neighbourhood (measure, settings, is_in_reach, pull);

    wire [NUMBER_BITS:0] node = updates ? near_node : first + place;
    wire is_own = node < last_end;
    wire moves = updates && is_open && is_own && is_in_reach;
    wire [PLACE_BITS-1:0] own_place = PLACES == 1 ? 0 : updates ? near_node - first : place;
    wire [ADDRESS_BITS-1:0] address = own_place * BEATS + beat;

    // ---- Its weights: one port reads, and another writes STAGES - 1 cycles later ----
    (* mem2reg *) reg [WORD_BITS-1:0] weights[0:PLACES*BEATS-1];
    wire [WORD_BITS-1:0] word = weights[address];
    wire [WORD_BITS-1:0] moved;
    wire is_accessed = is_own && node == access_node;
    assign access_out = is_accessed ? word : 0;

    wire writes;
    wire [ADDRESS_BITS-1:0] moved_address;
    pipeline #(ADDRESS_BITS, STAGES - 1) to_write (
        clk, reset, moves, address, writes, moved_address
    );
    always @(posedge clk)
        if (writes || loads && is_accessed)
            weights[loads ? address : moved_address] <= loads ? access_in : moved;

    // ---- The lanes. Past the last input, both a row and the weights hold zeros. ----
    wire [GROUP_LANES*DISTANCE_BITS-1:0] terms;
    wire adds = measures && is_own;
    genvar index;
    generate
        for (index = 0; index < GROUP_LANES; index = index + 1) begin : lanes
            wire [TERM_BITS-1:0] term;
            lane lane (
                clk, reset, adds || moves, updates, inputs[index*BITS+:BITS],
                word[index*BITS+:BITS], pull, term, moved[index*BITS+:BITS]
            );
            assign terms[index*DISTANCE_BITS+:DISTANCE_BITS] = term;
        end
    endgenerate

    // ---- The distance: a reduction over the lanes, and then over the beats ----
    localparam [63:0] KIND = METRIC == CHESSBOARD ? "greatest" : "sum";
    wire has_terms, has_part, starts, ends;
    wire [NODE_BITS+1:0] tag;
    wire [NODE_BITS-1:0] measured;
    wire [DISTANCE_BITS-1:0] reduced, part, distance;
    pipeline #(NODE_BITS + 2, AFTER_GAP + AFTER_PRODUCT) to_terms (
        clk, reset, adds, {is_first, is_last, node[NODE_BITS-1:0]}, has_terms, tag
    );
    reduction #(DISTANCE_BITS, GROUP_LANES, KIND) over_lanes (terms, reduced);
    pipeline #(NODE_BITS + 2 + DISTANCE_BITS, AFTER_LANES) after_lanes (
        clk, reset, has_terms, {tag, reduced}, has_part, {starts, ends, measured, part}
    );

    reg [DISTANCE_BITS-1:0] so_far;
    wire [DISTANCE_BITS-1:0] earlier = BEATS == 1 || starts ? 0 : so_far;
    reduction #(DISTANCE_BITS, 2, KIND) over_beats ({earlier, part}, distance);
    always @(posedge clk) if (has_part) so_far <= distance;
    assign match = has_part && ends ? {distance, measured} : NO_MATCH;
endmodule
