// A PN's part in the chain search. The best match so far passes outward, from PN 0, and inward at
// once. Each way takes a comparator, and a third finds the winner.
module chain_station (
    clk, reset, has_best, best, from_before, to_before, from_after, to_after,
    turn, is_decided, winner
);
    `include "rtl/sizes.vh"
    parameter FROM_BEFORE = 0, TO_BEFORE = 0, FROM_AFTER = 0, TO_AFTER = 0;  // widths, or 0
    parameter BEFORE_LATENCY = 0, AFTER_LATENCY = 0;
    parameter BEFORE_RIPPLES = 0, AFTER_RIPPLES = 0;
    input clk, reset, has_best;
    input [MATCH_BITS-1:0] best;
    input [MATCH_BITS:0] from_before, from_after;
    output [MATCH_BITS:0] to_before, to_after;
    input [TURN_BITS-1:0] turn;  // of the search that the next update needs
    output is_decided;
    output [NODE_BITS-1:0] winner;

    function [MATCH_BITS-1:0] better(input [MATCH_BITS-1:0] a, input [MATCH_BITS-1:0] b);
        better = a < b ? a : b;
    endfunction

    localparam [KNOWN_BITS-1:0] NONE = 0;
    wire [TURN_BITS-1:0] out_turn, in_turn;
    wire [MATCH_BITS-1:0] own_out, own_in, own, passing_out, passing_in, earlier, later;
    wire [KNOWN_BITS-1:0] own_known, out_known, in_known;
    wire has_own_in, has_own, has_earlier, has_later;
    wire [2*MATCH_BITS+1:0] unused;
    receiver #(.WIDTH(MATCH_BITS)) own_end (
        clk, reset, {best, has_best}, out_turn, own_out, own_known,
        in_turn, own_in, has_own_in, turn, own, has_own
    );
    receiver #(FROM_BEFORE, BEFORE_LATENCY, BEFORE_RIPPLES) before_end (
        clk, reset, from_before, out_turn, passing_out, out_known,
        turn, unused[MATCH_BITS:1], unused[0], turn, earlier, has_earlier
    );
    receiver #(FROM_AFTER, AFTER_LATENCY, AFTER_RIPPLES) after_end (
        clk, reset, from_after, in_turn, passing_in, in_known,
        turn, unused[MATCH_BITS+2+:MATCH_BITS], unused[MATCH_BITS+1], turn, later, has_later
    );

    wire [MATCH_BITS-1:0] best_out = better(own_out, passing_out);
    sender #(TO_AFTER) outward (
        clk, reset, out_turn, best_out, own_known != 0 ? out_known : NONE, to_after
    );
    sender #(TO_BEFORE) inward (
        clk, reset, in_turn, better(own_in, passing_in), has_own_in ? in_known : NONE, to_before
    );

    // With a delay, the outward comparator may be busy with a later search, so there is a fourth.
    wire [MATCH_BITS-1:0] best_before = DELAY == 0 ? best_out : better(own, earlier);
    wire [DISTANCE_BITS-1:0] unused_distance;
    assign {unused_distance, winner} = better(best_before, later);
    assign is_decided = has_own && has_earlier && has_later;
endmodule
