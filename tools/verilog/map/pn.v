// A processor node. All PNs are alike, and follow the same instruction in each cycle. Only the
// nodes that they are wired to hold differ.
// Synthesis keeps each PN whole. Otherwise it would let all of them share one store of inputs.
(* keep_hierarchy *)
module pn (
    clk, reset, firsts, ends, first_rows, first_columns,
    stores, field, flit_number, flit, write_copy, read_copies,
    measures, aims, updates, loads, place, beat, reach, access_node, access_in, access_out,
    has_best, best, winner
);
    `include "rtl/sizes.vh"
    input clk, reset;
    input [GROUPS*NUMBER_BITS-1:0] firsts, ends;
    input [GROUPS*SIDE_BITS-1:0] first_rows, first_columns;
    input stores;
    input [1:0] field;
    input [FLIT_BITS-1:0] flit_number;
    input [FEED_WIDTH-1:0] flit;
    input [COPY_BITS-1:0] write_copy;
    // verilator lint_off UNUSEDSIGNAL
    input [FIELDS*COPY_BITS-1:0] read_copies;  // the bubble has one field fewer
    // verilator lint_on UNUSEDSIGNAL
    input measures, aims, updates, loads;
    input [PLACE_BITS-1:0] place;
    input [BEAT_BITS-1:0] beat;
    input [SIDE_BITS-1:0] reach;
    input [NUMBER_BITS-1:0] access_node;
    input [WORD_BITS-1:0] access_in;
    output reg [WORD_BITS-1:0] access_out;
    output has_best;
    output [MATCH_BITS-1:0] best;  // of its own nodes
    input [NODE_BITS-1:0] winner;

    // ---- What the sequencer has sent: the row, and after it each parameter ----
    function integer field_bits(input integer which);
        field_bits = which == ROW ? INPUTS * BITS
                   : which == (SHIFTS ? STRETCH : RADIUS) ? MEASURE_BITS : PULL_BITS;
    endfunction

    wire [INPUTS*BITS+SETTING_BITS-1:0] fields;
    genvar index;
    generate
        for (index = ROW; index <= (SHIFTS ? STRETCH : RADIUS); index = index + 1) begin : stored
            localparam LOW = index == ROW ? 0 : INPUTS * BITS + (index - 1) * PULL_BITS;
            field_store #(.WIDTH(field_bits(index))) store (
                clk, stores && field == index, flit_number, flit, write_copy,
                read_copies[index*COPY_BITS+:COPY_BITS], fields[LOW+:field_bits(index)]
            );
        end
    endgenerate
    wire [BEATS*WORD_BITS-1:0] row = fields[INPUTS*BITS-1:0];
    wire [WORD_BITS-1:0] inputs = row[beat*WORD_BITS+:WORD_BITS];

    // ---- The groups of lanes ----
    localparam [NODE_BITS:0] DIVISOR = COLUMNS;
    wire [SIDE_BITS-1:0] winner_row = winner / DIVISOR, winner_column = winner % DIVISOR;
    wire [GROUPS*MATCH_BITS-1:0] group_matches;
    wire [GROUPS*WORD_BITS-1:0] words;
    generate
        for (index = 0; index < GROUPS; index = index + 1) begin : groups
            lane_group group (
                clk, reset, firsts[index*NUMBER_BITS+:NUMBER_BITS],
                ends[index*NUMBER_BITS+:NUMBER_BITS], first_rows[index*SIDE_BITS+:SIDE_BITS],
                first_columns[index*SIDE_BITS+:SIDE_BITS],
                measures, aims, updates, loads, place, beat, reach,
                access_node, access_in, words[index*WORD_BITS+:WORD_BITS],
                inputs, fields[INPUTS*BITS+:SETTING_BITS], winner_row, winner_column,
                group_matches[index*MATCH_BITS+:MATCH_BITS]
            );
        end
    endgenerate

    integer group;
    always @* begin
        access_out = 0;
        for (group = 0; group < GROUPS; group = group + 1)
            access_out = access_out | words[group*WORD_BITS+:WORD_BITS];
    end

    // ---- Its best node: a reduction over the groups, and then over the places ----
    wire has_matches, has_match, starts, finishes;
    wire [1:0] tag;
    wire [MATCH_BITS-1:0] reduced, match;
    pipeline #(2, STAGES - 1 - AFTER_GROUPS) to_matches (
        clk, reset, measures && beat == BEATS - 1, {place == 0, place == PLACES - 1},
        has_matches, tag
    );
    reduction #(MATCH_BITS, GROUPS, "least") over_groups (group_matches, reduced);
    pipeline #(2 + MATCH_BITS, AFTER_GROUPS) after_groups (
        clk, reset, has_matches, {tag, reduced}, has_match, {starts, finishes, match}
    );

    reg [MATCH_BITS-1:0] so_far;
    assign best = PLACES == 1 || starts || match < so_far ? match : so_far;
    assign has_best = has_match && finishes;
    always @(posedge clk) if (has_match) so_far <= best;
endmodule
