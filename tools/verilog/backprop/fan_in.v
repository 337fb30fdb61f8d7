// The inputs, weights and momentum of a PN's nodes in one LAYER, and the sending of those weights
// to the hidden nodes below.
module fan_in (clk, reset, slot, bus, threshold,
               reads, updates, read_chunk, read_node, inputs, weights, kept,
               loads, writes, write_chunk, write_node, new_weights, new_kept, changes_sign,
               copies, waits, granted, called, flit);
    parameter PN = 0, LAYER = 0;
    `include "rtl/design.vh"
    localparam NODES = nodes_on(LAYER, PN), BELOW = size_of(LAYER - 1);
    localparam COPIED = LAYER > 0 ? BELOW : 0, CHUNKS = divide_up(BELOW + 1, LANES);
    localparam COPIES_BITS = larger(NODES * COPIED * COPY_BITS, 1);
    localparam SHOWN = PROPAGATION == THRESHOLD ? 0 : COPIED;
    localparam SHOWN_BITS = larger(NODES * SHOWN * WEIGHT_BITS, 1);
    input clk, reads;
    input [SLOT_BITS-1:0] slot;
    input [BUS_BITS-1:0] bus;
    input [CHUNK_BITS-1:0] read_chunk, write_chunk;
    input [NODE_BITS-1:0] read_node, write_node;
    output [LANES*ACTIVATION_BITS-1:0] inputs;
    output [LANES*WEIGHT_BITS-1:0] weights;
    output [LANES*KEPT_BITS-1:0] kept;
    input [LANES-1:0] writes;
    input [LANES*WEIGHT_BITS-1:0] new_weights;
    output [COPIES_BITS-1:0] copies;  // what the hidden nodes are to know, node after node
    output waits;
    output [BUS_BITS-1:0] flit;
    // Which of these are used depends on the layer, the momentum and the propagation rule.
    // verilator lint_off UNUSEDSIGNAL
    input reset, updates, loads, granted;
    input [WEIGHT_BITS-1:0] threshold;
    input [LANES*KEPT_BITS-1:0] new_kept;
    input [LANES-1:0] changes_sign;
    input [SLOT_BITS-1:0] called;
    wire [SHOWN_BITS-1:0] shown;
    // verilator lint_on UNUSEDSIGNAL

    localparam [ACTIVATION_BITS-1:0] BIAS_INPUT = BIAS;
    wire [BELOW*ACTIVATION_BITS-1:0] received;
    wire [CHUNKS*LANES*ACTIVATION_BITS-1:0] all_inputs = {BIAS_INPUT, received};
    pick #(LANES * ACTIVATION_BITS, CHUNKS, CHUNK_BITS) input_chunk (
        reads, read_chunk, all_inputs, inputs);
    matrix #(NODES, BELOW + 1, WEIGHT_BITS, SHOWN) weight_store (
        clk, reads, read_chunk, read_node, weights,
        writes, write_chunk, write_node, new_weights, shown);

    genvar at;
    generate
        if (HAS_MOMENTUM || GUARD_BITS > 0) begin : momentum
            wire unused;
            matrix #(NODES, BELOW + 1, KEPT_BITS) store (
                clk, reads && updates, read_chunk, read_node, kept,
                writes, write_chunk, write_node, new_kept, unused);
        end else begin : no_momentum
            assign kept = 0;
        end

        if (LAYER == 0) begin : first
            inbox #(packet_of(INPUT, 0, 0, 0), BELOW * ACTIVATION_BITS) store (
                clk, slot, bus, received);
            assign {copies, waits, flit} = 0;
        end else begin : later
            gather #(ACTIVATION, LAYER - 1, ACTIVATION_BITS) store (clk, slot, bus, received);
            if (PROPAGATION == EXACT) begin : exact
                assign {copies, waits} = {shown, 1'b0};
                all_sender #(PN, LAYER) sender (called, copies, flit);
            end else begin : when_due
                wire [LANES-1:0] is_due;
                if (PROPAGATION == SIGN) begin : signs
                    assign is_due = changes_sign;
                    for (at = 0; at < NODES * BELOW; at = at + 1) begin : cells
                        assign copies[at] = shown[(at+1)*WEIGHT_BITS-1];
                    end
                end else begin : drifts
                    drift_watch #(NODES, BELOW) watch (clk, loads, writes, write_chunk,
                        write_node, new_weights, threshold, is_due, copies);
                end
                due_sender #(PN, LAYER) sender (clk, reset, loads ? {LANES{1'b0}} : writes & is_due,
                    write_chunk, write_node, copies, waits, granted, called, flit);
            end
        end
    endgenerate
endmodule
