// A neuron's part of the LWTA search (paper, section 4.4), wired to its two neighbours alone.
// A link carries {distance, position}. Positions count from 1 and grow downward; tie an open link
// to {8'hff, 4'd0}. The best so far passes both ways at once, and a tie goes to the lower position.
module local_winner (
    input  wire        clock,
    input  wire        reset,
    input  wire [ 7:0] distance,
    input  wire [11:0] down_in,
    input  wire [11:0] up_in,
    output wire [11:0] down_out,
    output wire [11:0] up_out,
    output reg  [ 3:0] position,
    output wire [ 3:0] winner
);
    wire [11:0] own = {distance, position};
    wire is_first = down_in[3:0] == 0;

    // In reset each block tells the next its position, so n neurons know theirs after n cycles.
    always @(posedge clock) if (reset) position <= down_in[3:0] + 1;

    assign down_out = reset || is_first || distance < down_in[11:4] ? own : down_in;
    assign up_out   = up_in[11:4] < distance ? up_in : own;
    assign winner   = up_in[11:4] < down_out[11:4] ? up_in[3:0] : down_out[3:0];
endmodule
