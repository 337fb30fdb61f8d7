// Replays a pnsim run on two LWTA chips and on one GWTA chip, and stops at the first difference.
// It reads weights.hex, and presented.hex with the inputs and the winner of each presentation.
module bench;
    parameter NEURONS = 10, ON_FIRST_CHIP = 5, FIRST_WEIGHT = 125;
    localparam [11:0] OPEN_LINK = {8'hff, 4'd0};

    reg clock = 1, reset = 1;
    reg [15:0] pattern = 0;

    wire [3:0] alpha, beta, gwta_winner;
    wire [11:0] down, up;
    wire [4*NEURONS-1:0] lwta_winners;
    wire [16*NEURONS-1:0] lwta_weights, gwta_weights;

    lwta_chip #(ON_FIRST_CHIP, FIRST_WEIGHT) first (
        .clock(clock), .reset(reset), .pattern(pattern), .alpha(alpha), .beta(beta),
        .scheduled_alpha(alpha), .scheduled_beta(beta),
        .down_in(OPEN_LINK), .up_out(), .down_out(down), .up_in(up),
        .winners(lwta_winners[4*ON_FIRST_CHIP-1:0]),
        .weights(lwta_weights[16*ON_FIRST_CHIP-1:0]));
    lwta_chip #(NEURONS - ON_FIRST_CHIP, FIRST_WEIGHT) second (
        .clock(clock), .reset(reset), .pattern(pattern), .alpha(alpha), .beta(beta),
        .scheduled_alpha(), .scheduled_beta(),
        .down_in(down), .up_out(up), .down_out(), .up_in(OPEN_LINK),
        .winners(lwta_winners[4*NEURONS-1:4*ON_FIRST_CHIP]),
        .weights(lwta_weights[16*NEURONS-1:16*ON_FIRST_CHIP]));
    gwta_chip #(NEURONS, FIRST_WEIGHT) central (
        .clock(clock), .reset(reset), .pattern(pattern), .winner(gwta_winner),
        .weights(gwta_weights));

    integer presented = 0;

    // pnsim numbers nodes from 0, and the hardware from 1.
    task check_winner(input [3:0] node);
        begin
            if (lwta_winners !== {NEURONS{node + 4'd1}})
                $fatal(1, "LWTA winner differs at presentation %0d: pnsim %h, neurons %h",
                       presented, node + 4'd1, lwta_winners);
            if (gwta_winner !== node + 4'd1)
                $fatal(1, "GWTA winner differs at presentation %0d: pnsim %h, hardware %h",
                       presented, node + 4'd1, gwta_winner);
        end
    endtask

    task check_weights;
        reg [7:0] expected[0:2*NEURONS-1];
        integer at;
        begin
            $readmemh("weights.hex", expected);
            for (at = 0; at < 2 * NEURONS; at = at + 1)
                if (lwta_weights[8*at+:8] !== expected[at] ||
                    gwta_weights[8*at+:8] !== expected[at])
                    $fatal(1, "weight %0d of node %0d differs: pnsim %0d, LWTA %0d, GWTA %0d",
                           at % 2, at / 2, expected[at], lwta_weights[8*at+:8],
                           gwta_weights[8*at+:8]);
        end
    endtask

    integer file;
    reg [7:0] x, y;
    reg [3:0] node;

    initial begin
        file = $fopen("presented.hex", "r");
        if (file == 0) $fatal(1, "cannot open presented.hex");

        repeat (2 * NEURONS) #1 clock = !clock;
        #1 reset = 0;
        while ($fscanf(file, "%h %h %h", x, y, node) == 3) begin
            pattern = {y, x};
            #1 clock = 0;
            #1 check_winner(node);
            clock = 1;
            #1 presented = presented + 1;
        end
        check_weights;
        $display("%0d winners and %0d weights match", presented, 2 * NEURONS);
        $finish;
    end
endmodule
