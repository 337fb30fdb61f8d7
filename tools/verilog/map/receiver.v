// The end of a link of the search. It keeps the match of each search that is under way, and has
// three readers, each of which asks for one by its turn.
module receiver (
    clk, reset, link, turn_a, match_a, known_a, turn_b, match_b, has_b, turn_c, match_c, has_c
);
    `include "rtl/sizes.vh"
    parameter WIDTH = 1;    // 0 where no PN is at the other end
    parameter LATENCY = 0;
    parameter RIPPLES = 0;  // whether reader A sees a flit in the cycle in which it arrives
    parameter BYPASSES = 0; // whether B and C do too, on a link as wide as a match
    // verilator lint_off UNUSEDSIGNAL
    input clk, reset;
    input [MATCH_BITS:0] link;
    input [TURN_BITS-1:0] turn_a, turn_b, turn_c;
    // verilator lint_on UNUSEDSIGNAL
    output [MATCH_BITS-1:0] match_a, match_b, match_c;
    output [KNOWN_BITS-1:0] known_a;  // how many of the highest bits have arrived
    output has_b, has_c;

    function [TURN_BITS-1:0] slot_of(input [TURN_BITS-1:0] any_turn);
        slot_of = SLOTS == 1 ? 0 : any_turn < SLOTS ? any_turn : any_turn - SLOTS;
    endfunction

    localparam [KNOWN_BITS-1:0] ALL = MATCH_BITS;
    generate
        if (WIDTH == 0) begin : open
            assign {match_a, match_b, match_c} = {3{NO_MATCH}};
            assign {known_a, has_b, has_c} = {ALL, 2'b11};
        end else begin : linked
            localparam FLITS = divide_up(MATCH_BITS, WIDTH);
            wire arrives;
            wire [WIDTH-1:0] flit;
            pipeline #(WIDTH, LATENCY) flight (clk, reset, link[0], link[WIDTH:1], arrives, flit);

            (* mem2reg *) reg [MATCH_BITS-1:0] slots[0:SLOTS-1];
            reg [TURN_BITS-1:0] turn;
            reg [bits_for(FLITS - 1)-1:0] received;
            wire is_first = FLITS == 1 || received == 0;
            wire is_last = FLITS == 1 || received == FLITS - 1;
            wire [MATCH_BITS-1:0] at_top = arrives ? flit << MATCH_BITS - WIDTH : 0;
            wire [MATCH_BITS-1:0] partial =
                is_first ? at_top : slots[slot_of(turn)] | at_top >> received * WIDTH;

            always @(posedge clk)
                if (reset) {turn, received} <= 0;
                else if (arrives) begin
                    slots[slot_of(turn)] <= partial;
                    received <= is_last ? 0 : received + 1'b1;
                    if (is_last) turn <= turn_after(turn);
                end

            assign match_a =
                RIPPLES && turn_a == turn && arrives ? partial : slots[slot_of(turn_a)];
            assign known_a = turn_a != turn ? ALL
                           : !RIPPLES ? 0 : arrives && is_last ? ALL : (received + arrives) * WIDTH;
            wire passes = BYPASSES && arrives;
            assign match_b = passes && turn_b == turn ? partial : slots[slot_of(turn_b)];
            assign match_c = passes && turn_c == turn ? partial : slots[slot_of(turn_c)];
            assign has_b = passes || turn_b != turn, has_c = passes || turn_c != turn;
        end
    endgenerate
endmodule
