// A fused lane takes one weight per cycle. It gives that weight's term of a distance, or its new
// value. Both passes share the subtracter and the multiplier.
module lane (
    clk, reset, valid, updates, x, w, pull, term, moved
);
    `include "rtl/sizes.vh"
    input clk, reset, valid, updates;
    input [BITS-1:0] x, w;
    input [PULL_BITS-1:0] pull;
    output [TERM_BITS-1:0] term;  // after AFTER_GAP + AFTER_PRODUCT cycles
    output [BITS-1:0] moved;      // after STAGES - 1 cycles

    // With the sign flipped, signed values have the order and the limits of unsigned ones.
    localparam [BITS-1:0] SIGN = IS_SIGNED << BITS - 1;
    localparam FRACTION = SHIFTS ? BITS + 1 : 16;
    localparam FACTOR_BITS = METRIC == EUCLIDEAN && BITS > PULL_BITS ? BITS : PULL_BITS;
    localparam PRODUCT_BITS = BITS + (SHIFTS ? FRACTION : FACTOR_BITS);

    // ---- The gap, as a size and a direction. It is 0 in an idle lane, which so stays still. ----
    wire [BITS-1:0] held_x = valid ? x : 0, held_w = valid ? w : 0;
    wire [BITS:0] difference = {1'b0, held_x ^ SIGN} - {1'b0, held_w ^ SIGN};
    wire [BITS-1:0] size = (difference[BITS-1:0] ^ {BITS{difference[BITS]}}) + difference[BITS];

    wire valid_1, updates_1, falls_1;
    wire [BITS-1:0] gap, w_1;
    wire [PULL_BITS-1:0] pull_1;
    pipeline #(2 + 2 * BITS + PULL_BITS, AFTER_GAP) after_gap (
        clk, reset, valid, {updates, difference[BITS], size, held_w ^ SIGN, pull},
        valid_1, {updates_1, falls_1, gap, w_1, pull_1}
    );

    // ---- The term, or the step with its fraction ----
    wire [BITS-1:0] used = (updates_1 ? !SHIFTS : METRIC == EUCLIDEAN) ? gap : 0;
    wire [FACTOR_BITS-1:0] factor = METRIC == EUCLIDEAN && (SHIFTS || !updates_1) ? used : pull_1;
    wire [PRODUCT_BITS-1:0] product = used * factor;
    wire [PRODUCT_BITS-1:0] step_1 = SHIFTS ? {gap, {FRACTION{1'b0}}} >> pull_1 : product;
    wire [PRODUCT_BITS-1:0] term_1 = METRIC == EUCLIDEAN ? product : gap;

    wire valid_2, updates_2, falls;
    wire [BITS-1:0] w_2;
    wire [PRODUCT_BITS-1:0] scaled;
    pipeline #(2 + BITS + PRODUCT_BITS, AFTER_PRODUCT) after_product (
        clk, reset, valid_1, {updates_1, falls_1, w_1, updates_1 ? step_1 : term_1},
        valid_2, {updates_2, falls, w_2, scaled}
    );
    assign term = scaled[TERM_BITS-1:0];

    // ---- The new weight. Rounding works on the size, so a falling half must round toward 0. ----
    wire half = scaled[FRACTION-1], rest = |scaled[FRACTION-2:0];
    wire grows = ROUNDING == NEAREST ? half && (rest || !falls)
               : ROUNDING == FLOOR ? falls && (half || rest) : 1'b0;
    // Only a rate above 1 can pass the limits, and then by less than two bits.
    wire [BITS+1:0] step = scaled >> FRACTION;
    wire [BITS+1:0] sum = w_2 + (step ^ {BITS + 2{falls}}) + {grows != falls};
    wire overshoots = !SHIFTS && RATE_BITS > 16 && sum[BITS+1:BITS] != 0;
    wire [BITS-1:0] held = overshoots ? {BITS{!falls}} : sum[BITS-1:0];

    wire unused_valid;
    pipeline #(BITS, AFTER_LANES + AFTER_GROUPS) after_sum (
        clk, reset, valid_2 && updates_2, held ^ SIGN, unused_valid, moved
    );
endmodule
