// The OR of COUNT words. All of them but one are zero.
module merge (words, word);
    parameter BITS = 1, COUNT = 1;
    input [COUNT*BITS-1:0] words;
    output reg [BITS-1:0] word;

    integer at;
    always @* begin
        word = 0;
        for (at = 0; at < COUNT; at = at + 1) word = word | words[at*BITS+:BITS];
    end
endmodule
