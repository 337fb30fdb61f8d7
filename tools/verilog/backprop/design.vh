// What follows from parameters.vh. Every module of the design, and the test bench, includes this.
`include "parameters.vh"
// Operands are extended by Verilog's own rules, and each module uses only some of these names.
// verilator lint_off WIDTH
// verilator lint_off UNUSEDPARAM
// verilator lint_off VARHIDDEN

function integer larger(input integer a, input integer b);
    larger = a > b ? a : b;
endfunction

function integer smaller(input integer a, input integer b);
    smaller = a < b ? a : b;
endfunction

function integer divide_up(input integer a, input integer b);
    divide_up = (a + b - 1) / b;
endfunction

// ---- The network, and its place on the PNs ----

localparam TOP = LAYERS - 1;

function integer size_of(input integer of_layer);
    size_of = of_layer < 0 ? INPUTS : of_layer > TOP ? 0 : SIZES[32*of_layer+:32];
endfunction

function integer first_node(input integer of_layer, input integer on_pn);
    first_node = 64'd1 * on_pn * size_of(of_layer) / PNS;
endfunction

function integer nodes_on(input integer of_layer, input integer on_pn);
    nodes_on = first_node(of_layer, on_pn + 1) - first_node(of_layer, on_pn);
endfunction

// The number of bits that tell so many things apart.
function integer index_bits(input integer count);
    index_bits = larger($clog2(count), 1);
endfunction

// ---- Instructions. All PNs obey the same one, unless they lack its node. ----

// A chunk is the LANES weights of a node that the lanes take in one cycle.
localparam [2:0] IDLE = 0;
localparam [2:0] FORWARD = 1;   // adds a chunk of weights times inputs to the node's sum
localparam [2:0] COMPARE = 2;   // finds an output node's delta from its target
localparam [2:0] BACKWARD = 3;  // adds a chunk of copies times deltas to the node's sum
localparam [2:0] UPDATE = 4;    // changes a chunk of weights
localparam [2:0] LOAD = 5;      // writes one weight of one PN
localparam [2:0] READ = 6;      // shows one

localparam PN_BITS = index_bits(PNS);
localparam LANE_BITS = index_bits(LANES);
localparam LAYER_BITS = index_bits(LAYERS);
localparam CHUNK_BITS = index_bits(divide_up(larger(INPUTS, WIDEST) + 1, LANES));
localparam NODE_BITS = index_bits(divide_up(WIDEST, PNS));

// ---- Numbers ----

localparam EXACT = 0, SIGN = 1, THRESHOLD = 2;     // PROPAGATION
localparam TRUNCATE = 0, NEAREST = 1, FLOOR = 2;   // ROUNDING
localparam MOMENTUM_FRACTION = 16, RATE_PLACES = 8;

localparam COPY_BITS = PROPAGATION == SIGN ? 1 : WEIGHT_BITS;
// Without momentum, only the guard bits of a weight's last change are kept.
localparam KEPT_BITS = HAS_MOMENTUM ? WEIGHT_BITS : larger(GUARD_BITS, 1);
localparam FACTOR_BITS = RATE_BITS + DELTA_BITS - RATE_PLACES;  // of rate times delta
// All passes share a lane's first multiplier. A sigmoid's outputs need a sign bit there.
localparam LEFT_BITS = larger(WEIGHT_BITS, FACTOR_BITS);
localparam RIGHT_BITS = larger(ACTIVATION_BITS + (RELU ? 0 : 1), DELTA_BITS);
localparam TERM_BITS = larger(WEIGHT_BITS, 2) + RIGHT_BITS;
localparam SUM_BITS = TERM_BITS + $clog2(larger(INPUTS, WIDEST) + 1);

// A lane's pipeline registers. A faster clock adds one after the products, then one after the
// operands, then one after the change or the sum over lanes. Any others divide the multipliers.
localparam AFTER_READ = STAGES >= 3 ? 1 : 0;
localparam AFTER_CHANGE = STAGES >= 4 ? 1 : 0;
localparam PRODUCT_DEPTH = STAGES - 1 - AFTER_READ - AFTER_CHANGE;

// ---- The bus. The sequencer calls each flit by its number, so none needs an address. ----

localparam NO_PACKET = 0, PARAMETER = 1, INPUT = 2, TARGET = 3, ACTIVATION = 4, DELTA = 5;
localparam WEIGHTS = 6, DUE_WEIGHT = 7;
localparam RATE_NUMBER = 0, MOMENTUM_NUMBER = 1, THRESHOLD_NUMBER = 2;  // of a parameter

localparam RECEIVER_BITS = larger(PN_BITS, 2);
localparam PACKET_BITS = RECEIVER_BITS + PN_BITS + LAYER_BITS + 3;

// A parameter's number takes the place of the receiver.
function [PACKET_BITS-1:0] packet_of(input [2:0] kind, input [LAYER_BITS-1:0] of_layer,
                                     input [PN_BITS-1:0] sender,
                                     input [RECEIVER_BITS-1:0] receiver);
    packet_of = {receiver, sender, of_layer, kind};
endfunction

// A weight that is sent when it is due names the two nodes that it joins.
function integer message_bits(input integer hidden_layer);
    message_bits = index_bits(size_of(hidden_layer + 1)) + index_bits(size_of(hidden_layer)) +
        COPY_BITS;
endfunction

localparam FULLEST = divide_up(WIDEST, PNS);
localparam LONGEST_PACKET = larger(
    larger(128, larger(INPUTS, WIDEST) * larger(ACTIVATION_BITS, DELTA_BITS)),
    PROPAGATION == EXACT ? FULLEST * FULLEST * WEIGHT_BITS : 0);
localparam FLIT_BITS = index_bits(divide_up(LONGEST_PACKET, BUS_BITS));
localparam SLOT_BITS = PACKET_BITS + FLIT_BITS;  // a slot is {packet, flit}
// verilator lint_on UNUSEDPARAM
// verilator lint_on VARHIDDEN
