/* Every message and every link's bits against a walk, on seeded random machines and traffic. */
#include <stdlib.h>

#include "machine/machines.h"

enum { PRESENTATIONS = 3, MOST_EVENTS = 12 };

typedef struct {
    Rig rig;
    Walker walker;
    Transfer transfer;
    int64_t sent[MOST_WALKED], addressed[MOST_WALKED];
    int address_bits;
} Trial;

static Trial *start_trial(Dice *dice, Pattern pattern, When when, bool is_bound) {
    Arena arena = {0};
    Trial *trial;
    assert_ok(ARENA_NEW(&arena, trial, 1));
    trial->rig.arena = arena;
    Walker *walker = &trial->walker;
    const char *machine = roll_machine(dice, "", walker, &trial->rig.arena);
    rig_configure(&trial->rig, arena_format(&trial->rig.arena, "%smachine.timing: %s", machine,
                                            is_bound ? "bound" : "packet"));
    trial->transfer = roll_transfer(dice, pattern, walker);
    trial->transfer.per_level &= when != WHEN_LOGGED;
    rig_one_step(&trial->rig, (PlanStep){.when = when, .transfer = trial->transfer});
    for (const WalkedLevel *level = walker->levels; level < walker->levels + walker->count; level++)
        if (pattern == SEND_PAIRS && level->size > 1 && !is_a(level, " bus "))
            trial->address_bits = bits_for(walker->pns - 1);
    return trial;
}

static int holder(const Trial *trial, NodeSet nodes, int64_t node) {
    int pn = 0;
    while ((pn + 1) * nodes.total / trial->walker.pns <= nodes.offset + node)
        pn++;
    return pn;
}

static int held(const Trial *trial, NodeSet nodes, int pn) {
    int count = 0;
    for (int64_t node = 0; node < nodes.count; node++)
        count += holder(trial, nodes, node) == pn;
    return count;
}

static void start_packet(Trial *trial, int from, int64_t values) {
    trial->walker.group++;
    trial->walker.bits = values * trial->transfer.bits + trial->address_bits;
    trial->sent[from] += values;
    trial->addressed[from] += trial->address_bits > 0;
}

static void send(Trial *trial, int from, int to, int64_t values, bool by_ports) {
    start_packet(trial, from, values);
    walk(&trial->walker, from, to, by_ports);
}

static bool is_one_bus(const Walker *walker) {
    int linked = 0, buses = 0;
    for (int index = 0; index < walker->count; index++) {
        linked += walker->levels[index].size > 1;
        buses += walker->levels[index].size > 1 && is_a(&walker->levels[index], " bus ");
    }
    return linked == 1 && buses == 1;
}

/* What every PN uses fills the group, with its empty places. The rest goes only to its users. */
static void broadcast(Trial *trial, int from, int64_t values, Range places) {
    const Transfer *transfer = &trial->transfer;
    bool uses[MOST_WALKED] = {0};
    int users = 0;
    for (int64_t node = 0; node < transfer->to.count; node++) {
        const int pn = holder(trial, transfer->to, node);
        users += !uses[pn];
        uses[pn] = true;
    }
    const bool fills = users == 0 || users == trial->walker.pns ||
                       transfer->pattern == SEND_WIRED || is_one_bus(&trial->walker);
    start_packet(trial, from, values);
    for (int64_t to = places.first; to < range_end(places); to++)
        if (fills || uses[to])
            walk(&trial->walker, from, (int)to, true);
}

static void walk_between_layers(Trial *trial, Range places) {
    const Transfer *transfer = &trial->transfer;
    Walker *walker = &trial->walker;
    int senders[MOST_WALKED];
    for (int pn = 0; pn < walker->pns; pn++)
        if ((senders[pn] = held(trial, transfer->from, pn)) && transfer->pattern == SEND_BROADCASTS)
            broadcast(trial, pn, senders[pn], places);
    walker->adds = transfer->pattern == SEND_SUMS;
    for (int to = 0; to < walker->pns && transfer->pattern != SEND_BROADCASTS; to++) {
        const int64_t receivers = held(trial, transfer->to, to), group = walker->group;
        for (int from = 0; receivers > 0 && from < walker->pns; from++) {
            walker->group = walker->adds ? group : walker->group;
            if (senders[from] > 0 && from != to)
                send(trial, from, to, receivers * (walker->adds ? 1 : senders[from]), true);
        }
        walker->group++;
    }
}

static int columns_for(int places, bool may_have_gaps) {
    int columns = places, side = 1;
    for (int rows = 1; rows * rows <= places; rows++)
        columns = places % rows == 0 ? places / rows : columns;
    while ((side + 1) * (side + 1) <= places)
        side++;
    return may_have_gaps && columns > 2 * (places / columns) + 1 ? (places + side - 1) / side
                                                                 : columns;
}

/* Its `row` and `column` are each member's. */
typedef struct {
    int rows, columns, row[MOST_WALKED], column[MOST_WALKED];
    bool is_tiled;
} Grid;

/* Lays so many copies of the grid in snake order. Each has `span` members. */
static void repeat_grid(Grid *grid, int members, int span, int copies, int columns) {
    for (int member = 0; member < members; member++) {
        const int copy = member / span % copies, row = copy / columns;
        grid->row[member] += grid->rows * row;
        grid->column[member] +=
            grid->columns * (row % 2 ? columns - 1 - copy % columns : copy % columns);
    }
    grid->rows *= (copies + columns - 1) / columns;
    grid->columns *= columns;
}

static Grid grid_of(const Trial *trial, int members) {
    const Walker *walker = &trial->walker;
    const WalkedLevel *own = &walker->levels[trial->transfer.level];
    const IntegerList given = trial->rig.config->machine.grid;
    Grid tiled = {.rows = 1, .columns = 1}, plain = tiled;
    tiled.is_tiled = true;
    if (trial->transfer.per_level) {
        repeat_grid(&plain, members, 1, members,
                    is_a(own, " mesh torus ") ? own->sides[0] : columns_for(members, true));
        return plain;
    }
    for (int index = 0; index < walker->count; index++) {
        const WalkedLevel *level = &walker->levels[index];
        int columns = columns_for(level->size, span_of_level(walker, index + 1) >= walker->pns);
        columns = tiled.columns > tiled.rows ? (level->size + columns - 1) / columns : columns;
        repeat_grid(&tiled, members, span_of_level(walker, index), level->size,
                    is_a(level, " mesh torus ") ? level->sides[0] : columns);
    }
    repeat_grid(&plain, members, 1, members, (int)given.items[1]);
    return tiled.rows == given.items[0] && tiled.columns == given.items[1] ? tiled : plain;
}

static bool is_in_full_row(const Grid *grid, int members, int member) {
    int missing = 0;
    for (int other = 0; other < members; other++)
        missing += (grid->row[other] == 0) - (grid->row[other] == grid->row[member]);
    return missing == 0;
}

static bool hands_to(Pattern pattern, const Grid *grid, int members, int from, int to) {
    if (pattern < SEND_ALONG_ROWS)
        return pattern == SEND_ALONG_TREE ? (to + 1) / 2 == from + 1 : to == from + 1;
    const int down = grid->row[to] - grid->row[from],
              across = grid->column[to] - grid->column[from];
    if (pattern == SEND_ALONG_ROWS)
        return down == 0 && abs(across) == 1 && is_in_full_row(grid, members, to);
    return down == 1 && across == 0 &&
           (pattern == SEND_ALONG_COLUMNS || !is_in_full_row(grid, members, to));
}

/* A relay's outward way along a tiled row is to the right, whatever the PNs' numbers. */
static bool leads_outward(const Trial *trial, const Grid *grid, int from, int to) {
    return trial->transfer.pattern == SEND_ALONG_ROWS && grid->is_tiled
               ? grid->column[to] > grid->column[from]
               : trial->transfer.pattern >= SEND_ALONG_COLUMNS || to > from;
}

static void walk_group(Trial *trial, Range places, int stride, bool is_top) {
    const Transfer *transfer = &trial->transfer;
    const Pattern pattern = transfer->pattern;
    const int first = (int)places.first, pns = (int)min64(places.count, trial->walker.pns - first);
    const int members = (pns + stride - 1) / stride;
    if (pattern == SEND_FEED || pattern == SEND_WIRED) {
        if (is_top || pns > 1)
            broadcast(trial, first, pattern == SEND_FEED ? transfer->count : 1, places);
    } else if (pattern == SEND_REPORTS) {
        for (int member = !is_top; member < members; member++)
            send(trial, first + member * stride, first, 1, true);
    } else if (!is_relay(pattern)) {
        walk_between_layers(trial, places);
    }
    const Grid grid = pattern >= SEND_ALONG_ROWS ? grid_of(trial, members) : (Grid){0};
    for (int from = 0; is_relay(pattern) && from < members; from++)
        for (int to = 0; to < members; to++) {
            if (!hands_to(pattern, &grid, members, from, to) ||
                !leads_outward(trial, &grid, from, to))
                continue;
            if (transfer->outward)
                send(trial, first + from * stride, first + to * stride, 1, false);
            if (transfer->inward)
                send(trial, first + to * stride, first + from * stride, 1, false);
        }
}

static void walk_transfer(Trial *trial) {
    const Walker *walker = &trial->walker;
    const Transfer *transfer = &trial->transfer;
    const int index = transfer->per_level ? transfer->level : walker->count - 1;
    const int size = span_of_level(walker, index + 1);
    for (int first = 0; first < walker->pns; first += size)
        walk_group(trial, (Range){first, size},
                   transfer->per_level ? span_of_level(walker, index) : 1,
                   index == walker->count - 1);
}

/* The result names no switch, so the links to and from switches are compared as sums. */
static int64_t compare_level(Trial *trial, const TensorList *list, int index) {
    Rig *rig = &trial->rig;
    const int size = trial->walker.levels[index].size;
    if (size == 1)
        return 0;
    const Tensor *table =
        tensor_find(list, arena_format(&rig->arena, "levels/l%d/link_ends", index));
    const int64_t *ends = rig_fetch(rig, table);
    const int64_t *bits =
        rig_fetch(rig, tensor_find(list, arena_format(&rig->arena, "levels/l%d/link_bits", index)));
    const int64_t groups = divide_up(trial->walker.pns, span_of_level(&trial->walker, index + 1));
    int64_t total = 0;
    for (int64_t group = 0, link = 0; group < groups; group++) {
        int64_t ours[MOST_STATIONS + 1][MOST_STATIONS + 1] = {{0}};
        int64_t walked[MOST_STATIONS + 1][MOST_STATIONS + 1] = {{0}};
        for (; link < (group + 1) * table->rows / groups; link++) {
            const int64_t from = ends[2 * link], to = ends[2 * link + 1];
            ours[from < 0 ? size : from - group * size][to < 0 ? size : to - group * size] +=
                bits[link];
            total += bits[link];
        }
        for (int from = 0; from < MOST_ROUTERS; from++)
            for (int to = 0; to < MOST_ROUTERS; to++)
                walked[min64(from, size)][min64(to, size)] +=
                    trial->walker.links[index][group][from][to].bits;
        ck_assert_msg(memcmp(ours, walked, sizeof ours) == 0, "level %d, group %d", index,
                      (int)group);
    }
    return total;
}

static void compare_senders(Trial *trial, const TensorList *list, const char *kind,
                            const int64_t *walked) {
    Rig *rig = &trial->rig;
    const char *path = arena_format(&rig->arena, "traffic/%s/messages_per_pn", kind);
    ck_assert_mem_eq(rig_fetch(rig, tensor_find(list, path)), walked,
                     trial->walker.pns * sizeof *walked);
    int64_t messages = 0;
    for (int pn = 0; pn < trial->walker.pns; pn++)
        messages += walked[pn];
    path = arena_format(&rig->arena, "traffic.%s.messages", kind);
    assert_figure(rig_summary(rig), path, messages);
}

static void finish_trial(Trial *trial) {
    const Summary *summary = rig_summary(&trial->rig);
    const TensorList list = rig_tensors(&trial->rig);
    compare_senders(trial, &list, "x", trial->sent);
    if (trial->address_bits > 0)
        compare_senders(trial, &list, "address", trial->addressed);
    int64_t off_chip_bits = 0;
    for (int index = 0; index < trial->walker.count; index++) {
        const int64_t bits = compare_level(trial, &list, index);
        const char *path = arena_format(&trial->rig.arena, "levels.l%d.bits", index);
        assert_figure(summary, path, bits);
        off_chip_bits += index > 0 ? bits : 0;
    }
    if (trial->address_bits > 0)
        off_chip_bits -= (int64_t)figure(summary, "traffic.address.off_chip_bits");
    assert_figure(summary, "traffic.x.off_chip_bits", off_chip_bits);
    Rig rig = trial->rig;
    rig_free(&rig);
}

/* The bound takes its loads from closed forms, and packet timing from the packets. */
START_TEST(fixed_patterns_agree_with_a_walk) {
    for (int64_t seed = 0; seed < 160; seed++) {
        Dice dice = {.seed = 1000 * (int64_t)_i + seed};
        Trial *trial = start_trial(&dice, _i, WHEN_PRESENTED, seed % 2);
        walk_transfer(trial);
        assert_ok(ledger_advance(trial->rig.ledger, (Range){0, 1}, NULL, 0));
        finish_trial(trial);
    }
}
END_TEST

static void walk_events(Trial *trial, const Event *events, int64_t count) {
    const Transfer *transfer = &trial->transfer;
    int pairs[MOST_EVENTS][2];
    for (int64_t at = 0; at < count; at++) {
        pairs[at][0] = holder(trial, transfer->from, events[at].from);
        pairs[at][1] =
            transfer->pattern == SEND_REPORTS ? -1 : holder(trial, transfer->to, events[at].to);
    }
    for (int64_t at = 0; at < count; at++) {
        int64_t before = 0, alike = 0;
        for (int64_t other = 0; other < count; other++)
            if (memcmp(pairs[at], pairs[other], sizeof *pairs) == 0) {
                before += other < at;
                alike++;
            }
        if (before == 0 && pairs[at][0] != pairs[at][1])
            send(trial, pairs[at][0], (int)max64(pairs[at][1], 0), alike, true);
    }
}

START_TEST(events_agree_with_a_walk) {
    for (int64_t seed = 0; seed < 200; seed++) {
        Dice dice = {.seed = 100000 * ((int64_t)_i + 1) + seed};
        Trial *trial =
            start_trial(&dice, _i ? SEND_REPORTS : SEND_PAIRS, WHEN_LOGGED, seed % 4 == 0);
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
    /* These machines split no nodes, so they have no slices to send along. */
    tcase_add_loop_test(tests, fixed_patterns_agree_with_a_walk, SEND_FEED, SEND_ALONG_SLICES);
    tcase_add_loop_test(tests, fixed_patterns_agree_with_a_walk, SEND_ALONG_TREE,
                        SEND_INTO_SHORT_ROWS + 1);
    tcase_add_loop_test(tests, events_agree_with_a_walk, 0, 2);
}
