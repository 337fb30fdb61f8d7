// The sequencer. It loads the first weights, replays the run, and reads the weights out again.
//
// It heeds has_flit and is_decided at once. Neither depends on the data, so a real sequencer would
// count the same cycles. It never learns a winner, and so gives each update the cycles of the
// fullest window that any group can have.
module bench;
    `include "rtl/sizes.vh"

    reg clk = 0, reset = 1;
    reg feeds = 0, stores = 0, measures = 0, aims = 0, updates = 0, loads = 0;
    reg [FEED_WIDTH-1:0] fed = 0;
    reg [1:0] field = 0;
    reg [FLIT_BITS-1:0] flit_number = 0;
    reg [COPY_BITS-1:0] write_copy = 0;
    reg [FIELDS*COPY_BITS-1:0] read_copies = 0;
    reg [PLACE_BITS-1:0] place = 0;
    reg [BEAT_BITS-1:0] beat = 0;
    reg [SIDE_BITS-1:0] reach = 0;
    reg [NUMBER_BITS-1:0] access_node = NODES;
    reg [WORD_BITS-1:0] access_in = 0;
    reg [TURN_BITS-1:0] turn = 0;
    wire [WORD_BITS-1:0] access_out;
    wire has_flit, is_decided;

    // The machine sees a copy that is renewed only when it differs. A compiled simulation then
    // skips the logic behind these inputs in most cycles of a search.
    localparam ORDER_BITS = 8 + FEED_WIDTH + FLIT_BITS + (1 + FIELDS) * COPY_BITS + PLACE_BITS +
                            BEAT_BITS + SIDE_BITS + NUMBER_BITS + WORD_BITS + TURN_BITS;
    reg issues = 0;
    reg [ORDER_BITS-1:0] order = 0, issued = 0;
    always @(posedge issues) issued <= order;
    reg is_resetting = 1;
    always @(posedge issues) is_resetting <= reset;

    reg feeds_in, stores_in, measures_in, aims_in, updates_in, loads_in;
    reg [FEED_WIDTH-1:0] fed_in;
    reg [1:0] field_in;
    reg [FLIT_BITS-1:0] flit_number_in;
    reg [COPY_BITS-1:0] write_copy_in;
    reg [FIELDS*COPY_BITS-1:0] read_copies_in;
    reg [PLACE_BITS-1:0] place_in;
    reg [BEAT_BITS-1:0] beat_in;
    reg [SIDE_BITS-1:0] reach_in;
    reg [NUMBER_BITS-1:0] access_node_in;
    reg [WORD_BITS-1:0] word_in;
    reg [TURN_BITS-1:0] turn_in;
    always @(posedge issues)
        {feeds_in, stores_in, measures_in, aims_in, updates_in, loads_in, fed_in, field_in,
         flit_number_in, write_copy_in, read_copies_in, place_in, beat_in, reach_in,
         access_node_in, word_in, turn_in} <= order;

    task issue;
        begin
            order = {feeds, stores, measures, aims, updates, loads, fed, field, flit_number,
                     write_copy, read_copies, place, beat, reach, access_node, access_in, turn};
            issues = order != issued || reset != is_resetting;
            #1 issues = 0;
        end
    endtask

    machine machine (
        .clk(clk), .reset(is_resetting), .feeds(feeds_in), .fed(fed_in), .has_flit(has_flit),
        .stores(stores_in), .field(field_in), .flit_number(flit_number_in),
        .write_copy(write_copy_in), .read_copies(read_copies_in), .measures(measures_in),
        .aims(aims_in), .updates(updates_in), .loads(loads_in), .place(place_in), .beat(beat_in),
        .reach(reach_in), .access_node(access_node_in), .access_in(word_in),
        .access_out(access_out), .turn(turn_in), .is_decided(is_decided)
    );

    // ---- The stimulus. A presentation has a word of flags, three parameters, and its inputs. ----
    localparam RECORD = FIELDS + INPUTS;
    reg [23:0] stimulus[0:(PRESENTATIONS > 0 ? PRESENTATIONS*RECORD : 1)-1];
    reg [BITS-1:0] weights[0:NODES*INPUTS-1];

    // A parameter is sent only when its flag says that it has a new value.
    function is_sent(input integer presentation, input integer which);
        is_sent = which == ROW || stimulus[presentation*RECORD][which];
    endfunction

    function integer flits_of(input integer which);
        flits_of = divide_up(which == ROW ? INPUTS * BITS
                             : !SHIFTS && which == RATE ? RATE_BITS : 16, FEED_WIDTH);
    endfunction

    // Moves on to the next flit of the feed, in which a row comes after its parameters.
    task advance(inout integer presentation, inout integer which, inout integer flit);
        begin
            flit = flit + 1;
            if (flit >= flits_of(which)) begin
                flit = 0;
                if (which == ROW) presentation = presentation + 1;
                which = (which + 1) % FIELDS;
                while (presentation < PRESENTATIONS && !is_sent(presentation, which))
                    which = (which + 1) % FIELDS;
            end
        end
    endtask

    // ---- An update's reach, or -1 where no weight can move ----
    function integer reach_of(input integer presentation);
        integer alpha, beta, stretch, radius;
        reg [63:0] largest_step;
        begin
            alpha = stimulus[presentation*RECORD+ALPHA];
            beta = stimulus[presentation*RECORD+BETA];
            stretch = stimulus[presentation*RECORD+STRETCH];
            radius = stimulus[presentation*RECORD+RADIUS];
            largest_step = stimulus[presentation*RECORD+RATE] * ((64'd1 << BITS) - 1);
            if (SHIFTS)
                reach_of = ROUNDING == FLOOR ? SIDE : alpha > DEEPEST_SHIFT ? -1
                         : alpha + beta > DEEPEST_SHIFT ? 0
                         : (DEEPEST_SHIFT - alpha - beta) * stretch;
            else if (largest_step < 1 << (ROUNDING == FLOOR ? 0 : ROUNDING == NEAREST ? 15 : 16))
                reach_of = -1;
            else
                reach_of = GRID_METRIC == EUCLIDEAN ? $rtoi($sqrt(radius)) : radius;
            reach_of = least(reach_of, SIDE - 1);
        end
    endfunction

    // The most nodes of a window that PLACES consecutive nodes can hold.
    function integer fullest_window(input integer any_reach);
        integer width;
        begin
            width = least(2 * any_reach + 1, COLUMNS);
            fullest_window = least(least(2 * any_reach + 1, ROWS) * width,
                                   PLACES / COLUMNS * width + least(PLACES % COLUMNS, width));
        end
    endfunction

    // ---- Time ----
    integer sent = 0, sent_field = ROW, sent_flit = 0;        // the next flit to send
    integer stored = 0, stored_field = ROW, stored_flit = 0;  // and to store
    integer under_way = 0;
    integer rows_allowed = 0;  // so many may be stored by now
    integer copies_written[0:FIELDS-1];
    reg [FIELDS*COPY_BITS-1:0] copies_of[0:COPIES-1];  // that each stored presentation uses
    reg [INPUTS*BITS+FEED_WIDTH+23:0] message;
    reg [63:0] cycles = 0;

    task pulse;
        begin
            issue;
            clk = 1;
            #1 clk = 0;
        end
    endtask

    // One cycle, in which the feed moves on beside the instruction that has been set.
    task cycle;
        integer at;
        begin
            stores = stored < least(rows_allowed, PRESENTATIONS) && (FEED_LATENCY == 0 || has_flit);
            feeds = sent < (PREFETCH ? PRESENTATIONS : least(rows_allowed, PRESENTATIONS)) &&
                    under_way < FEED_LATENCY + (stores ? 1 : 0);
            if (feeds) begin
                if (sent_flit == 0) begin
                    message = sent_field == ROW ? 0 : stimulus[sent*RECORD+sent_field];
                    for (at = 0; sent_field == ROW && at < INPUTS; at = at + 1)
                        message[at*BITS+:BITS] = stimulus[sent*RECORD+FIELDS+at];
                end
                fed = message[sent_flit*FEED_WIDTH+:FEED_WIDTH];
                advance(sent, sent_field, sent_flit);
                under_way = under_way + 1;
            end
            if (stores) begin
                field = stored_field;
                flit_number = stored_flit;
                if (stored_flit == 0) copies_written[field] = copies_written[field] + 1;
                write_copy = (copies_written[field] - 1) % COPIES;
                for (at = 0; field == ROW && at < FIELDS; at = at + 1)
                    copies_of[stored%COPIES][at*COPY_BITS+:COPY_BITS] =
                        (copies_written[at] + COPIES - 1) % COPIES;
                advance(stored, stored_field, stored_flit);
                under_way = under_way - 1;
            end
            pulse;
            cycles = cycles + 1;
        end
    endtask

    // Only a faulty design waits for longer than all flits and hops would take one after another.
    localparam [63:0] PATIENCE =
        64'd4 * (PNS + 1) * (MATCH_BITS + FEED_LATENCY + 16) + INPUTS * BITS;
    reg [63:0] waiting_since;
    task wait_a_cycle;
        begin
            if (cycles - waiting_since > PATIENCE)
                $fatal(1, "the machine is stuck in cycle %0d", cycles);
            cycle;
        end
    endtask

    // Gives every beat of so many nodes, and lets the last pass through the lanes' stages.
    task pass(input integer nodes, input is_update);
        integer at;
        begin
            {measures, updates} = {!is_update, is_update};
            for (at = 0; at < nodes * BEATS; at = at + 1) begin
                if (!is_update) place = at / BEATS;
                beat = at % BEATS;
                cycle;
            end
            {measures, updates} = 0;
            repeat (STAGES - 1) cycle;
        end
    endtask

    task measure(input integer presentation);
        begin
            if (!PREFETCH) rows_allowed = presentation + 1;
            waiting_since = cycles;
            while (stored <= presentation) wait_a_cycle;
            read_copies = copies_of[presentation%COPIES];
            pass(PLACES, 0);
        end
    endtask

    task update(input integer presentation);
        integer new_reach;
        begin
            waiting_since = cycles;
            while (is_decided !== 1) wait_a_cycle;
            new_reach = reach_of(presentation);
            if (new_reach >= 0) begin
                read_copies = copies_of[presentation%COPIES];
                {aims, reach} = {1'b1, new_reach[SIDE_BITS-1:0]};
                cycle;
                aims = 0;
                pass(fullest_window(new_reach), 1);
            end
            turn = turn_after(turn);
            if (PREFETCH) rows_allowed = rows_allowed + 1;
            issue;
            #1;  // for is_decided to follow the turn
        end
    endtask

    // ---- The weights go in and out a beat at a time, which is not counted ----
    task access(input is_load);
        integer pn, first, node, at, which;
        reg [63:0] end_times_pns;
        begin
            loads = is_load;
            first = 0;
            for (pn = 0; pn < PNS; pn = pn + 1) begin
                end_times_pns = (pn + 1) * NODES;
                for (node = first; node < end_times_pns / PNS; node = node + 1)
                    for (at = 0; at < BEATS * GROUP_LANES; at = at + GROUP_LANES) begin
                        access_node = node;
                        place = (node - first) % PLACES;
                        beat = at / GROUP_LANES;
                        message = 0;
                        for (which = at; which < least(at + GROUP_LANES, INPUTS);
                             which = which + 1)
                            message[(which-at)*BITS+:BITS] = weights[node*INPUTS+which];
                        access_in = message;
                        pulse;
                        for (which = at; which < least(at + GROUP_LANES, INPUTS);
                             which = which + 1)
                            weights[node*INPUTS+which] = access_out[(which-at)*BITS+:BITS];
                    end
                first = end_times_pns / PNS;
            end
            {loads, access_node} = NODES;
        end
    endtask

    integer step, file;
    initial begin
        $readmemh("initial.hex", weights);
        if (PRESENTATIONS > 0) $readmemh("stimulus.hex", stimulus);
        pulse;
        reset = 0;
        access(1);

        for (step = 0; step < FIELDS; step = step + 1) copies_written[step] = 0;
        sent_field = 1;
        stored_field = 1;
        rows_allowed = PREFETCH ? COPIES : 0;
        for (step = 0; step < PRESENTATIONS + DELAY; step = step + 1) begin
            if (step < PRESENTATIONS) measure(step);
            if (step >= DELAY) update(step - DELAY);
        end
        {feeds, stores} = 0;

        for (step = 0; step < NODES * INPUTS; step = step + 1) weights[step] = 0;
        access(0);
        file = $fopen("out/weights.hex", "w");
        for (step = 0; step < NODES * INPUTS; step = step + 1) $fdisplay(file, "%h", weights[step]);
        $fclose(file);
        file = $fopen("out/cycles", "w");
        $fdisplay(file, "%0d", cycles);
        $fclose(file);
        $display("%0d presentations took %0d cycles", PRESENTATIONS, cycles);
        $finish;
    end
endmodule
