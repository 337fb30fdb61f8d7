// A signed product that takes DEPTH cycles, which may be 0. Each cycle adds a slice of b's bits.
module multiplier (clk, reset, valid_in, a, b, product);
    parameter A_BITS = 2, B_BITS = 2, DEPTH = 0;
    `include "rtl/design.vh"
    localparam BITS = A_BITS + B_BITS, SLICES = larger(DEPTH, 1);
    input clk, reset, valid_in;
    input [A_BITS-1:0] a;
    input [B_BITS-1:0] b;
    output [BITS-1:0] product;

    genvar at;
    generate
        for (at = 0; at < SLICES; at = at + 1) begin : slices
            localparam START = at * B_BITS / SLICES, END = (at + 1) * B_BITS / SLICES;
            wire valid;
            wire signed [A_BITS-1:0] own_a;
            wire signed [B_BITS-1:0] own_b;
            wire signed [BITS-1:0] so_far;
            // verilator lint_off UNUSEDSIGNAL
            wire passes_on;
            wire [2*BITS-1:0] passed;
            // verilator lint_on UNUSEDSIGNAL
            if (at == 0) begin : first
                assign {valid, own_a, own_b, so_far} = {valid_in, a, b, {BITS{1'b0}}};
            end else begin : later
                assign {valid, own_a, own_b, so_far} =
                    {slices[at-1].passes_on, slices[at-1].passed};
            end
            // Only the last slice reaches the sign bit.
            localparam [B_BITS-1:0] MASK = (1 << (END - START)) - 1;
            wire signed [B_BITS-START-1:0] slice = (own_b >>> START) & MASK;
            wire signed [BITS-START-1:0] upper = own_a * slice + $signed(so_far[BITS-1:START]);
            wire [BITS-1:0] sum = upper << START | so_far & ~({BITS{1'b1}} << START);
            pipeline #(2 * BITS, smaller(DEPTH, 1)) register (
                clk, reset, valid, {own_a, own_b, sum}, passes_on, passed);
        end
    endgenerate
    assign product = slices[SLICES-1].passed[BITS-1:0];
endmodule
