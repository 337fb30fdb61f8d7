// A Kohonen map on PNS PNs. The sequencer feeds them rows and parameters, and gives all of them one
// instruction in each cycle. The winner search runs by itself, on links of its own.
module machine (
    clk, reset, feeds, fed, has_flit, stores, field, flit_number, write_copy, read_copies,
    measures, aims, updates, loads, place, beat, reach, access_node, access_in, access_out,
    turn, is_decided
);
    `include "rtl/sizes.vh"
    input clk, reset;

    input feeds;                                // The sequencer sends this flit.
    input [FEED_WIDTH-1:0] fed;
    output has_flit;                            // Every chip has the next flit.
    input stores;                               // The PNs store it, in this part of this copy.
    input [1:0] field;
    input [FLIT_BITS-1:0] flit_number;
    input [COPY_BITS-1:0] write_copy;

    input [FIELDS*COPY_BITS-1:0] read_copies;   // The lanes work with these copies.
    input measures;                             // Measure a beat of the node at `place`.
    input aims;                                 // Lay a window of this `reach` around the winner.
    input updates;                              // Move a beat of the window's next node.
    input loads;                                // Write a beat of `access_node`, at `place`.
    input [PLACE_BITS-1:0] place;
    input [BEAT_BITS-1:0] beat;
    input [SIDE_BITS-1:0] reach;
    input [NUMBER_BITS-1:0] access_node;
    input [WORD_BITS-1:0] access_in;
    output [WORD_BITS-1:0] access_out;          // That beat, as its PN holds it.

    input [TURN_BITS-1:0] turn;
    output is_decided;                          // Every PN knows the winner of this turn.

    // ---- Who is linked to whom, and how ----

    // The neighbour toward PN 0. A tree is a heap of chips, each of which is a heap of PNs.
    function integer parent_of(input integer pn);
        parent_of = !IS_TREE ? pn - 1
                  : pn % PNS_PER_CHIP == 0 ? (pn / PNS_PER_CHIP - 1) / 2 * PNS_PER_CHIP
                  : pn - pn % PNS_PER_CHIP + (pn % PNS_PER_CHIP - 1) / 2;
    endfunction

    // In a tree, children 0 and 1 are on the same chip. PNS stands for none.
    function integer child_of(input integer pn, input integer which);
        integer on_chip;
        begin
            on_chip = 2 * (pn % PNS_PER_CHIP) + 1 + which;
            child_of = which < 2 ? (on_chip < PNS_PER_CHIP ? pn - pn % PNS_PER_CHIP + on_chip : PNS)
                     : pn % PNS_PER_CHIP == 0 ? 2 * pn + (which - 1) * PNS_PER_CHIP : PNS;
            child_of = least(child_of, PNS);
        end
    endfunction

    // Whether the link from a PN to its parent lies on a chip, where a match ripples.
    function is_near(input integer pn);
        is_near = pn < PNS && pn % PNS_PER_CHIP != 0;
    endfunction

    // Of that link, or 0 for none. A sender that gets its bits over a narrower link can only gather
    // whole flits of it.
    function integer width_of(input integer pn, input is_fed_on_chip);
        width_of = pn <= 0 || pn >= PNS ? 0
                 : is_near(pn) ? least(CHIP_WIDTH, MATCH_BITS)
                 : is_fed_on_chip && CHIP_WIDTH < BOARD_WIDTH && BOARD_WIDTH < MATCH_BITS
                     ? BOARD_WIDTH - BOARD_WIDTH % CHIP_WIDTH : least(BOARD_WIDTH, MATCH_BITS);
    endfunction

    function integer entry(input [16*PNS-1:0] latencies, input integer pn);
        entry = pn < PNS ? latencies[16*pn+:16] : 0;
    endfunction

    function [63:0] child_latencies(input integer pn);
        integer which;
        for (which = 0; which < 4; which = which + 1)
            child_latencies[16*which+:16] = entry(INWARD_LATENCIES, child_of(pn, which));
    endfunction

    function integer first_node(input integer pn);
        reg [63:0] product;
        begin
            product = pn * NODES;
            first_node = product / PNS;
        end
    endfunction

    // ---- The feed. Near chips queue their flits until the farthest has them too. ----
    function integer chip_latency(input integer chip);
        integer pn;
        begin
            chip_latency = 0;
            for (pn = chip * PNS_PER_CHIP; pn < least(PNS, (chip + 1) * PNS_PER_CHIP); pn = pn + 1)
                if (entry(FEED_LATENCIES, pn) > chip_latency)
                    chip_latency = entry(FEED_LATENCIES, pn);
        end
    endfunction

    wire [FEED_WIDTH:0] entered[0:CHIPS-1]  /* verilator split_var */;
    wire [FEED_WIDTH-1:0] flits[0:CHIPS-1];
    wire [CHIPS-1:0] chip_has_flit;
    assign has_flit = &chip_has_flit;
    assign entered[0] = {fed, feeds};

    genvar chip, pn, at;
    generate
        for (chip = 0; chip < CHIPS; chip = chip + 1) begin : chips
            localparam ENTRY = entry(FEED_LATENCIES, chip * PNS_PER_CHIP);
            if (chip > 0) begin : linked
                localparam PARENT = parent_of(chip * PNS_PER_CHIP) / PNS_PER_CHIP;
                localparam HOP = ENTRY - entry(FEED_LATENCIES, PARENT * PNS_PER_CHIP);
                wire valid;
                wire [FEED_WIDTH-1:0] flit;
                pipeline #(FEED_WIDTH, HOP) to_chip (
                    clk, reset, entered[PARENT][0], entered[PARENT][FEED_WIDTH:1], valid, flit
                );
                assign entered[chip] = {flit, valid};
            end
            wire arrives;
            wire [FEED_WIDTH-1:0] arrived;
            pipeline #(FEED_WIDTH, chip_latency(chip) - ENTRY) across_chip (
                clk, reset, entered[chip][0], entered[chip][FEED_WIDTH:1], arrives, arrived
            );
            if (FEED_LATENCY > 0) begin : queued
                fifo #(FEED_WIDTH, FEED_LATENCY) queue (
                    clk, reset, arrives, arrived, stores, chip_has_flit[chip], flits[chip]
                );
            end else begin : direct
                assign chip_has_flit[chip] = arrives;
                assign flits[chip] = arrived;
            end
        end
    endgenerate

    // ---- The PNs, and their stations in the search ----
    // verilator lint_off UNUSEDSIGNAL
    wire [MATCH_BITS:0] inward[0:PNS]  /* verilator split_var */;  // by sender
    wire [MATCH_BITS:0] outward[0:PNS]  /* verilator split_var */;  // by receiver
    // verilator lint_on UNUSEDSIGNAL
    wire [WORD_BITS-1:0] read_so_far[0:PNS]  /* verilator split_var */;
    wire [PNS-1:0] pn_has_decided;
    assign is_decided = &pn_has_decided;
    assign inward[PNS] = 0, outward[0] = 0;
    assign read_so_far[0] = 0, access_out = read_so_far[PNS];

    generate
        for (pn = 0; pn < PNS; pn = pn + 1) begin : pns
            wire [GROUPS*NUMBER_BITS-1:0] firsts, ends;
            wire [GROUPS*SIDE_BITS-1:0] first_rows, first_columns;
            for (at = 0; at < GROUPS; at = at + 1) begin : straps
                localparam FIRST = least(first_node(pn) + at * PLACES, first_node(pn + 1));
                assign firsts[at*NUMBER_BITS+:NUMBER_BITS] = FIRST;
                assign ends[at*NUMBER_BITS+:NUMBER_BITS] =
                    least(FIRST + PLACES, first_node(pn + 1));
                assign first_rows[at*SIDE_BITS+:SIDE_BITS] = FIRST / COLUMNS;
                assign first_columns[at*SIDE_BITS+:SIDE_BITS] = FIRST % COLUMNS;
            end

            wire has_best;
            wire [MATCH_BITS-1:0] best;
            wire [NODE_BITS-1:0] winner;
            wire [WORD_BITS-1:0] word;
            pn processor (
                clk, reset, firsts, ends, first_rows, first_columns,
                stores, field, flit_number, flits[pn/PNS_PER_CHIP], write_copy, read_copies,
                measures, aims, updates, loads, place, beat, reach, access_node, access_in, word,
                has_best, best, winner
            );
            assign read_so_far[pn+1] = read_so_far[pn] | word;

            if (IS_TREE) begin : tree
                wire [4*(MATCH_BITS+1)-1:0] from_children;
                // verilator lint_off UNUSEDSIGNAL
                wire [MATCH_BITS:0] to_near, to_far;
                // verilator lint_on UNUSEDSIGNAL
                for (at = 0; at < 4; at = at + 1) begin : children
                    localparam CHILD = child_of(pn, at);
                    assign from_children[at*(MATCH_BITS+1)+:MATCH_BITS+1] = inward[CHILD];
                    if (CHILD < PNS) begin : linked
                        assign outward[CHILD] = at < 2 ? to_near : to_far;
                    end
                end
                tree_station #(
                    .PARENT(width_of(pn, 0)),
                    .NEAR(width_of(child_of(pn, 0), 0)),
                    .FAR(width_of(child_of(pn, 2), 0)),
                    .PARENT_LATENCY(entry(OUTWARD_LATENCIES, pn)),
                    .HAS_CHILD({child_of(pn, 3) < PNS, child_of(pn, 2) < PNS,
                                child_of(pn, 1) < PNS, child_of(pn, 0) < PNS}),
                    .CHILD_LATENCIES(child_latencies(pn)),
                    .RIPPLES(is_near(pn))
                ) station (
                    clk, reset, has_best, best, outward[pn], inward[pn], from_children,
                    to_near, to_far, turn, pn_has_decided[pn], winner
                );
            end else begin : chain
                chain_station #(
                    .FROM_BEFORE(width_of(pn, pn > 0 && is_near(pn - 1))),
                    .TO_BEFORE(width_of(pn, is_near(pn + 1))),
                    .FROM_AFTER(width_of(pn + 1, is_near(pn + 2))),
                    .TO_AFTER(width_of(pn + 1, is_near(pn))),
                    .BEFORE_LATENCY(entry(OUTWARD_LATENCIES, pn)),
                    .AFTER_LATENCY(entry(INWARD_LATENCIES, pn + 1)),
                    .BEFORE_RIPPLES(is_near(pn)),
                    .AFTER_RIPPLES(is_near(pn + 1))
                ) station (
                    clk, reset, has_best, best, outward[pn], inward[pn],
                    inward[pn+1], outward[pn+1], turn, pn_has_decided[pn], winner
                );
            end
        end
        if (IS_TREE) begin : no_last_receiver
            assign outward[PNS] = 0;
        end
    endgenerate
endmodule
