// A processor node: its share of every layer, and one set of lanes and node units for them all.
// Synthesis keeps each PN whole. Otherwise it would let all of them share one store of inputs.
(* keep_hierarchy *)
module pn (clk, reset, operation, layer, chunk, node, is_last, busy,
           is_chosen, chosen_lane, weight_in, weight_out, called, flit, slot, bus, waits, granted);
    parameter PN = 0;
    `include "rtl/design.vh"
    input clk, reset, is_last, is_chosen;
    input [2:0] operation;
    input [LAYER_BITS-1:0] layer;
    input [CHUNK_BITS-1:0] chunk;
    input [NODE_BITS-1:0] node;
    output busy;
    input [LANE_BITS-1:0] chosen_lane;
    input [WEIGHT_BITS-1:0] weight_in;
    output [WEIGHT_BITS-1:0] weight_out;
    output [BUS_BITS-1:0] flit;
    input [SLOT_BITS-1:0] slot;
    input [BUS_BITS-1:0] bus;
    output [LAYERS-1:0] waits;  // by the layer whose weights are due
    // A PN may have no node in a layer, or none at all.
    // verilator lint_off UNUSEDSIGNAL
    input [SLOT_BITS-1:0] called;
    input [LAYERS-1:0] granted;

    function integer most_nodes(input integer layers);
        integer at;
        begin
            most_nodes = 1;
            for (at = 0; at < layers; at = at + 1)
                most_nodes = larger(most_nodes, nodes_on(at, PN));
        end
    endfunction

    localparam PLACE_BITS = LAYER_BITS + CHUNK_BITS + NODE_BITS;

    wire [RATE_BITS-1:0] rate;
    wire [MOMENTUM_BITS-1:0] momentum;
    wire [WEIGHT_BITS-1:0] threshold;
    inbox #(packet_of(PARAMETER, 0, 0, RATE_NUMBER), RATE_BITS) rate_store (clk, slot, bus, rate);
    inbox #(packet_of(PARAMETER, 0, 0, MOMENTUM_NUMBER), MOMENTUM_BITS) momentum_store (
        clk, slot, bus, momentum);
    inbox #(packet_of(PARAMETER, 0, 0, THRESHOLD_NUMBER), WEIGHT_BITS) threshold_store (
        clk, slot, bus, threshold);

    // ---- The instruction ----

    wire [LAYERS-1:0] layer_has_node;
    wire has_node = |layer_has_node;
    wire forward = has_node && operation == FORWARD, backward = has_node && operation == BACKWARD;
    wire compares = has_node && operation == COMPARE, scales = has_node && operation == UPDATE;
    wire loads = is_chosen && operation == LOAD, shows = is_chosen && operation == READ;

    // What the layers' stores give. All layers but one give zeros.
    wire [LANES*ACTIVATION_BITS-1:0] inputs;
    wire [LANES*WEIGHT_BITS-1:0] weights;
    wire [LANES*KEPT_BITS-1:0] kept;
    wire [LANES*COPY_BITS-1:0] copies;
    wire [LANES*DELTA_BITS-1:0] deltas_above;
    wire signed [DELTA_BITS-1:0] own_delta;
    wire [ACTIVATION_BITS-1:0] own_output, target;

    // An update reaches the lanes a cycle later than a sum, with its node's delta times the rate.
    wire signed [RATE_BITS+DELTA_BITS-1:0] fine_factor = own_delta * $signed({1'b0, rate});
    wire [FACTOR_BITS-1:0] new_factor;
    rescale #(RATE_BITS + DELTA_BITS, RATE_PLACES, NEAREST, FACTOR_BITS) to_factor (
        fine_factor, new_factor);
    wire updates;
    wire signed [FACTOR_BITS-1:0] factor;
    wire [PLACE_BITS-1:0] update_place;
    pipeline #(FACTOR_BITS + PLACE_BITS, 1) factors (
        clk, reset, scales, {new_factor, layer, chunk, node}, updates, {factor, update_place});

    wire [LAYER_BITS-1:0] read_layer;
    wire [CHUNK_BITS-1:0] read_chunk;
    wire [NODE_BITS-1:0] read_node;
    assign {read_layer, read_chunk, read_node} = updates ? update_place : {layer, chunk, node};
    pick #(WEIGHT_BITS, LANES, LANE_BITS) read_out (shows, chosen_lane, weights, weight_out);

    // ---- The lanes ----

    wire adds = forward || backward;
    wire [LANES*TERM_BITS-1:0] terms;
    wire [LANES*WEIGHT_BITS-1:0] lane_weights;
    wire [LANES*KEPT_BITS-1:0] lane_kept;
    wire [LANES-1:0] changes_sign;
    genvar at;
    generate
        for (at = 0; at < LANES; at = at + 1) begin : lanes
            wire signed [WEIGHT_BITS-1:0] weight = weights[at*WEIGHT_BITS+:WEIGHT_BITS];
            wire [COPY_BITS-1:0] held = copies[at*COPY_BITS+:COPY_BITS];
            wire signed [COPY_BITS:0] copy =
                PROPAGATION == SIGN ? {held, 1'b1} : {held[COPY_BITS-1], held};
            wire [ACTIVATION_BITS-1:0] raw = inputs[at*ACTIVATION_BITS+:ACTIVATION_BITS];
            wire signed [ACTIVATION_BITS:0] value = {RELU && raw[ACTIVATION_BITS-1], raw};
            wire signed [DELTA_BITS-1:0] delta = deltas_above[at*DELTA_BITS+:DELTA_BITS];
            wire signed [LEFT_BITS-1:0] left = updates ? factor : backward ? copy : weight;
            wire signed [RIGHT_BITS-1:0] right = backward ? delta : value;
            lane lane (clk, reset, adds, updates, left, right,
                updates ? weight : {WEIGHT_BITS{1'b0}}, kept[at*KEPT_BITS+:KEPT_BITS], momentum,
                terms[at*TERM_BITS+:TERM_BITS], lane_weights[at*WEIGHT_BITS+:WEIGHT_BITS],
                lane_kept[at*KEPT_BITS+:KEPT_BITS], changes_sign[at]);
        end
    endgenerate

    // An instruction travels beside its operands. Sums and updates leave the lanes at different
    // stages, and never meet in them.
    wire is_read, has_products, is_update, is_backward, is_last_chunk, has_changes;
    wire [PLACE_BITS+2:0] read_note;
    wire [LAYER_BITS-1:0] product_layer;
    wire [CHUNK_BITS-1:0] product_chunk;
    wire [NODE_BITS-1:0] product_node;
    wire [PLACE_BITS-1:0] change_place;
    pipeline #(PLACE_BITS + 3, AFTER_READ) after_read (clk, reset, adds || updates,
        {updates, backward, is_last, read_layer, read_chunk, read_node}, is_read, read_note);
    pipeline #(PLACE_BITS + 3, PRODUCT_DEPTH) after_product (clk, reset, is_read, read_note,
        has_products,
        {is_update, is_backward, is_last_chunk, product_layer, product_chunk, product_node});
    pipeline #(PLACE_BITS, AFTER_CHANGE) after_change (clk, reset, has_products && is_update,
        {product_layer, product_chunk, product_node}, has_changes, change_place);

    wire [LAYER_BITS-1:0] write_layer;
    wire [CHUNK_BITS-1:0] write_chunk;
    wire [NODE_BITS-1:0] write_node;
    assign {write_layer, write_chunk, write_node} = loads ? {layer, chunk, node} : change_place;
    wire [LANES-1:0] writes = loads ? 1'b1 << chosen_lane : {LANES{has_changes}};
    wire [LANES*WEIGHT_BITS-1:0] new_weights = loads ? {LANES{weight_in}} : lane_weights;
    wire [LANES*KEPT_BITS-1:0] new_kept = loads ? 0 : lane_kept;

    // ---- Outputs and deltas ----

    wire has_total, is_error, summing;
    wire [SUM_BITS-1:0] total;
    wire [LAYER_BITS-1:0] total_layer;
    wire [NODE_BITS-1:0] total_node;
    summer #(most_nodes(LAYERS), 1 + LAYER_BITS) summer (clk, reset, has_products && !is_update,
        terms, product_chunk == 0, is_last_chunk, product_node, {is_backward, product_layer},
        has_total, total, total_node, {is_error, total_layer}, summing);

    wire has_output = has_total && !is_error;
    wire [ACTIVATION_BITS-1:0] new_output;
    activation activation (total_layer == TOP, total, new_output);

    wire has_error = compares || (has_total && is_error);
    wire [LAYER_BITS-1:0] error_layer = compares ? layer : total_layer;
    wire [NODE_BITS-1:0] error_node = compares ? node : total_node;
    wire signed [SUM_BITS-1:0] miss = $signed({1'b0, target}) - $signed({1'b0, own_output});
    wire has_delta, sloping;
    wire [LAYER_BITS-1:0] delta_layer;
    wire [NODE_BITS-1:0] delta_node;
    wire [DELTA_BITS-1:0] new_delta;
    delta_unit delta_unit (clk, reset, has_error, error_layer, error_node,
        compares ? miss : total, own_output, has_delta, delta_layer, delta_node, new_delta,
        sloping);

    // Whether some result will still be on its way after this cycle.
    localparam COUNT_BITS = index_bits(STAGES);
    reg [COUNT_BITS-1:0] in_lanes;
    wire [COUNT_BITS-1:0] stay = in_lanes + (adds || updates) - has_changes -
        (has_products && !is_update);
    always @(posedge clk) in_lanes <= reset ? 0 : stay;
    assign busy = scales || stay != 0 || summing || sloping;
    // verilator lint_on UNUSEDSIGNAL

    // ---- The layers ----

    localparam ANSWER_BITS = LANES * (ACTIVATION_BITS + WEIGHT_BITS + KEPT_BITS);
    localparam ABOVE_BITS = LANES * (COPY_BITS + DELTA_BITS);
    wire [LAYERS*ANSWER_BITS-1:0] fan_ins;
    wire [LAYERS*ABOVE_BITS-1:0] fan_outs;
    wire [LAYERS*DELTA_BITS-1:0] own_deltas;
    wire [LAYERS*ACTIVATION_BITS-1:0] own_outputs;
    wire [LAYERS*BUS_BITS-1:0] flits;
    merge #(ANSWER_BITS, LAYERS) any_fan_in (fan_ins, {inputs, weights, kept});
    merge #(ABOVE_BITS, LAYERS) any_fan_out (fan_outs, {copies, deltas_above});
    merge #(DELTA_BITS, LAYERS) any_delta (own_deltas, own_delta);
    merge #(ACTIVATION_BITS, LAYERS) any_output (own_outputs, own_output);
    merge #(BUS_BITS, LAYERS) any_flit (flits, flit);

    generate
        // From the top down, since a hidden layer is wired to the weights above it.
        for (at = TOP; at >= 0; at = at - 1) begin : layers
            localparam NODES = nodes_on(at, PN);
            localparam COPIES_BITS = larger(at > 0 ? NODES * size_of(at - 1) * COPY_BITS : 0, 1);
            // verilator lint_off UNUSEDSIGNAL
            wire [COPIES_BITS-1:0] own_copies;
            // verilator lint_on UNUSEDSIGNAL
            if (NODES > 0) begin : share
                wire [LANES*ACTIVATION_BITS-1:0] its_inputs;
                wire [LANES*WEIGHT_BITS-1:0] its_weights;
                wire [LANES*KEPT_BITS-1:0] its_kept;
                wire [BUS_BITS-1:0] weight_flit, output_flit, delta_flit;
                assign layer_has_node[at] = layer == at && {1'b0, node} < NODES;
                assign fan_ins[at*ANSWER_BITS+:ANSWER_BITS] = {its_inputs, its_weights, its_kept};
                assign flits[at*BUS_BITS+:BUS_BITS] = weight_flit | output_flit | delta_flit;
                fan_in #(PN, at) fan_in (clk, reset, slot, bus, threshold,
                    (forward || updates || shows) && read_layer == at, updates, read_chunk,
                    read_node, its_inputs, its_weights, its_kept,
                    loads, write_layer == at ? writes : {LANES{1'b0}}, write_chunk, write_node,
                    new_weights, new_kept, changes_sign,
                    own_copies, waits[at], granted[at], called, weight_flit);

                wire [NODES*ACTIVATION_BITS-1:0] outputs;
                node_values #(NODES, ACTIVATION_BITS) output_store (
                    clk, has_output && total_layer == at, total_node, new_output, outputs);
                pick #(ACTIVATION_BITS, NODES, NODE_BITS) an_output (has_error && error_layer == at,
                    error_node, outputs, own_outputs[at*ACTIVATION_BITS+:ACTIVATION_BITS]);
                outbox #(packet_of(ACTIVATION, at, PN, 0), NODES * ACTIVATION_BITS) output_box (
                    called, outputs, output_flit);

                wire [NODES*DELTA_BITS-1:0] deltas;
                node_values #(NODES, DELTA_BITS) delta_store (
                    clk, has_delta && delta_layer == at, delta_node, new_delta, deltas);
                pick #(DELTA_BITS, NODES, NODE_BITS) a_delta (
                    scales && layer == at, node, deltas, own_deltas[at*DELTA_BITS+:DELTA_BITS]);
                if (at > 0) begin : sends_deltas
                    outbox #(packet_of(DELTA, at, PN, 0), NODES * DELTA_BITS) box (
                        called, deltas, delta_flit);
                end else begin : keeps_deltas
                    assign delta_flit = 0;
                end

                if (at < TOP) begin : hidden
                    wire [LANES*COPY_BITS-1:0] its_copies;
                    wire [LANES*DELTA_BITS-1:0] its_deltas;
                    assign fan_outs[at*ABOVE_BITS+:ABOVE_BITS] = {its_copies, its_deltas};
                    fan_out #(PN, at) fan_out (clk, reset, slot, bus, layers[at+1].own_copies,
                        backward && layer == at, chunk, node, its_copies, its_deltas);
                end else begin : top
                    wire [NODES*ACTIVATION_BITS-1:0] targets;
                    assign fan_outs[at*ABOVE_BITS+:ABOVE_BITS] = 0;
                    inbox #(packet_of(TARGET, 0, 0, 0), NODES * ACTIVATION_BITS,
                            first_node(at, PN) * ACTIVATION_BITS) store (clk, slot, bus, targets);
                    pick #(ACTIVATION_BITS, NODES, NODE_BITS) a_target (
                        compares, node, targets, target);
                end
            end else begin : no_share
                assign {layer_has_node[at], waits[at], own_copies} = 0;
                assign fan_ins[at*ANSWER_BITS+:ANSWER_BITS] = 0;
                assign fan_outs[at*ABOVE_BITS+:ABOVE_BITS] = 0;
                assign own_deltas[at*DELTA_BITS+:DELTA_BITS] = 0;
                assign own_outputs[at*ACTIVATION_BITS+:ACTIVATION_BITS] = 0;
                assign flits[at*BUS_BITS+:BUS_BITS] = 0;
                if (at == TOP) begin : no_target
                    assign target = 0;
                end
            end
        end
    endgenerate
endmodule
