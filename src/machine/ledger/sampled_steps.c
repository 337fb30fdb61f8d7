/* This prices the steps whose PNs depend on the row, for one sample after another. */
#include "machine/ledger/bill.h"
#include "machine/ledger/samples.h"
#include "machine/ledger/work.h"

/* ---- One sample ---- */

static Status create_meter(Ledger *ledger, Entry *entry, Arena *arena) {
    Meter *meter;
    TRY(ARENA_NEW(arena, meter, 1));
    *meter = (Meter){&ledger->fabric, entry->step, .passage = &entry->passage};
    TRY(ARENA_NEW(arena, meter->pricer, 1));
    *meter->pricer = pricer_on(&ledger->fabric, &ledger->config->machine, arena);
    TRY(ARENA_NEW(arena, meter->pricer->totals, 1));
    for (int part = 0; part < PARTS && entry_kind(ledger, entry, part); part++)
        TRY(ARENA_NEW(arena, meter->sent[part], ledger->fabric.pns));
    entry->meter = meter;
    TRY(ARENA_NEW(arena, entry->sample, 1));
    TRY(ARENA_NEW(arena, entry->chip_slices, ledger->fabric.levels[0].groups));
    return link_totals_create(&ledger->fabric, arena, meter->pricer->totals);
}

Status sampled_steps_create(Ledger *ledger, Arena *arena) {
    Samples *samples = ledger->samples;
    FOR_EACH_ENTRY(entry, ledger) {
        if (step_is_sampled(entry->step))
            TRY(create_meter(ledger, entry, arena));
    }
    samples->area = ledger_area(ledger);
    samples->pricer = pricer_on(&ledger->fabric, &ledger->config->machine, arena);
    samples->pricer.is_bound = true;
    TRY(tally_create(fabric_links_and_ports(&ledger->fabric), arena, &samples->flits));
    return tally_create(ledger->fabric.clusters, arena, &samples->lanes);
}

static void add_passage(const Fabric *fabric, Passage *sum, const Passage *each, int64_t times) {
    for (int part = 0; part < PARTS; part++)
        traffic_add(fabric, &sum->traffic[part], &each->traffic[part], times);
    for (int level = 0; level <= fabric->count; level++)
        sum->deepest[level] = wide_max(sum->deepest[level], each->deepest[level]);
    sum->cycles += times * each->cycles;
    sum->busy += times * each->busy;
    passage_note_bottleneck(sum, each->slowest, each->bottleneck);
}

static void add_chip_slices(const Fabric *fabric, const NodeRun *run, int64_t times,
                            Wide *chip_slices) {
    const int64_t size = fabric->levels[0].layout.stations;
    const int64_t at_once = fabric->living ? 1 : run->clusters.count;
    for (int64_t shift = 0; shift < fabric->pns; shift += fabric->replica_pns)
        for (int64_t first = run->clusters.first; first < range_end(run->clusters);
             first += at_once) {
            const Range pns = {shift + fabric_cluster_pn(fabric, first), at_once * fabric->slices};
            for (int64_t chip = pns.first / size; chip * size < range_end(pns); chip++)
                chip_slices[chip] +=
                    (Wide)times * run->nodes * range_overlap(pns, (Range){chip * size, size}).count;
        }
}

/* A PN is awake while its row comes in and while it works. */
static Status charge_step(Ledger *ledger, Entry *entry, int64_t times) {
    const Transfer *transfer = &entry->step->transfer;
    const Selection *selection = transfer->among;
    Pricer *pricer = entry->meter->pricer;
    pricer->totals->repeats = times - 1;
    TRY(transfer_price(transfer, pricer, entry->sample));
    for (int part = 0; part < PARTS && entry->meter->sent[part]; part++)
        burst_count_senders(&pricer->burst, transfer->bits, part, times, entry->meter->sent[part]);
    add_passage(&ledger->fabric, &entry->passage, entry->sample, times);

    const bool works = entry->node_cycles > 0;
    entry->work_cycles = work_of_nodes(ledger, entry, selection->busiest);
    entry->varying.nodes +=
        (Wide)times * NODE_PARTS * (works ? selection->nodes : selection->clusters);
    entry->varying.work_cycles += times * entry->work_cycles;
    entry->varying.added_cycles += times * entry_cycles(entry, entry->work_cycles);
    entry->varying.clusters += (Wide)times * selection->clusters;
    const Wide receiving = transfer->pattern == SEND_FEED ? entry->sample->busy : 1;
    FOR_EACH_RUN(run, selection) {
        entry->varying.awake_cycles += (Wide)times * run->clusters.count *
                                       (receiving + work_of_nodes(ledger, entry, run->nodes));
        add_chip_slices(&ledger->fabric, run, times, entry->chip_slices);
        if (run->nodes > entry->tasks.most) {
            entry->tasks.most = run->nodes;
            entry->tasks.pn = fabric_cluster_pn(&ledger->fabric, run->clusters.first);
        }
    }
    return PNSIM_OK;
}

/* ---- What the rows of a window occupy ---- */

typedef struct {
    const Fabric *fabric; /* for links; NULL for lanes */
    int64_t cycles;
} Busiest;

static void note_busiest(void *context, Range places, int64_t amount) {
    Busiest *busiest = context;
    const Fabric *fabric = busiest->fabric;
    const int32_t link = (int32_t)places.first;
    if (amount > busiest->cycles && fabric)
        amount =
            divide_up(amount, level_capacity(&fabric->levels[fabric_level_of(fabric, link)], link));
    busiest->cycles = max64(busiest->cycles, amount);
}

static Status occupy(const Ledger *ledger, const Entry *entry, int64_t times) {
    Samples *samples = ledger->samples;
    const bool is_sampled = step_is_sampled(entry->step);
    FOR_EACH_RUN(run, is_sampled ? entry->step->transfer.among : samples->selector->always) {
        const Wide work =
            is_sampled ? work_of_nodes(ledger, entry, run->nodes) : entry->work_cycles;
        tally_add(&samples->lanes, run->clusters, (int64_t)(times * work));
    }
    samples->pricer.totals = &(LinkTotals){.occupied = &samples->flits, .repeats = times - 1};
    const Status status = transfer_price(&entry->step->transfer, &samples->pricer, &(Passage){0});
    samples->pricer.totals = NULL;
    return status;
}

/* A pass of inference may end within a window. */
static int64_t samples_in_window(const Ledger *ledger) {
    const Window *window = &ledger->sampling.window;
    const int64_t left = ledger->plan->pass / ledger->fabric.replicas - window->first;
    return left > 0 ? min64(ledger->samples->window, divide_up(left, window->each))
                    : ledger->samples->window;
}

/* Until the first window of a training has been heard, even rows stand in for it. */
static Status find_loads(Ledger *ledger, int64_t first_sample) {
    Samples *samples = ledger->samples;
    const int64_t count = samples_in_window(ledger);
    for (int64_t place = 0; place < count; place++) {
        const SampledRow *sample = first_sample < 0 ? samples_draw(ledger, place)
                                                    : samples_at(ledger, first_sample + place);
        TRY(sample ? samples->selector->select(samples->selector, sample) : samples_lacking());
        FOR_EACH_ENTRY(entry, ledger) {
            const bool is_sampled = step_is_sampled(entry->step);
            if (is_in_every_row(ledger, entry) && (is_sampled || place == 0))
                TRY(occupy(ledger, entry, is_sampled ? 1 : count));
        }
    }
    Busiest lanes = {NULL, 0}, links = {&ledger->fabric, 0};
    tally_drain(&samples->lanes, note_busiest, &lanes);
    tally_drain(&samples->flits, note_busiest, &links);
    ledger->loads.lanes = divide_up(lanes.cycles, count);
    ledger->loads.links = divide_up(links.cycles, count);
    return PNSIM_OK;
}

/* A lone row's steps are taken to meet on one link, as most do where they leave the sequencer. */
static void add_up_links(Ledger *ledger) {
    Loads *loads = &ledger->loads;
    Wide row = 0, update = 0;
    FOR_EACH_ENTRY(entry, ledger) {
        if (entry->step->when == WHEN_PRESENTED)
            *(is_in_every_row(ledger, entry) ? &row : &update) += entry_passage(entry)->busy;
    }
    loads->links = ledger->rows_in_flight == 1 ? row : loads->links;
    loads->links_with_update = loads->links + update;
}

/* ---- Power ---- */

static Use use_until(const Ledger *ledger, int64_t presentations) {
    Ledger then = *ledger;
    then.so_far.presentations = presentations;
    return ledger_use(&then, &ledger->samples->area, (Filter){.without_reset = true});
}

static void note_power(const Ledger *ledger, int64_t presentations, Sampling *sampling) {
    if (presentations - sampling->metered < update_period(ledger))
        return;
    const Use use = use_until(ledger, presentations), before = sampling->use;
    sampling->peak_watts =
        fmax(sampling->peak_watts, (use.joules - before.joules) / (use.seconds - before.seconds));
    sampling->use = use;
    sampling->metered = presentations;
}

double sampled_peak_watts(const Ledger *ledger) {
    Sampling sampling = ledger->sampling;
    note_power(ledger, ledger->so_far.presentations, &sampling);
    return sampling.peak_watts;
}

/* ---- Spans ---- */

static Status take_next_sample(Ledger *ledger, int64_t turn) {
    Sampling *sampling = &ledger->sampling;
    sampling->sample += turn > 0;
    if (sampling->sample % ledger->samples->window == 0) {
        const SampledRow *sample = samples_at(ledger, sampling->sample);
        TRY(sample ? PNSIM_OK : samples_lacking());
        note_power(ledger, turn * ledger->fabric.replicas, sampling);
        sampling->window = (Window){turn, sample->stands_for};
        sampling->has_loads = ledger->rows_in_flight == 1;
    }
    sampling->until = turn + sampling->window.each;
    return turn == 0 && !sampling->has_loads && ledger->plan->pass == 0 ? find_loads(ledger, -1)
                                                                        : PNSIM_OK;
}

/*
 * In training, a window's loads hold from its last row on, and until then those of the window
 * before do. In inference, all its rows are known at once.
 */
static Status charge(Ledger *ledger, int64_t first, int64_t *end) {
    Sampling *sampling = &ledger->sampling;
    const Samples *samples = ledger->samples;
    const int64_t replicas = ledger->fabric.replicas, turn = first / replicas;
    if (turn >= sampling->until)
        TRY(take_next_sample(ledger, turn));
    const int64_t last =
        sampling->window.first + (ledger->plan->pass > 0 ? 0 : samples->window - 1);
    if (!sampling->has_loads && turn >= last) {
        TRY(find_loads(ledger, sampling->sample / samples->window * samples->window));
        sampling->has_loads = true;
    }
    const int64_t until = sampling->has_loads ? sampling->until : min64(sampling->until, last);
    *end = (int64_t)wide_min(*end, (Wide)until * replicas);
    const int64_t turns = *end / replicas - turn;
    if (turns == 0)
        return PNSIM_OK;
    const SampledRow *sample = samples_at(ledger, sampling->sample);
    TRY(sample ? samples->selector->select(samples->selector, sample) : samples_lacking());
    FOR_EACH_ENTRY(entry, ledger) {
        if (step_is_sampled(entry->step))
            TRY(charge_step(ledger, entry, turns));
    }
    add_up_links(ledger);
    const RowPace row = ledger_row_pace(ledger);
    sampling->all.pace += (double)turns * row.pace;
    sampling->all.latency += (double)turns * row.latency;
    return PNSIM_OK;
}

int64_t sampled_steps_charge(Ledger *ledger, int64_t first, int64_t end) {
    Samples *samples = ledger->samples;
    if (samples->status == PNSIM_OK)
        samples->status = charge(ledger, first, &end);
    return end;
}
