/* The rule of overlap, against a simulation that knows nothing of paces, and by hand. */
#include "machine/plans.h"

enum { PNS = 8, WIDTH = 16, ADDRESS_BITS = 3, MOST_STEPS = 8, ROWS = 512, PLANS = 120 };

/* The resources of a chain of PNs. Link k joins PNs k and k + 1. */
enum { LANES = 0, UP = PNS, DOWN = 2 * PNS, IN = 3 * PNS, OUT = 4 * PNS, RESOURCES = 5 * PNS };

/* A job needs so many cycles of each of its resources, and ends `latency` cycles after that. */
typedef struct {
    int64_t cycles, latency;
    uint64_t resources;
    int awaited, rows_back; /* a step of an earlier row, if rows_back > 0 */
} Job;

typedef struct {
    Job feed, steps[MOST_STEPS];
    int count;
    int64_t group, update; /* after each group of rows, the update takes so many cycles */
} Workload;

static uint64_t bits_from(int first, int count) {
    return ((UINT64_C(1) << count) - 1) << first;
}

/* ---- The simulation: each resource serves the oldest row that needs it ---- */

typedef struct {
    const Job *job; /* or NULL between jobs */
    int done;
    uint64_t needed;
    int64_t left[RESOURCES], end, ended[MOST_STEPS];
} Traveller;

static void begin(Traveller *traveller, const Job *job, int64_t now) {
    traveller->job = job;
    traveller->needed = job->cycles > 0 ? job->resources : 0;
    traveller->end = now;
    for (int resource = 0; resource < RESOURCES; resource++)
        traveller->left[resource] = job->cycles;
}

static bool may_begin(const Workload *load, const Traveller *rows, int row, int64_t now) {
    const Job *job = &load->steps[rows[row].done];
    const int64_t group_start = row - row % load->group;
    for (int64_t before = max64(group_start - 32, 0); before < group_start; before++)
        if (rows[before].done < load->count ||
            rows[before].ended[load->count - 1] + load->update > now)
            return false;
    return job->rows_back == 0 || row < job->rows_back ||
           rows[row - job->rows_back].done > job->awaited;
}

/* Gives out the resources for `cycles`, and returns the time until the first job's part ends. */
static int64_t serve(Traveller *traveller, uint64_t *taken, int64_t now, int64_t cycles) {
    int64_t next = traveller->job && !traveller->needed ? traveller->end - now : INT64_MAX;
    for (uint64_t got = traveller->needed & ~*taken; got; got &= got - 1) {
        const int resource = __builtin_ctzll(got);
        *taken |= UINT64_C(1) << resource;
        next = min64(next, traveller->left[resource]);
        if ((traveller->left[resource] -= cycles) == 0)
            traveller->needed &= ~(UINT64_C(1) << resource);
        traveller->end = now + cycles + traveller->job->latency;
    }
    return next;
}

static void end_if_due(Traveller *traveller, int64_t now) {
    if (traveller->job && !traveller->needed && traveller->end <= now) {
        traveller->ended[traveller->done++] = now;
        traveller->job = NULL;
    }
}

static int64_t simulate(const Workload *load, Arena *arena) {
    Traveller *rows, *feeds;
    assert_ok(ARENA_NEW(arena, rows, ROWS));
    assert_ok(ARENA_NEW(arena, feeds, ROWS));
    int64_t now = 0, updated = 0;
    for (int oldest = 0; oldest < ROWS;) {
        const int end = (int)min64(oldest + load->steps[0].rows_back + 8, ROWS);
        for (int row = oldest; row < end; row++) {
            if (!feeds[row].job && !feeds[row].done)
                begin(&feeds[row], &load->feed, now);
            end_if_due(&feeds[row], now);
            end_if_due(&rows[row], now);
            if (feeds[row].done && !rows[row].job && rows[row].done < load->count &&
                may_begin(load, rows, row, now))
                begin(&rows[row], &load->steps[rows[row].done], now);
        }
        if (rows[oldest].done == load->count) {
            updated = ++oldest % load->group == 0 ? now + load->update : updated;
            continue;
        }
        int64_t next = updated > now ? updated - now : INT64_MAX;
        for (int pass = 0; pass < 2; pass++) {
            uint64_t taken = 0;
            for (int row = oldest; row < end; row++) {
                const int64_t feed = serve(&feeds[row], &taken, now, pass ? next : 0);
                const int64_t step = serve(&rows[row], &taken, now, pass ? next : 0);
                next = pass ? next : min64(next, min64(feed, step));
            }
        }
        now += next;
    }
    return max64(now, updated);
}

/* ---- Random plans, each in the terms of the ledger and of the simulation ---- */

static const char *const phases[MOST_STEPS] = {"a", "b", "c", "d", "e", "f", "g", "h"};

static Job draw_work(Dice *dice, int64_t least, PlanStep *step) {
    const int first = (int)roll(dice, 0, PNS - 1),
              count = (int)roll(dice, 1, (PNS - first + 1) / 2);
    const int64_t cycles = least + roll(dice, 1, 60);
    step->work = (Work){{first, count, .total = PNS}, {.simple = cycles}};
    return (Job){cycles, .resources = bits_from(LANES + first, count)};
}

static Job draw_packet(Dice *dice, int64_t latency, PlanStep *step) {
    const int from = (int)roll(dice, 0, PNS - 1), to = (from + (int)roll(dice, 1, PNS - 1)) % PNS;
    const int flits = (int)roll(dice, 1, 80), hops = abs(to - from);
    step->transfer = (Transfer){SEND_PAIRS, "value", flits * WIDTH - ADDRESS_BITS,
                                .from = {from, 1, PNS, NULL}, .to = {to, 1, PNS, NULL}};
    return (Job){flits, hops * latency,
                 .resources = bits_from(OUT + from, 1) | bits_from(IN + to, 1) |
                              bits_from(from < to ? UP + from : DOWN + to, hops)};
}

static void draw_plan(Dice *dice, int64_t latency, Workload *load, Plan *plan) {
    const int flits = (int)roll(dice, 0, 40), rows = 1 << roll(dice, 0, 4);
    *load = (Workload){.feed = {flits, flits ? (PNS - 1) * latency : 0,
                                .resources = bits_from(UP, PNS - 1) | bits_from(IN, PNS)},
                       .count = (int)roll(dice, 2, MOST_STEPS),
                       .group = ROWS};
    for (int index = 0; index < load->count; index++) {
        PlanStep step = {.phase = phases[index]};
        Job *job = &load->steps[index];
        *job = index == 0 || roll(dice, 0, 1) ? draw_work(dice, index == 0 ? flits : 0, &step)
                                              : draw_packet(dice, latency, &step);
        if (index == 0 || roll(dice, 0, 7) == 0) {
            job->awaited = index == 0 ? load->count - 1 : (int)roll(dice, index, load->count - 1);
            job->rows_back = index == 0 ? rows : (int)roll(dice, 1, rows);
            step.waits = (Wait){index == 0, phases[job->awaited], job->rows_back};
        }
        if (index == 0 && flits > 0)
            step.transfer = feed("input", flits, WIDTH, (NodeSet){0});
        plan_step(plan, step);
    }
    if (roll(dice, 0, 1)) {
        PlanStep step = {.phase = "update", .period = load->group = ROWS / 2};
        load->update = draw_work(dice, 500, &step).cycles;
        plan_step(plan, step);
    }
}

/* Rows get in each other's way where a recurrence and a resource both nearly set the pace. */
static bool has_close_limits(const Workload *load) {
    double recurrence = 0, busiest = 0;
    for (int first = 0; first < load->count; first++) {
        const Job *job = &load->steps[first];
        double cycles = 0;
        for (int index = first; job->rows_back > 0 && index <= job->awaited; index++)
            cycles += (double)(load->steps[index].cycles + load->steps[index].latency);
        recurrence = fmax(recurrence, cycles / fmax(job->rows_back, 1));
    }
    for (int resource = 0; resource < RESOURCES; resource++) {
        int64_t cycles = load->feed.resources >> resource & 1 ? load->feed.cycles : 0;
        for (const Job *job = load->steps; job < load->steps + load->count; job++)
            cycles += job->resources >> resource & 1 ? job->cycles : 0;
        busiest = fmax(busiest, (double)cycles);
    }
    return load->steps[0].rows_back > 1 && recurrence < 2 * busiest && busiest < 2 * recurrence;
}

/* Returns the ledger's cycles over the simulation's, less 1. The ledger is given random batches. */
static double error_of_plan(int seed, bool *is_close) {
    Dice dice = {.seed = seed};
    const int64_t latency = roll(&dice, 0, 2) * roll(&dice, 0, 10);
    Rig rig = {0};
    rig_configure(&rig, arena_format(&rig.arena,
                                     "machine: {pns: %d, fused: false, clock_mhz: 25, on_chip: "
                                     "{topology: chain, wires: ideal, width: %d, latency: %d}}",
                                     PNS, WIDTH, (int)latency));
    Plan *plan;
    Workload load;
    assert_ok(plan_create(8, 8, false, &rig.arena, &plan));
    draw_plan(&dice, latency, &load, plan);
    assert_ok(ledger_create(rig.config, plan, &rig.arena, &rig.ledger));
    for (Range batch = {0, 0}; batch.first < ROWS; batch.first += batch.count) {
        batch.count = roll(&dice, 1, ROWS - batch.first);
        assert_ok(ledger_advance(rig.ledger, batch, NULL, 0));
    }
    const double ratio = ledger_spending(rig.ledger).cycles / (double)simulate(&load, &rig.arena);
    *is_close = has_close_limits(&load);
    rig_free(&rig);
    return ratio - 1;
}

/*
 * The mean error is within 3%, and no plan is priced more than 3% too high. Nor is one priced 3%
 * too low, unless its two limits are close: then no schedule need exist that reaches the pace.
 * One plan misses this, by 9%. Two of its recurrences are close, and their steps collide.
 */
enum { KNOWN_MISS = 82 };

START_TEST(random_plans_take_the_cycles_of_a_simulation) {
    double sum = 0;
    for (int seed = 0; seed < PLANS; seed++) {
        bool is_close;
        const double error = error_of_plan(seed, &is_close);
        ck_assert_msg(error <= 0.03 && (is_close || error >= -0.03) == (seed != KNOWN_MISS),
                      "plan %d is off by %g", seed, error);
        sum += fabs(error);
    }
    ck_assert_double_le(sum / PLANS, 0.03);
}
END_TEST

/* ---- By hand, and as orderings ---- */

static double cycles_of(const char *yaml, const char *settings, int64_t presentations) {
    Rig rig = {0};
    assert_ok(open_rig(&rig, yaml, 144, settings));
    assert_ok(ledger_advance(rig.ledger, (Range){0, presentations}, NULL, 0));
    const double cycles = ledger_spending(rig.ledger).cycles;
    rig_free(&rig);
    return cycles;
}

#define GROUPS                                                                       \
    "model: backprop\nbackprop: {hidden: [64], accumulate: 64}\nmachine: {pns: 64, " \
    "pns_per_chip: 16, off_chip: {topology: chain, latency: 100, width: 64}}"

/* Most of what a pipeline of layers gains comes from rows in flight, which any placement has. */
START_TEST(rows_overlap_under_every_placement) {
    const double alone = cycles_of(GROUPS, "backprop.pipeline=false", 640);
    const double spread = cycles_of(GROUPS, "", 640);
    const double layered = cycles_of(GROUPS, "machine.placement=consecutive", 640);
    ck_assert_double_lt(spread, alone / 2);
    ck_assert_double_lt(spread, layered);
    ck_assert_double_eq(cycles_of(GROUPS, "machine.rows_in_flight=1", 640), alone);
    ck_assert_double_gt(cycles_of(GROUPS, "machine.rows_in_flight=2", 640), spread);
}
END_TEST

START_TEST(each_row_in_flight_costs_memory) {
    const int rows = 2 << _i;
    Rig rig = {0};
    assert_ok(open_rig(&rig, GROUPS, 144,
                       arena_format(&rig.arena, "machine.pns=1 machine.rows_in_flight=%d", rows)));
    assert_figure(rig_summary(&rig), "cost.fullest_pn_bytes.activations",
                  min64(rows, 64) * (144 + 64 + 2 * (64 + 26)));
    rig_free(&rig);
}
END_TEST

#define CHAIN                                                                              \
    "machine: {pns: 4, fused: false, clock_mhz: 25, pns_per_chip: 2, on_chip: {topology: " \
    "chain, width: 800, latency: 0, wires: ideal}, off_chip: {topology: chain, width: 8, " \
    "latency: 5, wires: ideal}}"

static Transfer between(int from, int to, int flits) {
    return (Transfer){SEND_PAIRS, "value", 8 * flits - 2, .from = {from, 1, 4, NULL},
                      .to = {to, 1, 4, NULL}};
}

/* Packets of 30 and 20 flits cross between two chips, in opposite directions or in the same. */
START_TEST(loads_add_up_only_on_one_link) {
    Rig rig = {0};
    rig_configure(&rig, CHAIN);
    Plan *plan;
    assert_ok(plan_create(8, 8, false, &rig.arena, &plan));
    plan_step(plan, (PlanStep){"a", .waits = {false, "b", 8}, .transfer = between(0, 2, 30)});
    plan_step(plan, (PlanStep){"b", .transfer = _i ? between(1, 3, 20) : between(3, 1, 20)});
    assert_ok(ledger_create(rig.config, plan, &rig.arena, &rig.ledger));
    const RowPace row = ledger_row_pace(rig.ledger);
    ck_assert_double_eq(row.latency, 35 + 25);
    ck_assert_double_eq(row.pace, _i ? 50 : 30);
    rig_free(&rig);
}
END_TEST

/*
 * Inputs hold the link between two chips for 100 cycles, and the PNs for 1. Each row but the sixth
 * then sends 20 flits, which hide behind the next inputs unless they take the same link.
 */
START_TEST(events_share_links_with_the_inputs_however_the_run_is_cut) {
    const int same_way = _i % 2, batch = _i < 2 ? 10 : 1;
    Rig rigs[2] = {0};
    for (Rig *rig = rigs; rig < rigs + 2; rig++) {
        rig_configure(rig, CHAIN);
        Plan *plan;
        assert_ok(plan_create(8, 8, false, &rig->arena, &plan));
        plan_step(plan, (PlanStep){"a", .waits.only_to_work = true,
                                   .transfer = feed("x", 100, 8, (NodeSet){0})});
        plan_step(plan, (PlanStep){"b", WHEN_LOGGED,
                                   .transfer = same_way ? between(0, 2, 20) : between(2, 0, 20)});
        assert_ok(ledger_create(rig->config, plan, &rig->arena, &rig->ledger));
    }
    for (int first = 0; first < 10; first += batch) {
        Event events[10];
        int count = 0;
        for (int presentation = first; presentation < first + batch; presentation++)
            if (presentation != 5)
                events[count++] = (Event){.presentation = presentation};
        assert_ok(
            ledger_advance(rigs[first / batch % 2].ledger, (Range){first, batch}, events, count));
        if (first + batch < 10)
            copy_state(&rigs[first % 2], &rigs[1 - first % 2], NULL);
    }
    ck_assert_double_eq(ledger_spending(rigs[batch == 1].ledger).cycles,
                        105 + 25 + 9 * 100 + (same_way ? 8 * 20 : 0));
    rig_free(&rigs[0]);
    rig_free(&rigs[1]);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, rows_overlap_under_every_placement);
    tcase_add_loop_test(tests, each_row_in_flight_costs_memory, 0, 7);
    tcase_add_loop_test(tests, loads_add_up_only_on_one_link, 0, 2);
    tcase_add_loop_test(tests, events_share_links_with_the_inputs_however_the_run_is_cut, 0, 4);
    tcase_add_test(tests, random_plans_take_the_cycles_of_a_simulation);
}
