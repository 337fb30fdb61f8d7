// What follows from the parameters. Each module of the map includes this file.
`include "parameters.vh"

// Verilog's own rules for extending and cutting unsigned numbers are relied on.
// verilator lint_off WIDTH
// verilator lint_off UNUSEDPARAM
// verilator lint_off VARHIDDEN
function integer bits_for(input integer largest);
    bits_for = largest > 0 ? $clog2(largest + 1) : 1;
endfunction

function integer least(input integer a, input integer b);
    least = a < b ? a : b;
endfunction

function integer divide_up(input integer a, input integer b);
    divide_up = (a + b - 1) / b;
endfunction

localparam EUCLIDEAN = 0, MANHATTAN = 1, CHESSBOARD = 2;
localparam TRUNCATE = 0, NEAREST = 1, FLOOR = 2;

// ---- The map ----
localparam NODES = ROWS * COLUMNS;
localparam NUMBER_BITS = bits_for(NODES);  // of a node's number, or of the one after the last
localparam SIDE = ROWS > COLUMNS ? ROWS : COLUMNS;
localparam SIDE_BITS = bits_for(SIDE);     // of a row, a column or a reach
localparam MEASURE_BITS = GRID_METRIC == EUCLIDEAN ? 2 * SIDE_BITS + 1 : SIDE_BITS + 1;

// ---- A PN: GROUPS nodes at once, each on a group of GROUP_LANES lanes ----
localparam GROUP_LANES = least(LANES, INPUTS);
localparam GROUPS = least(LANES / GROUP_LANES, divide_up(NODES, PNS));
localparam PLACES = divide_up(divide_up(NODES, PNS), GROUPS);  // for nodes, in a group
localparam BEATS = divide_up(INPUTS, GROUP_LANES);             // the cycles of a node
localparam WORD_BITS = GROUP_LANES * BITS;
localparam PLACE_BITS = bits_for(PLACES - 1), BEAT_BITS = bits_for(BEATS - 1);

// A lane's STAGES - 1 registers are dealt to four cuts, the multiplier's output first.
localparam AFTER_GAP = STAGES / 4, AFTER_PRODUCT = (STAGES + 2) / 4;
localparam AFTER_LANES = (STAGES + 1) / 4, AFTER_GROUPS = (STAGES - 1) / 4;

// A pull is a rate with 16 fraction bits, or the places of a shift. No longer shift moves a weight,
// except that flooring always takes 1 from one that is too large.
localparam DEEPEST_SHIFT = ROUNDING == NEAREST ? BITS : BITS - 1;
localparam SHIFT_BITS = bits_for(BITS + 1);
localparam PULL_BITS = SHIFTS ? SHIFT_BITS : RATE_BITS;
localparam TERM_BITS = METRIC == EUCLIDEAN ? 2 * BITS : BITS;
localparam SETTING_BITS = MEASURE_BITS + (SHIFTS ? 2 * SHIFT_BITS : RATE_BITS);

// ---- The feed: a field is a row or a parameter, and a PN keeps the last COPIES of each ----
localparam ROW = 0, ALPHA = 1, BETA = 2, STRETCH = 3, RATE = 1, RADIUS = 2, FIELDS = 4;
localparam COPIES = DELAY + 1 + PREFETCH, COPY_BITS = bits_for(COPIES - 1);
localparam FLIT_BITS = bits_for((INPUTS * BITS + 18) / FEED_WIDTH);

// ---- The search: a match is a distance and then a node's number, so a tie goes to the lower ----
localparam MATCH_BITS = DISTANCE_BITS + NODE_BITS, KNOWN_BITS = bits_for(MATCH_BITS);
localparam [MATCH_BITS-1:0] NO_MATCH = {MATCH_BITS{1'b1}};
// Each search under way has a slot. A turn counts twice round them, to tell all from none.
localparam SLOTS = DELAY + 1, TURN_BITS = bits_for(2 * SLOTS - 1);

function [TURN_BITS-1:0] turn_after(input [TURN_BITS-1:0] turn);
    turn_after = turn == 2 * SLOTS - 1 ? 0 : turn + 1'b1;
endfunction

localparam CHIPS = divide_up(PNS, PNS_PER_CHIP);
// verilator lint_on VARHIDDEN
// verilator lint_on UNUSEDPARAM
