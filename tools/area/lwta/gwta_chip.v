// The same map with one central search. It must fit on one chip, and its positions are constants.
module gwta_chip #(
    parameter NEURONS = 10,
    parameter [7:0] FIRST_WEIGHT = 125
) (
    input  wire                  clock,
    input  wire                  reset,
    input  wire [          15:0] pattern,
    output wire [           3:0] winner,
    output wire [16*NEURONS-1:0] weights
);
    wire [3:0] alpha, beta;
    wire [8*NEURONS-1:0] distances;

    scheduler scheduler (.clock(clock), .reset(reset), .alpha(alpha), .beta(beta));
    global_winner #(NEURONS) search (.distances(distances), .winner(winner));

    genvar j;
    generate
        for (j = 0; j < NEURONS; j = j + 1) begin : nodes
            localparam [3:0] POSITION = j + 1;
            neuron #(FIRST_WEIGHT) neuron (
                .clock(clock), .reset(reset), .pattern(pattern), .alpha(alpha), .beta(beta),
                .position(POSITION), .winner(winner), .distance(distances[8*j+:8]),
                .weights(weights[16*j+:16]));
        end
    endgenerate
endmodule
