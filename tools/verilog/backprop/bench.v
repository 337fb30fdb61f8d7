// The sequencer, which replays a run of back propagation. It knows no cycle counts: each flit and
// each instruction goes out as soon as the machine shows that what it depends on is there.
module bench;
    `include "rtl/design.vh"

    reg clk = 0, reset = 1, is_last = 0;
    reg [2:0] operation = IDLE;
    reg [LAYER_BITS-1:0] layer = 0;
    reg [CHUNK_BITS-1:0] chunk = 0;
    reg [NODE_BITS-1:0] node = 0;
    reg [PN_BITS-1:0] chosen_pn = 0;
    reg [LANE_BITS-1:0] chosen_lane = 0;
    reg [WEIGHT_BITS-1:0] weight_in = 0;
    reg [SLOT_BITS-1:0] called = 0;
    reg [BUS_BITS-1:0] sequencer_flit = 0;
    wire busy;
    wire [WEIGHT_BITS-1:0] weight_out;
    wire [SLOT_BITS-1:0] slot;
    wire [BUS_BITS-1:0] bus;
    wire [LAYERS-1:0] waits;

    machine machine (
        .clk(clk), .reset(reset), .operation(operation), .layer(layer), .chunk(chunk),
        .node(node), .is_last(is_last), .busy(busy), .chosen_pn(chosen_pn),
        .chosen_lane(chosen_lane), .weight_in(weight_in), .weight_out(weight_out),
        .called(called), .sequencer_flit(sequencer_flit), .slot(slot), .bus(bus), .waits(waits));

    // ---- One cycle ----

    reg running = 0, was_busy = 0;
    reg [63:0] cycles = 0;
    reg [WEIGHT_BITS-1:0] weight_read;
    integer in_flight = 0;

    // The pass in progress. It takes a chunk for all nodes, and then the next chunk.
    reg [2:0] pass = IDLE;
    integer pass_layer, pass_chunks, pass_operands, next_chunk, next_node;
    integer arrived;  // of its operands

    task note_arrival;
        reg [RECEIVER_BITS-1:0] receiver;
        reg [PN_BITS-1:0] sender;
        reg [LAYER_BITS-1:0] from;
        reg [2:0] kind;
        reg [FLIT_BITS-1:0] flit;
        integer values;
        begin
            {receiver, sender, from, kind, flit} = slot;
            values = (flit + 1) * BUS_BITS / (kind == DELTA ? DELTA_BITS : ACTIVATION_BITS);
            in_flight = in_flight - 1;
            if (kind == INPUT) arrived = values;
            if (kind == ACTIVATION || kind == DELTA)
                arrived = first_node(from, sender) + smaller(values, nodes_on(from, sender));
        end
    endtask

    task issue;
        begin
            operation = pass;
            layer = pass_layer;
            chunk = next_chunk;
            node = next_node;
            is_last = next_chunk == pass_chunks - 1;
            // The last PN always has a full share.
            next_node = (next_node + 1) % nodes_on(pass_layer, PNS - 1);
            if (next_node == 0) next_chunk = next_chunk + 1;
            if (next_chunk == pass_chunks) pass = IDLE;
        end
    endtask

    task tick;
        begin
            if (pass != IDLE && arrived >= smaller((next_chunk + 1) * LANES, pass_operands)) issue;
            #4 clk = 0;
            #4 was_busy = busy;
            weight_read = weight_out;
            if (!reset && slot != 0) note_arrival;
            #1 clk = 1;
            #1 operation = IDLE;
            called = 0;
            sequencer_flit = 0;
            cycles = cycles + running;
        end
    endtask

    task start_pass(input [2:0] what, input integer of_layer, input integer columns,
                    input integer operands);
        begin
            pass = what;
            pass_layer = of_layer;
            pass_chunks = divide_up(columns, LANES);
            pass_operands = operands;
            next_chunk = 0;
            next_node = 0;
            arrived = 0;
        end
    endtask

    task finish_step;
        while (in_flight > 0 || pass != IDLE || was_busy) tick;
    endtask

    // ---- Packets ----

    // What the sequencer sends. It is zero while a PN sends.
    reg [larger(128, larger(INPUTS, WIDEST)*ACTIVATION_BITS)+BUS_BITS-1:0] payload = 0;

    task call(input [PACKET_BITS-1:0] packet, input integer bits);
        integer flit;
        begin
            for (flit = 0; flit * BUS_BITS < bits; flit = flit + 1) begin
                called = {packet, flit[FLIT_BITS-1:0]};
                sequencer_flit = payload[BUS_BITS-1:0];
                payload = payload >> BUS_BITS;
                in_flight = in_flight + 1;
                tick;
            end
        end
    endtask

    task broadcast(input [2:0] kind, input integer from, input integer bits);
        integer sender;
        begin
            for (sender = 0; sender < PNS; sender = sender + 1)
                call(packet_of(kind, from, sender, 0), nodes_on(from, sender) * bits);
            finish_step;
        end
    endtask

    integer stimulus;

    task read_word(input integer file, output [63:0] word);
        if ($fscanf(file, "%h", word) != 1) $fatal(1, "a .hex file is missing or too short");
    endtask

    task feed(input [2:0] kind, input integer count);
        integer at;
        reg [63:0] word;
        begin
            for (at = 0; at < count; at = at + 1) begin
                read_word(stimulus, word);
                payload[at*ACTIVATION_BITS+:ACTIVATION_BITS] = word;
            end
            call(packet_of(kind, 0, 0, 0), count * ACTIVATION_BITS);
            finish_step;
        end
    endtask

    // The stimulus gives the bits of the message, which are 0 if there is no new value.
    task feed_parameter(input integer number);
        reg [63:0] bits, value;
        begin
            read_word(stimulus, bits);
            read_word(stimulus, value);
            payload = bits > 0 ? value : 0;
            call(packet_of(PARAMETER, 0, 0, number), bits);
        end
    endtask

    task propagate;
        integer hidden, sender, receiver;
        for (hidden = 0; hidden < TOP; hidden = hidden + 1) begin
            while (waits[hidden+1]) call(packet_of(DUE_WEIGHT, hidden, 0, 0), message_bits(hidden));
            for (sender = 0; PROPAGATION == EXACT && sender < PNS; sender = sender + 1)
                for (receiver = 0; receiver < PNS; receiver = receiver + 1)
                    if (receiver != sender)
                        call(packet_of(WEIGHTS, hidden, sender, receiver),
                             nodes_on(hidden + 1, sender) * nodes_on(hidden, receiver) *
                             WEIGHT_BITS);
            finish_step;
        end
    endtask

    // ---- A presentation ----

    task present;
        integer at;
        begin
            feed_parameter(RATE_NUMBER);
            feed_parameter(MOMENTUM_NUMBER);
            for (at = 0; at <= LAYERS; at = at + 1) begin
                if (at < LAYERS) start_pass(FORWARD, at, size_of(at - 1) + 1, size_of(at - 1));
                if (at == 0) feed(INPUT, INPUTS);
                else broadcast(ACTIVATION, at - 1, ACTIVATION_BITS);
            end
            feed(TARGET, size_of(TOP));
            start_pass(COMPARE, TOP, 1, 0);
            finish_step;
            for (at = TOP - 1; at >= 0; at = at - 1) begin
                start_pass(BACKWARD, at, size_of(at + 1), size_of(at + 1));
                broadcast(DELTA, at + 1, DELTA_BITS);
            end
            for (at = TOP; at >= 0; at = at - 1) begin
                start_pass(UPDATE, at, size_of(at - 1) + 1, 0);
                while (pass != IDLE) tick;
            end
            finish_step;
            propagate;
        end
    endtask

    // ---- The weights ----

    // For `sign` and `threshold`, the sequencer sends each weight's first copy as it loads it.
    task send_copy(input integer hidden, input integer above, input integer below);
        begin
            payload = above;
            payload = payload << index_bits(size_of(hidden)) | below;
            payload = payload << COPY_BITS | weight_in >> WEIGHT_BITS - COPY_BITS;
            call(packet_of(DUE_WEIGHT, hidden, 0, 0), message_bits(hidden));
        end
    endtask

    task move_weights(input [2:0] direction);
        integer at, file, owner, own, column;
        reg [63:0] word;
        reg [8*32-1:0] name;
        for (at = 0; at < LAYERS; at = at + 1) begin
            if (direction == LOAD) begin
                $sformat(name, "initial.layer%0d.hex", at + 1);
                file = $fopen(name, "r");
            end else begin
                $sformat(name, "out/weights.layer%0d.hex", at + 1);
                file = $fopen(name, "w");
            end
            for (owner = 0; owner < PNS; owner = owner + 1)
                for (own = 0; own < nodes_on(at, owner); own = own + 1)
                    for (column = 0; column <= size_of(at - 1); column = column + 1) begin
                        operation = direction;
                        layer = at;
                        chosen_pn = owner;
                        node = own;
                        chunk = column / LANES;
                        chosen_lane = column % LANES;
                        if (direction == LOAD) begin
                            read_word(file, word);
                            weight_in = word;
                        end
                        if (direction == LOAD && PROPAGATION != EXACT && at > 0 &&
                            column < size_of(at - 1))
                            send_copy(at - 1, first_node(at, owner) + own, column);
                        else tick;
                        if (direction == READ) $fdisplay(file, "%h", weight_read);
                    end
            $fclose(file);
        end
    endtask

    integer presentation, report;
    initial begin
        stimulus = $fopen("stimulus.hex", "r");
        tick;
        reset = 0;
        payload = THRESHOLD_VALUE;
        call(packet_of(PARAMETER, 0, 0, THRESHOLD_NUMBER), WEIGHT_BITS);
        move_weights(LOAD);
        finish_step;
        running = 1;
        propagate;
        for (presentation = 0; presentation < PRESENTATIONS; presentation = presentation + 1)
            present;
        running = 0;
        move_weights(READ);
        report = $fopen("out/cycles", "w");
        $fdisplay(report, "%0d", cycles);
        $fclose(report);
        $finish;
    end
endmodule
