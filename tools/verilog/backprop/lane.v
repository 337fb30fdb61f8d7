// A fused lane, which takes one weight in each cycle. In a sum, `term` is left times right. In an
// update, that product is the weight's gradient, and the lane gives its new weight and momentum.
// All lanes are alike, so synthesis keeps this module whole and maps it once.
(* keep_hierarchy *)
module lane (clk, reset, adds, updates, left, right, weight, kept, momentum,
             term, new_weight, new_kept, changes_sign);
    `include "rtl/design.vh"
    input clk, reset, adds, updates;
    input [LEFT_BITS-1:0] left;
    input [RIGHT_BITS-1:0] right;
    input [WEIGHT_BITS-1:0] weight;
    input [KEPT_BITS-1:0] kept;  // the last change, above its guard bits
    input [MOMENTUM_BITS-1:0] momentum;
    output [TERM_BITS-1:0] term;
    output [WEIGHT_BITS-1:0] new_weight;
    output [KEPT_BITS-1:0] new_kept;
    output changes_sign;

    localparam PRODUCT_BITS = LEFT_BITS + RIGHT_BITS;
    localparam GRADIENT_BITS = FACTOR_BITS + ACTIVATION_BITS + (RELU ? 0 : 1);
    localparam ECHO_BITS = WEIGHT_BITS - GUARD_BITS + MOMENTUM_BITS;
    localparam STEP_BITS = larger(GRADIENT_BITS - STEP_PLACES + 1, 2);
    localparam TOTAL_BITS = larger(STEP_BITS, WEIGHT_BITS) + 2;
    localparam [WEIGHT_BITS-1:0] GUARD = (1 << GUARD_BITS) - 1;

    // ---- The operands ----

    wire multiplies, multiplies_change;
    wire signed [LEFT_BITS-1:0] a;
    wire signed [RIGHT_BITS-1:0] b;
    wire [WEIGHT_BITS-1:0] read_weight;
    wire [KEPT_BITS-1:0] read_kept;
    pipeline #(PRODUCT_BITS, AFTER_READ) operands (
        clk, reset, adds || updates, {left, right}, multiplies, {a, b});
    pipeline #(WEIGHT_BITS + KEPT_BITS, AFTER_READ) state (
        clk, reset, updates, {weight, kept}, multiplies_change, {read_weight, read_kept});

    // ---- The products ----

    wire signed [WEIGHT_BITS-1:0] last = read_kept;
    wire signed [WEIGHT_BITS-GUARD_BITS-1:0] last_change = last >>> GUARD_BITS;
    // verilator lint_off UNUSEDSIGNAL
    wire [PRODUCT_BITS-1:0] product;
    wire [ECHO_BITS:0] fine_echo;
    // verilator lint_on UNUSEDSIGNAL
    multiplier #(LEFT_BITS, RIGHT_BITS, PRODUCT_DEPTH) first (
        clk, reset, multiplies, a, b, product);
    multiplier #(MOMENTUM_BITS + 1, WEIGHT_BITS - GUARD_BITS, PRODUCT_DEPTH) second (
        clk, reset, multiplies_change, {1'b0, momentum}, last_change, fine_echo);

    wire has_gradient;
    wire [WEIGHT_BITS-1:0] waiting_weight, remainder;
    pipeline #(2 * WEIGHT_BITS, PRODUCT_DEPTH) beside (clk, reset, multiplies_change,
        {read_weight, last & GUARD}, has_gradient, {waiting_weight, remainder});
    assign term = product[TERM_BITS-1:0];

    // ---- The change. Its adders see no product of a sum, so they stay still then. ----

    wire [GRADIENT_BITS-1:0] gradient = has_gradient ? product[GRADIENT_BITS-1:0] : 0;
    wire signed [STEP_BITS-1:0] step;
    wire signed [WEIGHT_BITS-1:0] echo;
    rescale #(GRADIENT_BITS, STEP_PLACES, ROUNDING, STEP_BITS) to_step (gradient, step);
    rescale #(ECHO_BITS, MOMENTUM_FRACTION - GUARD_BITS, TRUNCATE, WEIGHT_BITS) to_echo (
        HAS_MOMENTUM ? fine_echo[ECHO_BITS-1:0] : {ECHO_BITS{1'b0}}, echo);
    wire signed [TOTAL_BITS-1:0] total = step + echo + $signed({1'b0, remainder});
    wire [WEIGHT_BITS-1:0] new_change;
    rescale #(TOTAL_BITS, 0, FLOOR, WEIGHT_BITS) to_change (total, new_change);

    // ---- The weight ----

    wire has_change;
    wire signed [WEIGHT_BITS-1:0] change, old_weight;
    pipeline #(2 * WEIGHT_BITS, AFTER_CHANGE) changes (
        clk, reset, has_gradient, {new_change, waiting_weight}, has_change, {change, old_weight});
    wire signed [WEIGHT_BITS:0] moved = old_weight + (change >>> GUARD_BITS);
    rescale #(WEIGHT_BITS + 1, 0, FLOOR, WEIGHT_BITS) to_weight (moved, new_weight);
    assign new_kept = change[KEPT_BITS-1:0];
    assign changes_sign = has_change && moved[WEIGHT_BITS] != old_weight[WEIGHT_BITS-1];
endmodule
