// For `exact`: sends every weight of a PN's nodes in LAYER to the PN that holds its hidden node.
// A packet lists the weights of one node of LAYER after another.
module all_sender (called, weights, flit);
    parameter PN = 0, LAYER = 1;
    `include "rtl/design.vh"
    localparam NODES = nodes_on(LAYER, PN), BELOW = size_of(LAYER - 1);
    // The weights from this PN's own hidden nodes are not sent.
    // verilator lint_off UNUSEDSIGNAL
    input [SLOT_BITS-1:0] called;
    input [NODES*BELOW*WEIGHT_BITS-1:0] weights;
    // verilator lint_on UNUSEDSIGNAL
    output [BUS_BITS-1:0] flit;

    wire [PNS*BUS_BITS-1:0] flits;
    genvar receiver, node;
    generate
        for (receiver = 0; receiver < PNS; receiver = receiver + 1) begin : receivers
            localparam FIRST = first_node(LAYER - 1, receiver);
            localparam BITS = nodes_on(LAYER - 1, receiver) * WEIGHT_BITS;
            if (receiver != PN && BITS > 0) begin : sends
                wire [NODES*BITS-1:0] packet;
                for (node = 0; node < NODES; node = node + 1) begin : nodes
                    assign packet[node*BITS+:BITS] = weights[(node*BELOW+FIRST)*WEIGHT_BITS+:BITS];
                end
                outbox #(packet_of(WEIGHTS, LAYER - 1, PN, receiver), NODES * BITS) box (
                    called, packet, flits[receiver*BUS_BITS+:BUS_BITS]);
            end else begin : silent
                assign flits[receiver*BUS_BITS+:BUS_BITS] = 0;
            end
        end
    endgenerate
    merge #(BUS_BITS, PNS) driver (flits, flit);
endmodule
