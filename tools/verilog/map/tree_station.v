// A PN's part in the tree search. It has up to two children on its chip, and a chip's first PN has
// two more on other chips. The best match goes up to PN 0, and comes down again.
module tree_station (
    clk, reset, has_best, best, from_parent, to_parent, from_children, to_near, to_far,
    turn, is_decided, winner
);
    `include "rtl/sizes.vh"
    parameter PARENT = 0, NEAR = 0, FAR = 0;  // the widths of its links, or 0
    parameter PARENT_LATENCY = 0;
    parameter [3:0] HAS_CHILD = 0;            // the near two come first
    parameter [63:0] CHILD_LATENCIES = 0;
    parameter RIPPLES = 0;                    // false for a chip's first PN
    input clk, reset, has_best;
    input [MATCH_BITS-1:0] best;
    // verilator lint_off UNUSEDSIGNAL
    input [MATCH_BITS:0] from_parent;
    // verilator lint_on UNUSEDSIGNAL
    input [4*(MATCH_BITS+1)-1:0] from_children;
    output [MATCH_BITS:0] to_parent, to_near, to_far;
    input [TURN_BITS-1:0] turn;  // of the search that the next update needs
    output is_decided;
    output [NODE_BITS-1:0] winner;

    // ---- Up: the four children, and then the PN itself ----
    wire [TURN_BITS-1:0] up_turn;
    wire [5*(MATCH_BITS+1)-1:0] links = {best, has_best, from_children};
    wire [5*MATCH_BITS-1:0] offered;
    wire [5*KNOWN_BITS-1:0] offered_known;
    genvar at;
    generate
        for (at = 0; at < 5; at = at + 1) begin : sources
            localparam WIDTH = at == 4 ? MATCH_BITS : !HAS_CHILD[at%4] ? 0 : at < 2 ? NEAR : FAR;
            localparam LATENCY = at == 4 ? 0 : CHILD_LATENCIES[at%4*16+:16];
            wire [MATCH_BITS-1:0] unused_b, unused_c;
            wire unused_has_b, unused_has_c;
            receiver #(WIDTH, LATENCY, RIPPLES && at < 2) source (
                clk, reset, links[at*(MATCH_BITS+1)+:MATCH_BITS+1], up_turn,
                offered[at*MATCH_BITS+:MATCH_BITS], offered_known[at*KNOWN_BITS+:KNOWN_BITS],
                turn, unused_b, unused_has_b, turn, unused_c, unused_has_c
            );
        end
    endgenerate

    wire [MATCH_BITS:0] upward;
    wire [MATCH_BITS-1:0] best_below;
    wire [KNOWN_BITS-1:0] below_known;
    reduction #(MATCH_BITS, 5, "least") of_matches (offered, best_below);
    reduction #(KNOWN_BITS, 5, "least") of_known (offered_known, below_known);
    sender #(PARENT) up (clk, reset, up_turn, best_below, below_known, upward);
    assign to_parent = upward;

    // ---- Down: the root sends to itself, and passes that on in the same cycle ----
    localparam IS_ROOT = PARENT == 0;
    wire [TURN_BITS-1:0] near_turn, far_turn;
    wire [MATCH_BITS-1:0] for_near, for_far, decided;
    wire [KNOWN_BITS-1:0] near_known;
    wire has_far;
    receiver #(IS_ROOT ? MATCH_BITS : PARENT, PARENT_LATENCY, RIPPLES || IS_ROOT, IS_ROOT) parent (
        clk, reset, IS_ROOT ? upward : from_parent, near_turn, for_near, near_known,
        far_turn, for_far, has_far, turn, decided, is_decided
    );
    localparam [KNOWN_BITS-1:0] ALL = MATCH_BITS, NONE = 0;
    sender #(NEAR) down_near (clk, reset, near_turn, for_near, near_known, to_near);
    sender #(FAR) down_far (clk, reset, far_turn, for_far, has_far ? ALL : NONE, to_far);

    wire [DISTANCE_BITS-1:0] unused_distance;
    assign {unused_distance, winner} = decided;
endmodule
