/* The fast pricing against a walk of every message, on seeded random machines and traffic. */
#include "machine/rig.h"
#include "machine/walker.h"

enum { MOST_WALKED = MOST_CHIPS * MOST_STATIONS, PRESENTATIONS = 5, MOST_EVENTS = 12 };

typedef struct {
    Rig rig;
    Walker walker;
    Transfer transfer;
    int64_t messages, cycles, hops[2], busiest;
    int64_t sent[MOST_WALKED], carried[HUB + 1][HUB + 1];
    int64_t phase_messages;
} Trial;

static int64_t roll_divisor(Dice *dice, int64_t number) {
    int64_t divisor = roll(dice, 1, number);
    while (number % divisor != 0)
        divisor--;
    return divisor;
}

static const char *roll_level(Dice *dice, int64_t stations, Arena *arena) {
    static const char *const topologies[] = {"bus",   "chain", "ring",    "mesh",
                                             "torus", "tree",  "crossbar"};
    static const char *const widths[] = {"1", "3", "8", "32", "unlimited"};
    const char *topology = topologies[roll(dice, 0, 6)], *width = widths[roll(dice, 0, 4)];
    const int64_t rows = roll_divisor(dice, stations), latency = roll(dice, 0, 5);
    return arena_format(
        arena, "{topology: %s, shape: [%" PRId64 ", %" PRId64 "], latency: %" PRId64 ", width: %s}",
        topology, rows, stations / rows, latency, width);
}

static void roll_machine(Dice *dice, Trial *trial) {
    Arena *arena = &trial->rig.arena;
    const int chips = (int)roll(dice, 1, MOST_CHIPS), size = (int)roll(dice, 1, MOST_STATIONS);
    const int pns =
        chips * size - (chips > 1 && roll(dice, 0, 1) ? (int)roll(dice, 0, size - 1) : 0);
    const int rows = (int)roll_divisor(dice, pns);
    const char *on_chip = roll_level(dice, size, arena), *off_chip = roll_level(dice, chips, arena);
    rig_configure(&trial->rig, arena_format(arena,
                                            "machine: {pns: %d, pns_per_chip: %d, grid: [%d, %d], "
                                            "on_chip: %s, off_chip: %s}",
                                            pns, size, rows, pns / rows, on_chip, off_chip));
    trial->walker.machine = &trial->rig.config->machine;
    trial->walker.pns = pns;
    trial->walker.chip_size = size;
    trial->walker.chips = chips;
}

static NodeSet roll_nodes(Dice *dice) {
    const int64_t count = roll(dice, 1, 40), offset = roll(dice, 0, 1) ? roll(dice, 0, 40) : 0;
    return (NodeSet){offset, count, offset + count + (roll(dice, 0, 1) ? roll(dice, 0, 40) : 0)};
}

static Trial *start_trial(Dice *dice, Pattern pattern, When when) {
    Arena arena = {0};
    Trial *trial;
    assert_ok(ARENA_NEW(&arena, trial, 1));
    trial->rig.arena = arena;
    roll_machine(dice, trial);
    Transfer *transfer = &trial->transfer;
    *transfer = (Transfer){.pattern = pattern, .kind = "x", .bits = (int)roll(dice, 1, 40)};
    transfer->count = roll(dice, 1, 5);
    transfer->from = roll_nodes(dice);
    transfer->to = roll_nodes(dice);
    transfer->outward = roll(dice, 0, 1);
    transfer->inward = !transfer->outward || roll(dice, 0, 1);
    rig_one_step(&trial->rig, (PlanStep){.when = when, .transfer = *transfer});
    return trial;
}

static int holder(const Trial *trial, NodeSet nodes, int64_t node) {
    int pn = 0;
    while ((pn + 1) * nodes.total / trial->walker.pns <= nodes.offset + node)
        pn++;
    return pn;
}

static void count_sender(Trial *trial, int pn) {
    trial->phase_messages++;
    trial->sent[pn]++;
}

static int64_t send_one(Trial *trial, int from, int to, bool by_ports) {
    trial->walker.group++;
    count_sender(trial, from);
    return walk(&trial->walker, from, to, by_ports);
}

static void broadcast(Trial *trial, int from) {
    trial->walker.group++;
    count_sender(trial, from);
    for (int to = 0; to < trial->walker.pns; to++)
        walk(&trial->walker, from, to, true);
}

/* Books what is on the links, clears them, and gives the cycles of the busiest. */
static int64_t close_phase(Trial *trial, bool by_sequencer) {
    Walker *walker = &trial->walker;
    const int bits = trial->transfer.bits;
    int64_t busy = by_sequencer ? trial->phase_messages * beats(keys_at(walker, 0), bits) : 0;
    int64_t busiest = 0;
    for (int place = 0; place <= BETWEEN_CHIPS; place++)
        for (int from = 0; from <= HUB; from++)
            for (int to = 0; to <= HUB; to++) {
                const int64_t messages = walker->messages[place][from][to];
                busy = max64(busy, messages * beats(keys_at(walker, place), bits));
                trial->hops[place == BETWEEN_CHIPS] += messages;
                if (place == BETWEEN_CHIPS) {
                    trial->carried[from][to] += messages;
                    busiest = max64(busiest, messages);
                }
            }
    memset(walker->messages, 0, sizeof walker->messages);
    trial->busiest += busiest;
    trial->messages += trial->phase_messages;
    trial->phase_messages = 0;
    return busy;
}

static void walk_between_layers(Trial *trial) {
    const Transfer *transfer = &trial->transfer;
    for (int64_t target = 0; target < transfer->to.count; target++) {
        const int to = holder(trial, transfer->to, target);
        trial->walker.group++;
        for (int source = 0, last = -1; source < transfer->from.count; source++) {
            const int from = holder(trial, transfer->from, source);
            if (from != to && transfer->pattern == SEND_PAIRS) {
                send_one(trial, from, to, true);
            } else if (from != to && from != last) {
                count_sender(trial, from);
                walk(&trial->walker, from, to, true);
            }
            last = from;
        }
    }
}

static void walk_flow(Trial *trial) {
    const Transfer *transfer = &trial->transfer;
    const Pattern pattern = transfer->pattern;
    Walker *walker = &trial->walker;
    for (int i = 0; pattern == SEND_FEED && i < transfer->count; i++)
        broadcast(trial, 0);
    for (int node = 0; pattern == SEND_BROADCASTS && node < transfer->from.count; node++)
        broadcast(trial, holder(trial, transfer->from, node));
    for (int pn = 0; pattern == SEND_REPORTS && pn < walker->pns; pn++)
        send_one(trial, pn, 0, true);
    if (pattern == SEND_WIRED)
        broadcast(trial, 0);
    if (pattern == SEND_PAIRS || pattern == SEND_SUMS)
        walk_between_layers(trial);

    const bool by_sequencer = pattern == SEND_FEED || pattern == SEND_REPORTS;
    const int64_t busy = close_phase(trial, by_sequencer),
                  to_port = longest_route(walker, 0, false);
    const int64_t from_sequencer = to_port + longest_route(walker, BETWEEN_CHIPS, false);
    if (pattern == SEND_WIRED)
        trial->cycles += transfer->bits * (1 + from_sequencer);
    else if (by_sequencer)
        trial->cycles += busy + from_sequencer;
    else if (trial->hops[1] > 0)
        trial->cycles += busy + 2 * to_port + longest_route(walker, BETWEEN_CHIPS, true);
    else if (trial->hops[0] > 0)
        trial->cycles += busy + longest_route(walker, 0, true);
}

static bool hands_to(const Trial *trial, int from, int to) {
    const int size = trial->walker.chip_size, columns = (int)trial->walker.machine->grid.items[1];
    switch (trial->transfer.pattern) {
    case SEND_ALONG_LINE:
        return to == from + 1;
    case SEND_ALONG_ROWS:
        return to == from + 1 && to / columns == from / columns;
    case SEND_ALONG_COLUMNS:
        return to / columns == from / columns + 1 &&
               column_in_snake(to, columns) == column_in_snake(from, columns);
    default:
        if (to / size == from / size)
            return (to % size + 1) / 2 == from % size + 1;
        return from % size == 0 && to % size == 0 && (to / size + 1) / 2 == from / size + 1;
    }
}

static void walk_relay(Trial *trial) {
    const Walker *walker = &trial->walker;
    const int64_t crossing = beats(&walker->machine->levels[OFF_CHIP], trial->transfer.bits);
    int64_t out[MOST_WALKED] = {0}, back[MOST_WALKED] = {0}, longest = 0;
    for (int from = 0; trial->transfer.outward && from < walker->pns; from++)
        for (int to = from + 1; to < walker->pns; to++)
            if (hands_to(trial, from, to))
                out[to] = out[from] + send_one(trial, from, to, false) +
                          (from / walker->chip_size != to / walker->chip_size ? crossing : 0);
    for (int from = walker->pns - 1; trial->transfer.inward && from > 0; from--)
        for (int to = 0; to < from; to++)
            if (hands_to(trial, to, from))
                back[to] =
                    max64(back[to],
                          back[from] + send_one(trial, from, to, false) +
                              (from / walker->chip_size != to / walker->chip_size ? crossing : 0));
    for (int pn = 0; pn < walker->pns; pn++)
        longest = max64(longest, max64(out[pn], back[pn]));
    trial->cycles += max64(longest, close_phase(trial, false));
}

static void compare_reports(Trial *trial) {
    Rig *rig = &trial->rig;
    const TensorList list = rig_tensors(rig);
    const int64_t *sent = rig_fetch(rig, tensor_find(&list, "traffic/x/messages_per_pn"));
    ck_assert_mem_eq(sent, trial->sent, trial->walker.pns * sizeof *sent);
    if (trial->walker.chips == 1)
        return;
    const Tensor *table = tensor_find(&list, "machine/link_ends");
    const int64_t *ends = rig_fetch(rig, table);
    const int64_t *bits = rig_fetch(rig, tensor_find(&list, "traffic/x/bits_per_link"));
    int64_t carried[HUB + 1][HUB + 1] = {{0}};
    for (int64_t link = 0; link < table->rows; link++) {
        const int64_t from = ends[2 * link], to = ends[2 * link + 1];
        carried[from < 0 ? HUB : from][to < 0 ? HUB : to] = bits[link] / trial->transfer.bits;
    }
    ck_assert_mem_eq(carried, trial->carried, sizeof carried);
}

static void finish_trial(Trial *trial) {
    const Summary *summary = rig_summary(&trial->rig);
    const int64_t bits = trial->transfer.bits;
    assert_figure(summary, "traffic.x.messages", trial->messages);
    assert_figure(summary, "traffic.x.bits", trial->messages * bits);
    assert_figure(summary, "traffic.x.off_chip_bits", trial->hops[1] * bits);
    assert_figure(summary, "traffic.x.busiest_link_bits", trial->busiest * bits);
    assert_figure(summary, "cost.cycles", trial->cycles);
    ck_assert_double_eq_tol(
        figure(summary, "cost.joules") * 1e12,
        (double)bits * (0.1 * (double)trial->hops[0] + 10.0 * (double)trial->hops[1]), 1e-4);
    compare_reports(trial);
    Rig rig = trial->rig;
    rig_free(&rig);
}

START_TEST(fixed_patterns_agree_with_a_walk) {
    for (int64_t seed = 0; seed < 150; seed++) {
        Dice dice = {.seed = 1000 * (int64_t)_i + seed};
        Trial *trial = start_trial(&dice, _i, WHEN_PRESENTED);
        for (int presentation = 0; presentation < 2; presentation++)
            (is_relay(_i) ? walk_relay : walk_flow)(trial);
        assert_ok(ledger_advance(trial->rig.ledger, (Range){0, 2}, NULL, 0));
        finish_trial(trial);
    }
}
END_TEST

static void walk_events(Trial *trial, const Event *events, int64_t count) {
    const bool reports = trial->transfer.pattern == SEND_REPORTS;
    int64_t latency = 0;
    for (const Event *event = events; event < events + count; event++) {
        const int from = holder(trial, trial->transfer.from, event->from);
        const int to = reports ? 0 : holder(trial, trial->transfer.to, event->to);
        if (reports || from != to)
            latency = max64(latency, send_one(trial, from, to, true));
    }
    trial->cycles += latency + close_phase(trial, reports);
}

START_TEST(events_agree_with_a_walk) {
    for (int64_t seed = 0; seed < 400; seed++) {
        Dice dice = {.seed = 100000 * ((int64_t)_i + 1) + seed};
        Trial *trial = start_trial(&dice, _i ? SEND_REPORTS : SEND_PAIRS, WHEN_LOGGED);
        Event events[PRESENTATIONS * MOST_EVENTS];
        int64_t count = 0;
        for (int32_t presentation = 0; presentation < PRESENTATIONS; presentation++) {
            const int64_t first = count;
            for (int64_t left = roll(&dice, 0, seed % 2 ? 2 : MOST_EVENTS); left > 0; left--) {
                const int32_t from = (int32_t)roll(&dice, 0, trial->transfer.from.count - 1);
                const int32_t to = (int32_t)roll(&dice, 0, trial->transfer.to.count - 1);
                events[count++] = (Event){presentation, 0, from, to};
            }
            walk_events(trial, events + first, count - first);
        }
        assert_ok(ledger_advance(trial->rig.ledger, (Range){0, PRESENTATIONS}, events, count));
        finish_trial(trial);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, fixed_patterns_agree_with_a_walk, SEND_FEED, SEND_ALONG_COLUMNS + 1);
    tcase_add_loop_test(tests, events_agree_with_a_walk, 0, 2);
}
