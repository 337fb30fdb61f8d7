// Drives the flits of one packet as the sequencer calls them, and zero at other times.
module outbox (called, values, flit);
    parameter PACKET = 0, BITS = 1;
    `include "rtl/design.vh"
    input [SLOT_BITS-1:0] called;
    input [BITS-1:0] values;
    output [BUS_BITS-1:0] flit;

    localparam FLITS = divide_up(BITS, BUS_BITS);
    wire [FLITS*BUS_BITS-1:0] padded = values;
    pick #(BUS_BITS, FLITS, FLIT_BITS) choice (
        called[SLOT_BITS-1:FLIT_BITS] == PACKET, called[FLIT_BITS-1:0], padded, flit);
endmodule
