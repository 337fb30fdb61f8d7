// Delays a value by DEPTH cycles, which may be 0. A register loads only a valid value, so that
// synthesis can gate its clock.
module pipeline #(
    parameter integer WIDTH = 1,
    parameter integer DEPTH = 1
) (
    // verilator lint_off UNUSEDSIGNAL
    input clk,
    input reset,
    // verilator lint_on UNUSEDSIGNAL
    input valid_in,
    input [WIDTH-1:0] in,
    output valid_out,
    output [WIDTH-1:0] out
);
    generate
        if (DEPTH == 0) begin : wires
            assign valid_out = valid_in;
            assign out = in;
        end else begin : registers
            reg [DEPTH-1:0] full;
            reg [DEPTH*WIDTH-1:0] held;
            wire [DEPTH:0] valid = {full, valid_in};
            wire [(DEPTH+1)*WIDTH-1:0] values = {held, in};
            integer stage;
            always @(posedge clk) begin
                full <= reset ? {DEPTH{1'b0}} : valid[DEPTH-1:0];
                for (stage = 0; stage < DEPTH; stage = stage + 1)
                    if (valid[stage]) held[stage*WIDTH+:WIDTH] <= values[stage*WIDTH+:WIDTH];
            end
            assign valid_out = valid[DEPTH];
            assign out = values[DEPTH*WIDTH+:WIDTH];
        end
    endgenerate
endmodule
