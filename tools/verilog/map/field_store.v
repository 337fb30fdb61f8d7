// The last COPIES values of one field of the feed. Each arrives in flits, lowest bits first.
module field_store (
    clk, stores, flit_number, flit, write_copy, read_copy, value
);
    `include "rtl/sizes.vh"
    parameter WIDTH = 1;
    input clk, stores;
    input [FLIT_BITS-1:0] flit_number;
    // verilator lint_off UNUSEDSIGNAL
    input [FEED_WIDTH-1:0] flit;  // may be wider than the field
    // verilator lint_on UNUSEDSIGNAL
    input [COPY_BITS-1:0] write_copy, read_copy;
    output [WIDTH-1:0] value;

    genvar low;
    generate
        for (low = 0; low < WIDTH; low = low + FEED_WIDTH) begin : parts
            localparam PART_BITS = least(FEED_WIDTH, WIDTH - low);
            (* mem2reg *) reg [PART_BITS-1:0] copies[0:COPIES-1];
            always @(posedge clk)
                if (stores && flit_number == low / FEED_WIDTH)
                    copies[write_copy] <= flit[PART_BITS-1:0];
            assign value[low+:PART_BITS] = copies[read_copy];
        end
    endgenerate
endmodule
