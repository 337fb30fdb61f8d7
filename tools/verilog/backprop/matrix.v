// COLUMNS words for each of a PN's nodes. Each lane has a bank of its own, with every LANES-th
// column, so that a chunk is read and another written in each cycle.
module matrix (clk, reads, read_chunk, read_node, read_words,
               writes, write_chunk, write_node, write_words, shown);
    parameter NODES = 1, COLUMNS = 1, BITS = 1;
    parameter SHOWN = 0;  // so many columns are also wired out, node after node
    `include "rtl/design.vh"
    localparam SHOWN_BITS = larger(NODES * SHOWN * BITS, 1);
    input clk, reads;
    input [CHUNK_BITS-1:0] read_chunk, write_chunk;
    input [NODE_BITS-1:0] read_node, write_node;
    output [LANES*BITS-1:0] read_words;
    // Lanes beyond the columns have no bank.
    // verilator lint_off UNUSEDSIGNAL
    input [LANES-1:0] writes;
    input [LANES*BITS-1:0] write_words;
    // verilator lint_on UNUSEDSIGNAL
    output [SHOWN_BITS-1:0] shown;

    localparam ADDRESS_BITS = index_bits(NODES * divide_up(COLUMNS, LANES));
    wire [ADDRESS_BITS-1:0] read_address = read_chunk * NODES + read_node;
    wire [ADDRESS_BITS-1:0] write_address = write_chunk * NODES + write_node;

    genvar lane, column, node;
    generate
        for (lane = 0; lane < LANES; lane = lane + 1) begin : lanes
            localparam DEPTH = NODES * divide_up(COLUMNS - lane, LANES);
            if (lane < COLUMNS) begin : bank
                (* mem2reg *) reg [BITS-1:0] words[0:DEPTH-1];
                always @(posedge clk)
                    if (writes[lane] && write_address < DEPTH)
                        words[write_address] <= write_words[lane*BITS+:BITS];
                assign read_words[lane*BITS+:BITS] =
                    reads && read_address < DEPTH ? words[read_address] : 0;
                for (column = lane; column < SHOWN; column = column + LANES) begin : columns
                    for (node = 0; node < NODES; node = node + 1) begin : nodes
                        assign shown[(node*SHOWN+column)*BITS+:BITS] =
                            words[column/LANES*NODES+node];
                    end
                end
            end else begin : no_bank
                assign read_words[lane*BITS+:BITS] = 0;
            end
        end
        if (SHOWN == 0) begin : hidden
            assign shown = 0;
        end
    endgenerate
endmodule
