// A queue of DEPTH values. A value that finds it empty can be taken in the same cycle. Its writer
// must count, and never overfill it.
module fifo #(
    parameter WIDTH = 1,
    parameter DEPTH = 1
) (
    input clk,
    input reset,
    input put,
    input [WIDTH-1:0] in,
    input take,
    output ready,
    output [WIDTH-1:0] out
);
    localparam PLACE_BITS = DEPTH > 1 ? $clog2(DEPTH) : 1;
    localparam [31:0] LAST = DEPTH - 1;

    (* mem2reg *) reg [WIDTH-1:0] values[0:DEPTH-1];
    reg [PLACE_BITS-1:0] head, tail;
    reg is_empty;

    wire [PLACE_BITS-1:0] next_head = head == LAST[PLACE_BITS-1:0] ? 0 : head + 1'b1;
    wire [PLACE_BITS-1:0] next_tail = tail == LAST[PLACE_BITS-1:0] ? 0 : tail + 1'b1;
    wire stores = put && !(is_empty && take), frees = take && !is_empty;

    assign ready = put || !is_empty;
    assign out = is_empty ? in : values[head];

    always @(posedge clk) begin
        if (stores) values[tail] <= in;
        if (stores) tail <= next_tail;
        if (frees) head <= next_head;
        if (stores != frees) is_empty <= frees && next_head == tail;
        if (reset) {head, tail, is_empty} <= 1;
    end
endmodule
