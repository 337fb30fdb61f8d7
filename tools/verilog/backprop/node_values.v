// A value for each of a PN's nodes in one layer.
module node_values (clk, writes, node, value, values);
    parameter NODES = 1, BITS = 1;
    `include "rtl/design.vh"
    input clk, writes;
    input [NODE_BITS-1:0] node;
    input [BITS-1:0] value;
    output reg [NODES*BITS-1:0] values;

    genvar at;
    generate
        for (at = 0; at < NODES; at = at + 1) begin : nodes
            always @(posedge clk) if (writes && node == at) values[at*BITS+:BITS] <= value;
        end
    endgenerate
endmodule
