// Keeps BITS bits of one packet, from bit FIRST on. Each flit has its own register, so values
// that lie across two flits need no shifter.
module inbox (clk, slot, bus, values);
    parameter PACKET = 0, BITS = 1, FIRST = 0;
    `include "rtl/design.vh"
    input clk;
    input [SLOT_BITS-1:0] slot;
    // verilator lint_off UNUSEDSIGNAL
    input [BUS_BITS-1:0] bus;
    // verilator lint_on UNUSEDSIGNAL
    output reg [BITS-1:0] values;

    wire is_ours = slot[SLOT_BITS-1:FLIT_BITS] == PACKET;
    genvar flit;
    generate
        for (flit = FIRST / BUS_BITS; flit * BUS_BITS < FIRST + BITS; flit = flit + 1) begin : flits
            localparam START = larger(flit * BUS_BITS, FIRST);
            localparam COUNT = smaller((flit + 1) * BUS_BITS, FIRST + BITS) - START;
            wire takes = is_ours && slot[FLIT_BITS-1:0] == flit;
            always @(posedge clk)
                if (takes) values[START-FIRST+:COUNT] <= bus[START-flit*BUS_BITS+:COUNT];
        end
    endgenerate
endmodule
