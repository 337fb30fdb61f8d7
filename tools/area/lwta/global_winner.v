// The GWTA block (paper, section 6): a cascade of NEURONS - 1 comparators that sees every distance.
// Positions count from 1, and a tie goes to the lower one.
module global_winner #(
    parameter NEURONS = 10
) (
    input  wire [8*NEURONS-1:0] distances,
    output reg  [          3:0] winner
);
    reg [7:0] least;
    integer at;

    always @* begin
        least  = distances[7:0];
        winner = 1;
        for (at = 1; at < NEURONS; at = at + 1)
            if (distances[8*at+:8] < least) begin
                least  = distances[8*at+:8];
                winner = at + 1;
            end
    end
endmodule
