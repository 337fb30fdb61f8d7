// The parameter scheduler: alpha and beta start at 0 and rise at the paper's presentations.
module scheduler (
    input  wire       clock,
    input  wire       reset,
    output reg  [3:0] alpha,
    output reg  [3:0] beta
);
    localparam LAST_CHANGE = 14000;

    reg [13:0] next;  // the presentation that the coming rising edge begins

    always @(posedge clock)
        if (reset) begin
            next  <= 1;
            alpha <= 0;
            beta  <= 0;
        end else if (next <= LAST_CHANGE) begin
            next <= next + 1;
            case (next)
                4000, 8000, 12000: alpha <= alpha + 1;
                2000, 6000, 10000, LAST_CHANGE: beta <= beta + 1;
                default: ;
            endcase
        end
endmodule
