// PNs on one bus, which train a network by back propagation. The sequencer in bench.v gives them
// one instruction in each cycle, and calls one flit onto the bus.
module machine (clk, reset, operation, layer, chunk, node, is_last, busy,
                chosen_pn, chosen_lane, weight_in, weight_out,
                called, sequencer_flit, slot, bus, waits);
    `include "rtl/design.vh"
    input clk, reset;

    input [2:0] operation;
    input [LAYER_BITS-1:0] layer;
    input [CHUNK_BITS-1:0] chunk;
    input [NODE_BITS-1:0] node;  // counted within each PN
    input is_last;               // of a node's chunks
    output busy;                 // some result will still be on its way after this cycle

    // For LOAD and READ.
    input [PN_BITS-1:0] chosen_pn;
    input [LANE_BITS-1:0] chosen_lane;
    input [WEIGHT_BITS-1:0] weight_in;
    output [WEIGHT_BITS-1:0] weight_out;

    input [SLOT_BITS-1:0] called;
    input [BUS_BITS-1:0] sequencer_flit;  // zero unless the sequencer sends
    output [SLOT_BITS-1:0] slot;          // of the flit that now reaches the PNs
    output [BUS_BITS-1:0] bus;
    output [LAYERS-1:0] waits;            // some PN has a due weight of this layer to send

    wire [PNS-1:0] busy_pns;
    wire [PNS*WEIGHT_BITS-1:0] weights_out;
    wire [PNS*BUS_BITS-1:0] flits;
    genvar at;
    generate
        for (at = 0; at < PNS; at = at + 1) begin : pns
            // The arbiter: of the PNs that wait for the bus, the first one gets it.
            wire [LAYERS-1:0] own_waits, earlier, so_far;
            if (at == 0) begin : first
                assign earlier = 0;
            end else begin : later
                assign earlier = pns[at-1].so_far;
            end
            assign so_far = earlier | own_waits;
            pn #(at) pn (clk, reset, operation, layer, chunk, node, is_last, busy_pns[at],
                chosen_pn == at, chosen_lane, weight_in, weights_out[at*WEIGHT_BITS+:WEIGHT_BITS],
                called, flits[at*BUS_BITS+:BUS_BITS], slot, bus, own_waits, own_waits & ~earlier);
        end
    endgenerate
    assign busy = |busy_pns;
    assign waits = pns[PNS-1].so_far;
    merge #(WEIGHT_BITS, PNS) read_out (weights_out, weight_out);

    wire arrives;
    wire [BUS_BITS-1:0] driven;
    wire [SLOT_BITS-1:0] last_slot;
    merge #(BUS_BITS, PNS + 1) drivers ({sequencer_flit, flits}, driven);
    pipeline #(SLOT_BITS + BUS_BITS, BUS_LATENCY) wires (
        clk, reset, called != 0, {called, driven}, arrives, {last_slot, bus});
    assign slot = arrives ? last_slot : 0;
endmodule
