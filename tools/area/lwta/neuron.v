// One node of the map (paper, section 4.2): two 8-bit weights, with no multiplier. The distance is
// found on the falling edge; the winner search settles; the weights move on the rising edge.
module neuron #(
    parameter [7:0] FIRST_WEIGHT = 125
) (
    input  wire        clock,
    input  wire        reset,
    input  wire [15:0] pattern,
    input  wire [ 3:0] alpha,
    input  wire [ 3:0] beta,
    input  wire [ 3:0] position,
    input  wire [ 3:0] winner,
    output reg  [ 7:0] distance,
    output reg  [15:0] weights
);
    wire [3:0] steps_away = position > winner ? position - winner : winner - position;
    wire [5:0] places = position == winner ? alpha : alpha + beta + steps_away;

    wire [15:0] gaps, moved;
    genvar axis;
    generate
        for (axis = 0; axis < 2; axis = axis + 1) begin : axes
            wire [7:0] x = pattern[8*axis+:8];
            wire [7:0] w = weights[8*axis+:8];
            wire [7:0] gap = x < w ? w - x : x - w;
            // Shifting the magnitude rounds toward zero, and so never passes x.
            wire [7:0] step = gap >> places;
            assign gaps[8*axis+:8]  = gap;
            assign moved[8*axis+:8] = x < w ? w - step : w + step;
        end
    endgenerate

    always @(negedge clock) distance <= gaps[7:0] > gaps[15:8] ? gaps[7:0] : gaps[15:8];

    always @(posedge clock) weights <= reset ? {2{FIRST_WEIGHT}} : moved;
endmodule
