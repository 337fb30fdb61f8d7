// A run of neurons that joins other such chips into one map of up to 15. No chip is told where it
// stands. Every chip has a scheduler; wire the first one's outputs to alpha and beta of them all.
module lwta_chip #(
    parameter NEURONS = 10,
    parameter [7:0] FIRST_WEIGHT = 125
) (
    input  wire                  clock,
    input  wire                  reset,
    input  wire [          15:0] pattern,
    input  wire [           3:0] alpha,
    input  wire [           3:0] beta,
    input  wire [          11:0] down_in,
    input  wire [          11:0] up_in,
    output wire [          11:0] down_out,
    output wire [          11:0] up_out,
    output wire [           3:0] scheduled_alpha,
    output wire [           3:0] scheduled_beta,
    output wire [ 4*NEURONS-1:0] winners,          // as each neuron sees it
    output wire [16*NEURONS-1:0] weights
);
    // Link j lies just above neuron j.
    wire [11:0] down[0:NEURONS];
    wire [11:0] up  [0:NEURONS];
    assign down[0] = down_in;
    assign up[NEURONS] = up_in;
    assign down_out = down[NEURONS];
    assign up_out = up[0];

    scheduler scheduler (.clock(clock), .reset(reset), .alpha(scheduled_alpha),
                         .beta(scheduled_beta));

    genvar j;
    generate
        for (j = 0; j < NEURONS; j = j + 1) begin : nodes
            wire [7:0] distance;
            wire [3:0] position, winner;
            assign winners[4*j+:4] = winner;

            neuron #(FIRST_WEIGHT) neuron (
                .clock(clock), .reset(reset), .pattern(pattern), .alpha(alpha), .beta(beta),
                .position(position), .winner(winner), .distance(distance),
                .weights(weights[16*j+:16]));
            local_winner search (
                .clock(clock), .reset(reset), .distance(distance), .down_in(down[j]),
                .up_in(up[j+1]), .down_out(down[j+1]), .up_out(up[j]), .position(position),
                .winner(winner));
        end
    endgenerate
endmodule
