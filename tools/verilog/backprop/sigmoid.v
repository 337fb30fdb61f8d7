// The sigmoid of a net input from -8 to 8, from a table. Synthesis maps it once for all PNs.
(* keep_hierarchy *)
module sigmoid (net, out);
    `include "rtl/design.vh"
    input [ACTIVATION_BITS+1:0] net;
    output [ACTIVATION_BITS-1:0] out;

    localparam ONE = 1 << ACTIVATION_BITS, REACH = 2 * ONE;
    reg [ACTIVATION_BITS-1:0] values[0:2*REACH-1];
    integer at;
    initial
        for (at = -REACH; at < REACH; at = at + 1)
            values[at+REACH] = smaller(
                $rtoi(1.0 / (1.0 + $exp(-4.0 * at / ONE)) * ONE + 0.5), ONE - 1);
    assign out = values[{!net[ACTIVATION_BITS+1], net[ACTIVATION_BITS:0]}];
endmodule
