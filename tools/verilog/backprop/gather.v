// Keeps a value of every node of a layer, from the packets that the PNs broadcast.
module gather (clk, slot, bus, values);
    parameter KIND = 0, LAYER = 0, BITS = 1;
    `include "rtl/design.vh"
    localparam NODES = size_of(LAYER);
    input clk;
    input [SLOT_BITS-1:0] slot;
    input [BUS_BITS-1:0] bus;
    output [NODES*BITS-1:0] values;

    genvar sender;
    generate
        for (sender = 0; sender < PNS; sender = sender + 1) begin : senders
            localparam FIRST = first_node(LAYER, sender), COUNT = nodes_on(LAYER, sender);
            if (COUNT > 0) begin : sends
                inbox #(packet_of(KIND, LAYER, sender, 0), COUNT * BITS) packet (
                    clk, slot, bus, values[FIRST*BITS+:COUNT*BITS]);
            end
        end
    endgenerate
endmodule
