// What a PN's nodes in a hidden LAYER know of the layer above: its deltas, and a copy of each
// weight that leads there. Where both nodes are on this PN, the copy is just a wire.
module fan_out (clk, reset, slot, bus, own_copies, reads, chunk, node, copies, deltas);
    parameter PN = 0, LAYER = 0;
    `include "rtl/design.vh"
    localparam NODES = nodes_on(LAYER, PN), FIRST = first_node(LAYER, PN), SIZE = size_of(LAYER);
    localparam ABOVE = size_of(LAYER + 1), CHUNKS = divide_up(ABOVE, LANES);
    localparam OWN_BITS = larger(nodes_on(LAYER + 1, PN) * SIZE * COPY_BITS, 1);
    input clk, reads;
    input [SLOT_BITS-1:0] slot;
    input [BUS_BITS-1:0] bus;
    // verilator lint_off UNUSEDSIGNAL
    input reset;
    input [OWN_BITS-1:0] own_copies;  // of all weights of this PN's nodes above
    // verilator lint_on UNUSEDSIGNAL
    input [CHUNK_BITS-1:0] chunk;
    input [NODE_BITS-1:0] node;
    output [LANES*COPY_BITS-1:0] copies;
    output [LANES*DELTA_BITS-1:0] deltas;

    wire [ABOVE*DELTA_BITS-1:0] all_deltas;
    wire [CHUNKS*LANES*DELTA_BITS-1:0] padded_deltas = all_deltas;
    gather #(DELTA, LAYER + 1, DELTA_BITS) delta_store (clk, slot, bus, all_deltas);
    pick #(LANES * DELTA_BITS, CHUNKS, CHUNK_BITS) delta_chunk (
        reads, chunk, padded_deltas, deltas);

    // A due weight is stored in the cycle after its last flit. Every PN hears every message.
    localparam BITS = message_bits(LAYER);
    localparam ABOVE_BITS = index_bits(ABOVE), HIDDEN_BITS = index_bits(SIZE);
    localparam [PACKET_BITS-1:0] PACKET = packet_of(DUE_WEIGHT, LAYER, 0, 0);
    localparam [FLIT_BITS-1:0] LAST_FLIT = divide_up(BITS, BUS_BITS) - 1;
    // verilator lint_off UNUSEDSIGNAL
    reg has_message;
    wire [ABOVE_BITS-1:0] message_above;
    wire [HIDDEN_BITS-1:0] message_hidden;
    wire [COPY_BITS-1:0] message_copy;
    // verilator lint_on UNUSEDSIGNAL
    always @(posedge clk) has_message <= !reset && slot == {PACKET, LAST_FLIT};
    inbox #(PACKET, BITS) message (clk, slot, bus, {message_above, message_hidden, message_copy});

    // Chunk after chunk, and within a chunk node after node.
    wire [CHUNKS*NODES*LANES*COPY_BITS-1:0] all_copies;
    function integer place_of(input integer above, input integer own);
        place_of = ((above / LANES * NODES + own) * LANES + above % LANES) * COPY_BITS;
    endfunction

    genvar sender, at;
    generate
        for (sender = 0; sender < PNS; sender = sender + 1) begin : senders
            localparam START = first_node(LAYER + 1, sender);
            localparam COUNT = nodes_on(LAYER + 1, sender) * NODES;
            if (COUNT > 0) begin : holds
                wire [COUNT*COPY_BITS-1:0] held;
                if (sender != PN && PROPAGATION == EXACT) begin : packet
                    inbox #(packet_of(WEIGHTS, LAYER, sender, PN), COUNT * COPY_BITS) box (
                        clk, slot, bus, held);
                end
                for (at = 0; at < COUNT; at = at + 1) begin : cells
                    localparam ROW = at / NODES, OWN = at % NODES;
                    localparam PLACE = place_of(START + ROW, OWN);
                    if (sender == PN) begin : near
                        assign held[at*COPY_BITS+:COPY_BITS] =
                            own_copies[(ROW*SIZE+FIRST+OWN)*COPY_BITS+:COPY_BITS];
                    end else if (PROPAGATION != EXACT) begin : addressed
                        reg [COPY_BITS-1:0] copy;
                        wire takes = has_message && message_above == START + ROW &&
                            message_hidden == FIRST + OWN;
                        always @(posedge clk) if (takes) copy <= message_copy;
                        assign held[at*COPY_BITS+:COPY_BITS] = copy;
                    end
                    assign all_copies[PLACE+:COPY_BITS] = held[at*COPY_BITS+:COPY_BITS];
                end
            end
        end
        for (at = ABOVE * NODES; at < CHUNKS * LANES * NODES; at = at + 1) begin : padding
            localparam PLACE = place_of(at / NODES, at % NODES);
            assign all_copies[PLACE+:COPY_BITS] = 0;
        end
    endgenerate

    localparam ADDRESS_BITS = index_bits(CHUNKS * NODES);
    wire [ADDRESS_BITS-1:0] address = chunk * NODES + node;
    pick #(LANES * COPY_BITS, CHUNKS * NODES, ADDRESS_BITS) copy_chunk (
        reads, address, all_copies, copies);
endmodule
