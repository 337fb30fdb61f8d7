// Skips the nodes out of reach. It walks the square of nodes around the winner, row by row, from
// the first of them that is not before its group's own.
module window (
    clk, first_row, first_column, winner_row, winner_column, reach, aims, steps,
    is_open, node, measure
);
    `include "rtl/sizes.vh"
    input clk;
    input [SIDE_BITS-1:0] first_row, first_column, winner_row, winner_column, reach;
    input aims, steps;
    output is_open;
    output [NUMBER_BITS-1:0] node;
    output [MEASURE_BITS-1:0] measure;  // the grid distance, or its square if that is Euclidean

    function [SIDE_BITS-1:0] gap(input [SIDE_BITS-1:0] a, input [SIDE_BITS-1:0] b);
        gap = a > b ? a - b : b - a;
    endfunction

    wire [SIDE_BITS:0] far_row = winner_row + reach, far_column = winner_column + reach;
    wire [SIDE_BITS-1:0] new_top = winner_row > reach ? winner_row - reach : 0;
    wire [SIDE_BITS-1:0] new_left = winner_column > reach ? winner_column - reach : 0;
    wire [SIDE_BITS-1:0] new_right = far_column < COLUMNS ? far_column : COLUMNS - 1;

    reg [SIDE_BITS-1:0] centre_row, centre_column, left, right, bottom, row, column;
    always @(posedge clk)
        if (aims) begin
            {centre_row, centre_column} <= {winner_row, winner_column};
            {left, right} <= {new_left, new_right};
            bottom <= far_row < ROWS ? far_row : ROWS - 1;
            // A group of one node has nothing to skip, so synthesis drops most of this.
            if (PLACES == 1) {row, column} <= {first_row, first_column};
            else if (first_row < new_top) {row, column} <= {new_top, new_left};
            else if (first_column > new_right) {row, column} <= {first_row + 1'b1, new_left};
            else {row, column} <= {first_row, first_column > new_left ? first_column : new_left};
        end else if (PLACES > 1 && steps && is_open) begin
            {row, column} <= column == right ? {row + 1'b1, left} : {row, column + 1'b1};
        end

    wire [MEASURE_BITS-1:0] down = ROWS > 1 ? gap(row, centre_row) : 0;
    wire [MEASURE_BITS-1:0] along = gap(column, centre_column);
    assign is_open = PLACES == 1 || row <= bottom;
    assign node = row * COLUMNS + column;
    assign measure = GRID_METRIC == MANHATTAN ? down + along
                   : GRID_METRIC == EUCLIDEAN ? down * down + along * along
                   : down > along ? down : along;
endmodule
