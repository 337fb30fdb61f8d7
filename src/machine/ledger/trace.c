/* A message trace takes a run's packets out, or brings any workload's in. */
#include "machine/ledger/bill.h"
#include "machine/ledger/eras.h"
#include "machine/ledger/samples.h"

/* ---- Out ---- */

typedef struct {
    Ledger *ledger;
    TraceWriter *writer;
    Burst burst;
    int32_t *due, *waits; /* packets in the order of leaving; and what each still waits for */
    Range *runs;          /* of a multicast's users */
    int64_t due_room, waits_room, runs_room;
} TraceLister;

static Status list_users(TraceLister *lister, const Packet *packet, Users *users) {
    const Burst *burst = &lister->burst;
    int64_t count = 0;
    for (Range run = {0, 0}; is_multicast(packet); count++) {
        run = multicast_users_from(burst, packet, (int32_t)range_end(run));
        if (run.count == 0)
            break;
        TRY(ARENA_RESERVE(burst->arena, lister->runs, lister->runs_room, count + 1));
        lister->runs[count] = run;
    }
    *users = (Users){lister->runs, count};
    return PNSIM_OK;
}

static Status write_wave(TraceLister *lister, Range wave) {
    const Burst *burst = &lister->burst;
    TraceWriter *writer = lister->writer;
    bool has_rows = false;
    for (int64_t at = wave.first; at < range_end(wave); at++) {
        Message message = burst->packets[lister->due[at]].message;
        if (message.scope == UNICAST && message.source == message.destination)
            continue;
        message.bits += burst->address_bits;
        Users users;
        TRY(list_users(lister, &burst->packets[lister->due[at]], &users));
        TRY(writer->write(writer->context, writer->steps, message, users));
        has_rows = true;
    }
    writer->steps += has_rows;
    return PNSIM_OK;
}

/* A packet that waits for others goes in the step after the last of them. */
static Status write_burst(TraceLister *lister) {
    const Burst *burst = &lister->burst;
    TRY(ARENA_RESERVE(burst->arena, lister->due, lister->due_room, burst->count));
    TRY(ARENA_RESERVE(burst->arena, lister->waits, lister->waits_room, burst->count));
    int32_t known = 0;
    for (int32_t packet = 0; packet < burst->count; packet++)
        if ((lister->waits[packet] = burst->packets[packet].waits) == 0)
            lister->due[known++] = packet;
    for (int32_t at = 0, end = known; at < end; end = known) {
        TRY(write_wave(lister, (Range){at, end - at}));
        for (; at < end; at++)
            for (int32_t next = burst->packets[lister->due[at]].first_waiter; next != NO_PACKET;
                 next = burst->packets[next].next_waiter)
                if (--lister->waits[next] == 0)
                    lister->due[known++] = next;
    }
    return PNSIM_OK;
}

static int64_t times_in(const Entry *entry, Range presentation, const Event *event,
                        const Event *end) {
    const PlanStep *step = entry->step;
    if (step->when == WHEN_LOGGED)
        return 1;
    int64_t created = 0;
    for (; step->when == WHEN_CREATED && event < end; event++)
        created += event->stream == step->stream;
    return created + entry_times(entry, presentation);
}

static Status write_presentation(TraceLister *lister, Range presentation, const Event *events,
                                 const Event *end) {
    era_enter(lister->ledger, presentation.first);
    if (lister->ledger->samples && events < end)
        TRY(samples_select(lister->ledger, presentation.first, events));
    FOR_EACH_ENTRY(entry, lister->ledger) {
        const Transfer *transfer = &entry->step->transfer;
        const int64_t times = times_in(entry, presentation, events, end);
        if (times == 0 || transfer->pattern == SEND_NOTHING)
            continue;
        burst_clear(&lister->burst);
        TRY(entry->step->when == WHEN_LOGGED
                ? message_meter_list(entry->meter, events, end, &lister->burst)
                : transfer_list(transfer, &lister->burst));
        for (int64_t time = 0; time < times; time++)
            TRY(write_burst(lister));
    }
    return PNSIM_OK;
}

/* A row can name only a PN that is there. */
static Status check_sums(const Ledger *ledger) {
    const Fabric *fabric = &ledger->fabric;
    FOR_EACH_ENTRY(entry, ledger) {
        for (const Level *level = fabric->levels + 1;
             entry->step->transfer.pattern == SEND_SUMS && level < fabric->levels + fabric->count;
             level++)
            if (level->stations % level->layout.stations != 0)
                return INVALID("a message trace cannot hold partial sums that are routed through "
                               "the empty places of a partly filled %s",
                               level->name);
    }
    return PNSIM_OK;
}

static Status write_all(TraceLister *lister, Range presentations, const Event *event,
                        const Event *end) {
    TRY(check_sums(lister->ledger));
    if (presentations.count == 0)
        return write_presentation(lister, presentations, event, event);
    for (int64_t now = presentations.first; now < range_end(presentations); now++) {
        const Event *first = event;
        while (event < end && event->presentation == now)
            event++;
        TRY(write_presentation(lister, (Range){now, 1}, first, event));
    }
    return PNSIM_OK;
}

Status ledger_write_trace(Ledger *ledger, Range presentations, const Event *events, int64_t count,
                          TraceWriter *writer) {
    Arena scratch = {0};
    TraceLister lister = {ledger, writer, .burst = {.fabric = &ledger->fabric, .arena = &scratch}};
    const Status status =
        write_all(&lister, presentations, events, count ? events + count : events);
    arena_free(&scratch);
    return status;
}

/* ---- In ---- */

Status ledger_create_for_trace(Config *config, Arena *arena, Ledger **ledger) {
    Plan *plan;
    TRY(plan_create(0, 0, false, arena, &plan));
    plan_step(plan, (PlanStep){.phase = "trace", .when = WHEN_TRACED, .transfer.kind = "trace"});
    TRY(arena_status(arena));
    if (config->faults.at != 0)
        return CONFIG_INVALID(
            config, &config->faults.at,
            "a trace has no presentations, so its faults are there from the start");
    CONFIG_DERIVE(config, faults.remap, false);
    if (config->faults.remap)
        return CONFIG_INVALID(config, &config->faults.remap, "a trace has no nodes to place");
    TRY(ledger_draw_faults(config, plan));
    return ledger_create(config, plan, arena, ledger);
}

int64_t ledger_traced_pn(const Ledger *ledger, int64_t number) {
    const Fabric *fabric = &ledger->fabric;
    int64_t pn = number;
    if (ledger->config->machine.numbering == NUMBERING_SNAKE || number >= MOST_PNS)
        return pn;
    for (const Level *level = fabric->levels; level < fabric->levels + fabric->count; level++) {
        const int32_t station = (int32_t)(number / level->span % level->layout.stations);
        if (level->layout.topology->has_shape)
            pn += (int64_t)(mesh_station_by_rows(&level->layout, station) - station) * level->span;
    }
    return pn;
}

bool ledger_needs_numbering(const Ledger *ledger) {
    const Fabric *fabric = &ledger->fabric;
    for (const Level *level = fabric->levels; level < fabric->levels + fabric->count; level++)
        if (level->layout.topology->has_shape && level->links > 0)
            return true;
    return false;
}

Status ledger_send(Ledger *ledger, Message message, Users users) {
    const Faults *faults = ledger->fabric.faults;
    const bool is_unicast = message.scope == UNICAST;
    if ((is_unicast && message.source == message.destination) ||
        (message.source != SEQUENCER && !pn_lives(faults, message.source)) ||
        (is_unicast && message.destination != SEQUENCER && !pn_lives(faults, message.destination)))
        return PNSIM_OK;
    Traffic *traffic = &ledger->entries->passage.traffic[PAYLOAD];
    if (message.bits > TRACE_MOST_BITS - traffic->bits)
        return INVALID("the trace exceeds the limit of 1e15 bits");
    traffic_count(traffic, 1, message.bits);
    return burst_multicast(&ledger->entries->meter->pricer->burst, message, users);
}

Status ledger_end_step(Ledger *ledger) {
    Pricer *pricer = ledger->entries->meter->pricer;
    ledger->so_far.presentations++;
    const Status status = pricer_run(pricer, &ledger->entries->passage);
    burst_clear(&pricer->burst);
    TRY(status);
    return faults_check_routes(ledger->fabric.faults);
}
