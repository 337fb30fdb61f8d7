// For `sign` and `threshold`: marks the weights of a PN's nodes in LAYER whose copies on other PNs
// have become due, and sends them one by one whenever the PN wins the bus.
module due_sender (clk, reset, marks, chunk, node, copies, waits, granted, called, flit);
    parameter PN = 0, LAYER = 1;
    `include "rtl/design.vh"
    localparam NODES = nodes_on(LAYER, PN), BELOW = size_of(LAYER - 1), CELLS = NODES * BELOW;
    input clk, reset, granted;
    // verilator lint_off UNUSEDSIGNAL
    input [LANES-1:0] marks;
    input [CHUNK_BITS-1:0] chunk;
    input [NODE_BITS-1:0] node;
    // verilator lint_on UNUSEDSIGNAL
    input [CELLS*COPY_BITS-1:0] copies;
    output reg waits;
    input [SLOT_BITS-1:0] called;
    output [BUS_BITS-1:0] flit;

    localparam BITS = message_bits(LAYER - 1), FIRST = first_node(LAYER, PN);
    localparam OWN_FIRST = first_node(LAYER - 1, PN), OWN_END = first_node(LAYER - 1, PN + 1);
    localparam ABOVE_BITS = index_bits(size_of(LAYER)), BELOW_BITS = index_bits(BELOW);
    localparam [PACKET_BITS-1:0] PACKET = packet_of(DUE_WEIGHT, LAYER - 1, 0, 0);
    localparam [FLIT_BITS-1:0] LAST_FLIT = divide_up(BITS, BUS_BITS) - 1;

    reg [CELLS-1:0] due;
    wire [CELLS-1:0] marked;
    wire [CELLS-1:0] lowest = due & -due;
    wire [CELLS*BITS-1:0] messages;
    genvar at;
    generate
        for (at = 0; at < CELLS; at = at + 1) begin : cells
            localparam [ABOVE_BITS-1:0] ABOVE = FIRST + at / BELOW;
            localparam [BELOW_BITS-1:0] HIDDEN = at % BELOW;
            localparam IS_REMOTE = at % BELOW < OWN_FIRST || at % BELOW >= OWN_END;
            assign marked[at] = IS_REMOTE && marks[at%BELOW%LANES] &&
                chunk == at % BELOW / LANES && node == at / BELOW;
            assign messages[at*BITS+:BITS] =
                IS_REMOTE && lowest[at] ? {ABOVE, HIDDEN, copies[at*COPY_BITS+:COPY_BITS]} : 0;
        end
    endgenerate

    // The next message waits in a register, which keeps the search for it off the bus's path. The
    // first layer is updated last, so there is always a cycle in which to fetch the first one.
    wire [BITS-1:0] next;
    merge #(BITS, CELLS) choice (messages, next);
    reg [BITS-1:0] message;
    wire has_room = !waits || (granted && called == {PACKET, LAST_FLIT});
    wire fetches = has_room && |due;
    always @(posedge clk) begin
        if (reset || fetches || |marked)
            due <= reset ? 0 : (fetches ? due & ~lowest : due) | marked;
        if (fetches) message <= next;
        waits <= !reset && (fetches || !has_room);
    end
    outbox #(PACKET, BITS) box (granted ? called : {SLOT_BITS{1'b0}}, message, flit);
endmodule
