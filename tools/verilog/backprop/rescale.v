// Divides a signed number by 2^PLACES, rounds it, and saturates it. Negative places multiply.
module rescale (in, out);
    parameter IN_BITS = 2, PLACES = 0, MODE = 1, OUT_BITS = 2;
    `include "rtl/design.vh"
    input signed [IN_BITS-1:0] in;
    output signed [OUT_BITS-1:0] out;

    localparam DOWN = larger(PLACES, 0), UP = larger(-PLACES, 0);
    localparam BITS = larger(larger(IN_BITS + UP, DOWN + 1) + 1, OUT_BITS);
    localparam [BITS-1:0] ONE = {{BITS - 1{1'b0}}, 1'b1} << DOWN;

    wire signed [BITS-1:0] wide = in;
    wire signed [BITS-1:0] nudge = MODE == NEAREST ? ONE >> 1 :
                                   MODE == TRUNCATE && in[IN_BITS-1] ? ONE - 1'b1 : 0;
    wire signed [BITS-1:0] rounded = ((wide <<< UP) + nudge) >>> DOWN;
    wire fits = &rounded[BITS-1:OUT_BITS-1] || ~|rounded[BITS-1:OUT_BITS-1];
    wire [OUT_BITS-1:0] most = {OUT_BITS{1'b1}} >> 1;
    assign out = fits ? rounded[OUT_BITS-1:0] : rounded[BITS-1] ? ~most : most;
endmodule
