// Hands matches to another PN in flits, highest bits first. The first bits of the least of some
// matches depend only on their first bits, so a flit can leave before the rest has arrived.
module sender (
    clk, reset, turn, match, known, link
);
    `include "rtl/sizes.vh"
    parameter LINK_WIDTH = 1;  // 0 where no PN is at the other end
    input clk, reset;
    output reg [TURN_BITS-1:0] turn;  // of the search whose match it is sending
    input [MATCH_BITS-1:0] match;
    input [KNOWN_BITS-1:0] known;     // how many of the match's bits are right so far
    output [MATCH_BITS:0] link;       // a flit, and below it whether there is one

    localparam WIDTH = LINK_WIDTH > 0 ? LINK_WIDTH : MATCH_BITS;
    localparam FLITS = divide_up(MATCH_BITS, WIDTH);

    reg [bits_for(FLITS - 1)-1:0] sent;
    wire is_last = FLITS == 1 || sent == FLITS - 1;
    wire sends = known == MATCH_BITS || !is_last && known >= (sent + 1) * WIDTH;
    wire [FLITS*WIDTH-1:0] padded = match << FLITS * WIDTH - MATCH_BITS;
    wire [WIDTH-1:0] flit = FLITS == 1 ? padded : padded[(FLITS-1-sent)*WIDTH+:WIDTH];
    assign link = {flit, sends};

    always @(posedge clk)
        if (reset) {turn, sent} <= 0;
        else if (sends) begin
            sent <= is_last ? 0 : sent + 1'b1;
            if (is_last) turn <= turn_after(turn);
        end
endmodule
