/* A new ledger prices each step of its plan once. */
#include "machine/faults/draw.h"
#include "machine/ledger/charge.h"
#include "machine/ledger/eras.h"
#include "machine/ledger/samples.h"
#include "machine/ledger/work.h"
#include "machine/price_cache.h"

static Status price_work(const Ledger *ledger, Entry *entry, Arena *arena) {
    const MachineConfig *machine = &ledger->config->machine;
    const PlanStep *step = entry->step;
    Burden *burdens;
    TRY(ARENA_NEW(arena, burdens, 1 + step->more_count));
    const int count = list_burdens(machine, step, burdens);
    for (int index = 0; index < count; index++) {
        const Work *work = step_work(step, index);
        const int64_t nodes = divide_up(work->nodes.count, ledger->fabric.clusters);
        entry->serial_cycles =
            max64(entry->serial_cycles, lanes_serial_cycles(machine, work->each, nodes));
    }
    int64_t pn;
    entry->node_cycles = heaviest_pn(burdens, count, ledger->fabric.replica_pns, &pn);
    entry->work_cycles = work_of_nodes(ledger, entry, nodes_vary(step) ? 0 : 1);
    entry->tasks.pn = step->involvement ? ledger->fullest_pn : pn;
    return PNSIM_OK;
}

static bool is_metered(const PlanStep *step) {
    return step->when == WHEN_LOGGED || step->when == WHEN_TRACED;
}

/* Each takes a pass over the machine, and layers repeat themselves. */
static Status price_transfer(const Ledger *ledger, Entry *entry, Pricer *pricer) {
    const Transfer *transfer = &entry->step->transfer;
    FOR_EACH_ENTRY(other, ledger) {
        if (other->is_priced && transfers_match(&other->step->transfer, transfer)) {
            entry->passage = other->passage;
            entry->hops_left = other->hops_left;
            return PNSIM_OK;
        }
    }
    entry->is_priced = true;
    entry->hops_left = pricer->hops_left;
    return price_cached(transfer, pricer, &entry->passage);
}

/* The steps that recur take most of a run's time, so they get machine.packet_hops first. */
static Status price_transfers(const Ledger *ledger, Arena *scratch) {
    static const When order[] = {WHEN_PRESENTED, WHEN_CREATED, WHEN_SCHEDULED, WHEN_RESET};
    Pricer pricer = pricer_on(&ledger->fabric, &ledger->config->machine, scratch);
    for (int turn = 0; turn < COUNT_OF(order); turn++) {
        FOR_EACH_ENTRY(entry, ledger) {
            if (entry->step->when != order[turn] || step_is_sampled(entry->step))
                continue;
            TRY(price_transfer(ledger, entry, &pricer));
            entry->lead = is_sent_ahead(ledger, entry->step) ? entry->passage.latency : 0;
        }
    }
    return PNSIM_OK;
}

/* The inputs follow in the same stream, so its latency is paid once, by them. */
static void join_parameters_to_inputs(Ledger *ledger) {
    FOR_EACH_ENTRY(entry, ledger) {
        if (entry->step->when != WHEN_SCHEDULED)
            continue;
        entry->passage.cycles = entry->passage.busy;
        entry->passage.latency = entry->lead = 0;
    }
}

/* Bills have 127 bits, of which this leaves 17 for sums over steps and for a message's bits. */
static Status check_range(const Ledger *ledger, int64_t presentations) {
    FOR_EACH_ENTRY(entry, ledger) {
        const Passage *passage = &entry->passage;
        Wide most =
            passage->cycles +
            entry->node_cycles * (entry->step->involvement ? entry->step->work.nodes.count : 1);
        for (int level = 0; level < ledger->fabric.count; level++)
            most +=
                passage->traffic[PAYLOAD].level_bits[level] / max64(entry->step->transfer.bits, 1);
        if ((double)most * (double)presentations > 1e33)
            return CONFIG_INVALID(ledger->config, &ledger->config->presentations,
                                  "this many presentations would take more than 1e33 cycles or "
                                  "hops, which is the limit");
    }
    return PNSIM_OK;
}

/* Among selected PNs, each uses its share of the comparators, once for each value that it keeps. */
static void count_searches(Ledger *ledger) {
    const Fabric *fabric = &ledger->fabric;
    ledger->entries[ledger->search.legs.first].task.searches = fabric->replicas;
    FOR_EACH_ENTRY(entry, ledger) {
        const Transfer *transfer = &entry->step->transfer;
        if (transfer->pattern != SEND_SEARCH)
            continue;
        const int64_t pns = step_is_sampled(entry->step) ? 1 : transfer->among->clusters;
        entry->task.searches =
            (double)(fabric->replicas * pns * transfer->count) / fabric->replica_pns;
    }
}

static Status list_entries(Ledger *ledger, Arena *arena) {
    for (const PlanStep *step = ledger->plan->steps; step; step = step->next)
        ledger->count++;
    TRY(ARENA_NEW(arena, ledger->entries, ledger->count));
    ledger->rows_in_flight = plan_rows_in_flight(ledger->plan);
    Entry *entry = ledger->entries;
    for (const PlanStep *step = ledger->plan->steps; step; step = step->next, entry++) {
        entry->step = step;
        entry->period = step->period ? step->period : ledger->fabric.replicas;
        if (step->period && ledger->plan->last_period_takes_rest)
            entry->late_end = ledger->config->presentations;
        if (step->period && step->when == WHEN_PRESENTED && !ledger->update)
            ledger->update = entry;
        TRY(price_work(ledger, entry, arena));
        streams_find_waits(ledger, entry);
    }
    return PNSIM_OK;
}

static Status create_meters(Ledger *ledger, Arena *arena) {
    int streams = 0;
    FOR_EACH_ENTRY(entry, ledger) {
        streams = (int)max64(streams, entry->step->stream + 1);
    }
    TRY(ARENA_NEW(arena, ledger->meters, streams));
    FOR_EACH_ENTRY(entry, ledger) {
        const PlanStep *step = entry->step;
        if (!is_metered(step))
            continue;
        const Meter basis = {&ledger->fabric, step, ledger->plan->grows, &entry->passage,
                             .tasks = &entry->tasks};
        TRY(step->transfer.kind
                ? message_meter_create(basis, &ledger->config->machine, arena, &entry->meter)
                : task_meter_create(basis, arena, &entry->meter));
        ledger->meters[step->stream] = entry->meter;
    }
    return PNSIM_OK;
}

/* Lost nodes do no work. Events say so themselves. */
static double living_share(const Ledger *ledger, const PlanStep *step, NodeSet nodes) {
    const Faults *faults = ledger->fabric.faults;
    if (!faults_lose_nodes(faults) || step->when == WHEN_LOGGED || nodes.count == 0)
        return 1;
    if (ledger->plan->grows)
        return (double)faults->living.count / ledger->fabric.clusters;
    return 1 - (double)nodes_lost(ledger, faults, nodes) / (double)nodes.count;
}

/* Prices all that faults can change. */
static Status price_era(Ledger *ledger, Arena *arena, Arena *scratch) {
    FOR_EACH_ENTRY(entry, ledger) {
        const PlanStep *step = entry->step;
        entry->is_priced = false;
        entry->task = (Task){0};
        for (int index = 0; index <= step->more_count; index++)
            task_add(&entry->task, living_share(ledger, step, step_work(step, index)->nodes),
                     work_task(ledger, step, index));
    }
    TRY(price_transfers(ledger, scratch));
    join_parameters_to_inputs(ledger);
    if (ledger->search.stores_rows)
        stored_rows_apply(ledger);
    count_searches(ledger);
    TRY(check_range(ledger,
                    ledger->plan->pass ? ledger->plan->pass : ledger->config->presentations));
    ledger->loads = (Loads){0};
    TRY(ledger->plan->selector ? PNSIM_OK : loads_find(ledger, arena, scratch));
    return faults_check_routes(ledger->fabric.faults);
}

static Status price_plan(Ledger *ledger, Arena *arena, Arena *scratch) {
    TRY(list_entries(ledger, arena));
    TRY(create_meters(ledger, arena));
    ledger->fabric.faults = faults_from_start(ledger->config, ledger->plan);
    TRY(price_era(ledger, arena, scratch));
    if (faults_strike_at(ledger) < INT64_MAX) {
        TRY(era_keep(ledger, SOUND_ERA, arena));
        ledger->fabric.faults = ledger->config->drawn_faults;
        TRY(price_era(ledger, arena, scratch));
        TRY(era_keep(ledger, FAULTY_ERA, arena));
        era_enter(ledger, 0);
    }
    if (!ledger->plan->selector)
        return PNSIM_OK;
    TRY(samples_create(ledger, arena));
    return sampled_steps_create(ledger, arena);
}

static bool has_flat_grid(const Plan *plan) {
    for (const PlanStep *step = plan->steps; step; step = step->next)
        if (step->transfer.pattern >= SEND_ALONG_ROWS && !step->transfer.per_level)
            return true;
    return false;
}

int64_t ledger_stages(const Ledger *ledger) {
    return ledger->stages;
}

const Fabric *ledger_fabric(const Ledger *ledger) {
    return &ledger->fabric;
}

Status ledger_settle(Config *config, const Plan *plan, Arena *arena) {
    reuse_derive(config, plan);
    TRY(search_build(config, arena, &plan, &(Search){0}));
    return fabric_create(config, has_flat_grid(plan), &(Fabric){0});
}

/* Gives a ledger its PNs and links, and prices nothing. */
static Status build_machine(Config *config, const Plan *plan, Arena *arena, Ledger *created) {
    *created = (Ledger){.config = config};
    reuse_derive(config, plan);
    TRY(ledger_fit_plan(created, plan, config, max64(config->machine.reuse, 1), arena));
    TRY(process_check(config));
    TRY(sram_check(config));
    TRY(fabric_create(config, has_flat_grid(created->plan), &created->fabric));
    TRY(memory_find_room(created, arena));
    TRY(memory_check(created));
    return config->machine.reuse == AUTO_REUSE ? reuse_choose(created, plan, config, arena)
                                               : PNSIM_OK;
}

Status ledger_find_reuse(Config *config, const Plan *plan, int64_t nodes, int64_t *reuse) {
    Plan grown = *plan;
    grown.final_nodes = nodes;
    Ledger ledger;
    Arena scratch = {0};
    const Status status = build_machine(config, &grown, &scratch, &ledger);
    *reuse = ledger.reuse;
    arena_free(&scratch);
    return status;
}

static Status price_machine(Ledger *ledger, int64_t final_nodes, Arena *arena) {
    TRY(ledger_lay_wires(ledger, final_nodes));
    Arena scratch = {0};
    const Status status = price_plan(ledger, arena, &scratch);
    arena_free(&scratch);
    return status;
}

static Status find_backlog(Ledger *ledger, int64_t final_nodes, Backlog *backlog) {
    Arena scratch = {0};
    const Status status = price_machine(ledger, final_nodes, &scratch);
    if (status == PNSIM_OK)
        *backlog = ledger_backlog(ledger);
    arena_free(&scratch);
    return status;
}

/* A machine is built before it fails, so the sound one sizes the PNs that defects hit, and the
 * queues. */
Status ledger_draw_faults(Config *config, const Plan *plan) {
    const FaultsConfig *keys = &config->faults;
    if (!has_dead_parts(keys))
        return PNSIM_OK;
    if (keys->defects_per_cm2 > 0 && plan->grows && config->machine.memory_bytes == UNLIMITED)
        return CONFIG_INVALID(config, &keys->defects_per_cm2,
                              "needs machine.memory_bytes, since a growing network's PNs have no "
                              "area before it has grown");
    Ledger sound;
    Faults *faults;
    TRY(build_machine(config, plan, &config->arena, &sound));
    TRY(faults_draw(config, &sound.fabric, ledger_area(&sound).pn, &config->arena, &faults));
    const void *why_lost = keys->at ? (const void *)&keys->at : &keys->remap;
    if (plan->selector && faults_lose_nodes(faults))
        return CONFIG_INVALID(
            config, why_lost,
            "a shortlist needs faults.remap, since it cannot find the blocks of lost leaders");
    if (casualties_take_all(&sound, faults))
        return CONFIG_INVALID(config, why_lost,
                              "nothing is left alive: every node lies on a dead PN");
    TRY(find_backlog(&sound, plan->final_nodes, &faults->when_sound));
    config->drawn_faults = faults;
    config->living = faults->remaps && faults->living_pns < faults->pns ? &faults->living : NULL;
    return PNSIM_OK;
}

Status ledger_create(Config *config, const Plan *plan, Arena *arena, Ledger **ledger) {
    Ledger *created;
    TRY(ARENA_NEW(arena, created, 1));
    TRY(build_machine(config, plan, arena, created));
    TRY(price_machine(created, plan->final_nodes, arena));
    *ledger = created;
    return plan->pass > 0 ? ledger_charge_pass(created) : PNSIM_OK;
}
