// One word of COUNT. It gives zero unless enabled, so that the logic after it stays still.
module pick (enable, index, words, word);
    parameter BITS = 1, COUNT = 1, INDEX_BITS = 1;
    input enable;
    // The index may have more bits than COUNT needs.
    // verilator lint_off UNUSEDSIGNAL
    input [INDEX_BITS-1:0] index;
    // verilator lint_on UNUSEDSIGNAL
    input [COUNT*BITS-1:0] words;
    output [BITS-1:0] word;

    wire [BITS-1:0] listed[0:COUNT-1];
    genvar at;
    generate
        for (at = 0; at < COUNT; at = at + 1) begin : list
            assign listed[at] = words[at*BITS+:BITS];
        end
    endgenerate
    // verilator lint_off WIDTH
    assign word = enable ? listed[index] : {BITS{1'b0}};
endmodule
