// A map for Yosys: a register with an enable gets a clock gate, in place of a multiplexer per bit.
(* techmap_celltype = "$dffe" *)
module gated_register (CLK, EN, D, Q);
    parameter WIDTH = 1, CLK_POLARITY = 1, EN_POLARITY = 1;
    input CLK, EN;
    input [WIDTH-1:0] D;
    output [WIDTH-1:0] Q;

    // A gate's own clock pin takes about as much energy as those of two flip-flops.
    wire _TECHMAP_FAIL_ = WIDTH < 4;
    wire gated;
    clock_gate gate (.clk(CLK), .enable(EN_POLARITY ? EN : !EN), .gated(gated));
    \$dff #(.WIDTH(WIDTH), .CLK_POLARITY(CLK_POLARITY)) register (.CLK(gated), .D(D), .Q(Q));
endmodule
