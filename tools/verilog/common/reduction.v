// The sum, the least or the greatest of COUNT unsigned values, by a balanced tree. A sum must fit
// in WIDTH bits.
module reduction #(
    parameter WIDTH = 1,
    parameter COUNT = 2,
    parameter [63:0] KIND = "sum"  // or "least", or "greatest"
) (
    input [COUNT*WIDTH-1:0] values,
    output [WIDTH-1:0] result
);
    reg [COUNT*WIDTH-1:0] partial;
    reg [WIDTH-1:0] a, b;
    integer gap, at;
    always @* begin
        partial = values;
        {a, b} = 0;
        for (gap = 1; gap < COUNT; gap = 2 * gap)
            for (at = 0; at + gap < COUNT; at = at + 2 * gap) begin
                a = partial[at*WIDTH+:WIDTH];
                b = partial[(at+gap)*WIDTH+:WIDTH];
                partial[at*WIDTH+:WIDTH] =
                    KIND == "sum" ? a + b : (a < b) == (KIND == "least") ? a : b;
            end
    end
    assign result = partial[WIDTH-1:0];
endmodule
