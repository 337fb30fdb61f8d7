/* Packets go round seeded random faults on random machines, by a walk that knows only the links. */
#include "machine/machines.h"
#include "machine/rig.h"
#include "machine/search.h"
#include "machine/transfer.h"

enum { MACHINES = 150 };

typedef struct {
    Rig rig;
    const Fabric *fabric;
    const Faults *faults;
} Faulty;

/* Returns false where nothing is left alive. Without `search`, its plan has no steps. */
static bool open_faulty(Dice *dice, const char *search, Faulty *machine) {
    static Walker walker; /* It is too large for the stack. */
    static const char *const shares[] = {"0", "5%", "15%", "30%"};
    Rig *rig = &machine->rig;
    const char *levels = roll_machine(dice, "", &walker, &rig->arena);
    const char *pns = shares[roll(dice, 0, 3)], *chips = shares[roll(dice, 0, 3)];
    rig_configure(rig,
                  arena_format(&rig->arena,
                               "%sfaults: {pns: %s, chips: %s, links: %s, seed: %d, remap: false}\n"
                               "kohonen: {winner: %s}\n",
                               levels, pns, chips, shares[roll(dice, 1, 3)],
                               (int)roll(dice, 0, 1000), search ? search : "chain"));
    Plan *plan;
    assert_ok(plan_create(8, 8, false, &rig->arena, &plan));
    plan_step(plan, (PlanStep){"only", .transfer = {search ? SEND_SEARCH : SEND_NOTHING, "winner",
                                                    9, .from = nodes_spread(walker.pns)}});
    if (ledger_draw_faults(rig->config, plan) != PNSIM_OK) {
        ck_assert_msg(strstr(pnsim_error(), "nothing is left alive") ||
                          strstr(pnsim_error(), "machine.grid"),
                      "%s", pnsim_error());
        rig_free(rig);
        return false;
    }
    assert_ok(ledger_create(rig->config, plan, &rig->arena, &rig->ledger));
    machine->fabric = ledger_fabric(rig->ledger);
    machine->faults = machine->fabric->faults;
    return true;
}

/* ---- Routes ---- */

/* An empty place has a router too. */
static bool station_works(const Faulty *machine, int level, int32_t station) {
    const int64_t span = machine->fabric->levels[level].span, first = station * span;
    bool works = first >= machine->faults->pns;
    for (int64_t pn = first; pn < min64(first + span, machine->faults->pns); pn++)
        works |= !(machine->faults->pn_flags[pn] & IS_CUT_OFF);
    return works;
}

static void assert_link_works(const Faulty *machine, int32_t link, int32_t ends[2]) {
    ck_assert(link >= machine->faults->links || !machine->faults->is_dead_link[link]);
    fabric_ends(machine->fabric, link, ends);
    for (int end = 0; end < 2; end++)
        ck_assert(ends[end] == NO_STATION ||
                  station_works(machine, fabric_level_of(machine->fabric, link), ends[end]));
}

/* At the highest level that it crosses, a route leads from its source's station to its goal's. */
static void walk_route(const Faulty *machine, int32_t source, int32_t destination) {
    const Fabric *fabric = machine->fabric;
    Route route;
    route_message(fabric, source, destination, &route);
    const Stretch *stretch = route.stretches + 1, *end = route.stretches + route.count - 1;
    int top = -1;
    for (const Stretch *each = stretch; each < end; each++)
        top = (int)max64(top, each->level);
    ck_assert((top < 0) == (source == destination));
    while (stretch < end) {
        const int level = stretch->level;
        const bool is_bus = fabric->levels[level].layout.topology->is_shared;
        int32_t ends[2], at = INT32_MAX, start = 0;
        bool has_begun = false;
        for (; stretch < end && stretch->level == level; stretch++)
            for (int32_t link = stretch->link; link < stretch->link + stretch->count; link++) {
                assert_link_works(machine, link, ends);
                ck_assert(!has_begun || ends[0] == at);
                start = has_begun ? start : ends[0];
                has_begun = true;
                at = ends[1];
            }
        const int32_t span = fabric->levels[level].span;
        ck_assert(is_bus || level < top || (start == source / span && at == destination / span));
        ck_assert(is_bus || level > 0 || top == 0 || start == source || at == destination);
    }
}

static int32_t roll_living(Dice *dice, const Faulty *machine) {
    const Living *living = &machine->faults->living;
    return living->clusters[roll(dice, 0, living->count - 1)];
}

START_TEST(every_packet_arrives_by_living_links) {
    int faulty_groups = 0;
    for (int seed = 0; seed < MACHINES; seed++) {
        Dice dice = {.seed = seed};
        Faulty machine = {0};
        if (!open_faulty(&dice, NULL, &machine))
            continue;
        for (int packet = 0; packet < 60; packet++) {
            const int32_t source = roll_living(&dice, &machine);
            walk_route(&machine, source, roll_living(&dice, &machine));
        }
        for (int level = 0; level < machine.fabric->count; level++)
            faulty_groups += faulty_group(machine.faults, level, 0) != NULL;
        rig_free(&machine.rig);
    }
    ck_assert_int_gt(faulty_groups, MACHINES / 2);
}
END_TEST

/* ---- Broadcasts ---- */

typedef struct {
    const Faulty *machine;
    const Burst *burst;
    int *crossings; /* of each link and port */
} Flood;

static void flood(void *context, const Crossing *crossing) {
    Flood *spread = context;
    const int32_t link = crossing->stretch.link;
    if (link < spread->machine->fabric->links)
        assert_link_works(spread->machine, link, (int32_t[2]){0});
    ck_assert_int_eq(++spread->crossings[link], 1);
    broadcast_branch(spread->burst, crossing, flood, spread);
}

START_TEST(a_broadcast_reaches_each_living_user_once) {
    for (int seed = 0; seed < MACHINES; seed++) {
        Dice dice = {.seed = seed + MACHINES};
        Faulty machine = {0};
        if (!open_faulty(&dice, NULL, &machine))
            continue;
        const Fabric *fabric = machine.fabric;
        const int32_t source = roll(&dice, 0, 2) ? roll_living(&dice, &machine) : SEQUENCER;
        const int64_t first = roll(&dice, 0, fabric->pns - 1);
        const bool is_for_all = roll(&dice, 0, 1);
        const Range users = is_for_all ? (Range){0, fabric->pns}
                                       : (Range){first, roll(&dice, 1, fabric->pns - first)};
        Burst burst = {.fabric = fabric, .arena = &machine.rig.arena};
        assert_ok(burst_multicast(&burst, (Message){source, .scope = fabric->count - 1, .bits = 1},
                                  (Users){&users, !is_for_all}));
        Flood spread = {&machine, &burst,
                        arena_alloc(burst.arena, fabric_links_and_ports(fabric), sizeof(int))};
        const Crossing start = burst_start(&burst, 0);
        flood(&spread, &start);
        for (int32_t pn = 0; pn < fabric->pns; pn++)
            ck_assert_int_eq(spread.crossings[fabric_ejection(fabric, pn)],
                             pn != source && pn >= users.first && pn < range_end(users) &&
                                 machine.faults->pn_flags[pn] == 0);
        rig_free(&machine.rig);
    }
}
END_TEST

/* ---- Buffers ---- */

/* Dally and Seitz: no deadlock is possible if no links can wait for each other in a circle. */
static bool waits_in_a_circle(const bool *follows, int32_t links, int32_t link, int *marks) {
    enum { OPEN = 1, CLOSED };
    if (marks[link])
        return marks[link] == OPEN;
    marks[link] = OPEN;
    for (int32_t next = 0; next < links; next++)
        if (follows[link * links + next] && waits_in_a_circle(follows, links, next, marks))
            return true;
    marks[link] = CLOSED;
    return false;
}

static void note_waits(const Burst *burst, const Packet *packet, bool *follows) {
    int32_t before = NO_LINK;
    for (int32_t at = packet->first_stretch + 1; at < packet->end_stretch - 1; at++) {
        const Stretch *stretch = &burst->stretches[at];
        for (int32_t link = stretch->link; link < stretch->link + stretch->count; before = link++)
            if (before != NO_LINK)
                follows[before * burst->fabric->links + link] = true;
    }
}

/* The timing, too, fails if any flit is left waiting. */
START_TEST(one_small_buffer_cannot_deadlock) {
    static const char *const shapes[] = {"mesh, shape: [5, 6]", "torus, shape: [5, 6]",
                                         "torus, shape: [3, 2, 5]", "ring"};
    Rig rig = {0};
    rig_configure(&rig, arena_format(&rig.arena,
                                     "machine: {pns: 30, pns_per_chip: 1, off_chip: {topology: %s, "
                                     "buffer: 1, channels: 1}}\n"
                                     "faults: {chips: 8%%, links: 8%%, remap: false, seed: %d}",
                                     shapes[_i % COUNT_OF(shapes)], _i));
    assert_ok(ledger_create_for_trace(rig.config, &rig.arena, &rig.ledger));
    const Fabric *fabric = ledger_fabric(rig.ledger);
    const Living *living = &fabric->faults->living;
    Pricer pricer = pricer_on(fabric, &rig.config->machine, &rig.arena);
    bool *follows =
        arena_alloc(&rig.arena, (int64_t)fabric->links * fabric->links, sizeof *follows);
    for (int64_t pair = 0; pair < living->count * living->count; pair++) {
        const int64_t from = pair % living->count,
                      to = (from + pair / living->count) % living->count;
        assert_ok(burst_send(&pricer.burst,
                             (Message){living->clusters[from], living->clusters[to], UNICAST, 64}));
        note_waits(&pricer.burst, &pricer.burst.packets[pair], follows);
    }
    int *marks = arena_alloc(&rig.arena, fabric->links, sizeof *marks);
    for (int32_t link = 0; link < fabric->links; link++)
        ck_assert(!waits_in_a_circle(follows, fabric->links, link, marks));
    assert_ok(pricer_run(&pricer, &(Passage){0}));
    rig_free(&rig);
}
END_TEST

/* ---- Searches ---- */

typedef struct {
    const Faulty *machine;
    int64_t step;
    bool *knows, *learns; /* each PN and the sequencer: before this step, and after it */
} Rumour;

static int32_t place_of(const Rumour *rumour, int32_t pn) {
    return pn == SEQUENCER ? rumour->machine->fabric->pns : pn;
}

static Status pass_on(void *context, int64_t step, Message message, Users users) {
    Rumour *rumour = context;
    const Fabric *fabric = rumour->machine->fabric;
    if (step != rumour->step)
        memcpy(rumour->knows, rumour->learns, (size_t)fabric->pns + 1);
    rumour->step = step;
    ck_assert(message.source == SEQUENCER || router_works(fabric->faults, message.source));
    if (!rumour->knows[place_of(rumour, message.source)])
        return PNSIM_OK;
    if (message.scope == UNICAST) {
        ck_assert(message.destination == SEQUENCER ||
                  router_works(fabric->faults, message.destination));
        rumour->learns[place_of(rumour, message.destination)] = true;
        return PNSIM_OK;
    }
    const int64_t from = max64(message.source, 0);
    const Range group = fabric_pns(fabric, message.scope,
                                   (int32_t)(from / fabric_group_pns(fabric, message.scope)));
    for (int64_t run = 0; run < max64(users.count, 1); run++) {
        const Range pns = users.count > 0 ? users.runs[run] : group;
        memset(rumour->learns + pns.first, true, (size_t)pns.count);
    }
    return PNSIM_OK;
}

static const char *roll_search(Dice *dice, int seed, Arena *arena) {
    static const char *const words[] = {"chain", "central", "tree", "grid"};
    Dice levels = {.seed = seed};
    const int64_t count = roll(&levels, 1, WALKED_LEVELS);
    const char *search = words[roll(dice, 0, 3)];
    if (roll(dice, 0, 1))
        return search;
    for (int level = 1; level < count; level++)
        search = arena_format(arena, "%s, %s", search, words[roll(dice, 0, 3)]);
    return arena_format(arena, "[%s]", search);
}

START_TEST(the_best_value_reaches_every_living_pn) {
    for (int seed = 0; seed < 4 * MACHINES; seed++) {
        Faulty machine = {0};
        const char *search = roll_search(&(Dice){.seed = -seed}, seed, &machine.rig.arena);
        Dice dice = {.seed = seed};
        if (!open_faulty(&dice, search, &machine))
            continue;
        Arena *arena = &machine.rig.arena;
        const int32_t pns = machine.fabric->pns, best = roll_living(&dice, &machine);
        Rumour rumour = {&machine, -1, arena_alloc(arena, pns + 1, 1),
                         arena_alloc(arena, pns + 1, 1)};
        rumour.learns[best] = true;
        assert_ok(ledger_write_trace(machine.rig.ledger, (Range){1, 1}, NULL, 0,
                                     &(TraceWriter){pass_on, &rumour, 0}));
        for (int32_t pn = 0; pn < pns; pn++)
            ck_assert_msg(rumour.learns[pn] || !pn_lives(machine.faults, pn),
                          "seed %d, %s: PN %d does not hear of PN %d", seed, search, pn, best);
        rig_free(&machine.rig);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_packet_arrives_by_living_links);
    tcase_add_test(tests, a_broadcast_reaches_each_living_user_once);
    tcase_add_loop_test(tests, one_small_buffer_cannot_deadlock, 0, 16);
    tcase_add_test(tests, the_best_value_reaches_every_living_pn);
}
