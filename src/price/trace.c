/* Prices a message trace on each machine. It is read once, and only one step is held. */
#include <inttypes.h>
#include <string.h>

#include "data/number.h"
#include "data/readers/named_rows.h"
#include "machine/ledger.h"
#include "price/pricing.h"
#include "price/trace_layout.h"

enum { STEP, SOURCE, DESTINATION, BITS, COLUMNS };
static const char *column_names[COLUMNS] = {"step", "source", "destination", "bits"};

/* Limited buffers are simulated flit by flit, so one huge packet would take days. */
enum { MOST_BUFFERED_BITS = 1000000000 };

typedef struct {
    Config *config; /* its arena holds the ledger */
    Ledger *ledger;
    bool works;  /* It has not failed so far. */
    Range *runs; /* of the row's users */
    int64_t run_count, run_room;
} TracedMachine;

typedef struct {
    Pricing *pricing;
    const Config *layout; /* that the trace names */
    TracedMachine *each;
    int64_t count;
    NamedRows rows;
    int64_t steps, step, messages; /* so far, and the number of the latest step */
    Arena arena;
} TracePricing;

static Status check_keys(const Config *config) {
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++)
        if (config->places[index] && !key_within(key, "machine") && !key_within(key, "faults"))
            return INVALID("%s: %s: a trace takes only `machine` and `faults` keys",
                           config->places[index], key->name);
    return PNSIM_OK;
}

static Status add_machine(void *context, int64_t index, Config *given) {
    TracePricing *job = context;
    TracedMachine *machine = &job->each[index];
    TRY(check_keys(given));
    TRY(config_copy(given, &machine->config));
    Config *config = machine->config;
    TRY(trace_layout_yield(job->layout, config));
    TRY(config_complete(config));
    if (!config_is_set(config, &config->machine.pns))
        return INVALID("a trace needs machine.pns, the size of its machine; try --set "
                       "machine.pns=16");
    if (config->machine.pns == PNS_PER_NODE)
        return CONFIG_INVALID(config, &config->machine.pns,
                              "a trace has no nodes to count; give a number, as in --set "
                              "machine.pns=16");
    TRY(ledger_create_for_trace(config, &config->arena, &machine->ledger));
    if (ledger_needs_numbering(machine->ledger) &&
        !config_is_set(config, &config->machine.numbering))
        return INVALID("%s does not say how it numbers a mesh or torus; add --set "
                       "machine.numbering=rows if all rows run the same way, as in most tools, or "
                       "=snake if alternate rows run backward, as in pnsim",
                       job->rows.input.name);
    machine->works = true;
    return PNSIM_OK;
}

static Status settle(TracePricing *job, int64_t machine, Status status) {
    job->each[machine].works = status == PNSIM_OK;
    return evaluator_settle(&job->pricing->evaluator, machine, status);
}

/* ---- A row ---- */

/* `number` is -1 for a cell that holds none. */
static Status read_end(const NamedRows *rows, int column, int64_t number,
                       const TracedMachine *machine, int32_t *end) {
    const Span cell = named_rows_cell(rows, column);
    const int64_t pns = machine->config->machine.pns;
    const int64_t pn = number < 0 ? SEQUENCER : ledger_traced_pn(machine->ledger, number);
    if (pn >= pns && number < pns)
        return ROW_INVALID(rows, column,
                           "with machine.numbering: rows, %" PRId64
                           " is an empty place of a partly filled mesh or torus",
                           number);
    if (pn >= pns)
        return ROW_INVALID(rows, column,
                           "there is no PN %" PRId64 ": machine.pns is %" PRId64
                           ", and PNs are numbered from 0",
                           number, pns);
    if (number < 0 && !span_is(cell, "sequencer"))
        return ROW_INVALID(
            rows, column, "expected the number of a PN%s, not \"%.*s\"",
            column == SOURCE
                ? " or 'sequencer'"
                : ", a list such as 3+8..11, 'sequencer', 'all' or the name of a level",
            SPAN_SHOWN(cell));
    *end = (int32_t)pn;
    return PNSIM_OK;
}

/* Reads a number, or two that `..` joins. Anything else gives an empty run. */
static Range run_in(Span text) {
    const char *dots = memchr(text.text, '.', (size_t)text.length);
    const int64_t before = dots ? dots - text.text : text.length;
    const int64_t first = span_to_count((Span){text.text, before});
    const int64_t last = !dots ? first
                         : before + 2 < text.length && dots[1] == '.'
                             ? span_to_count((Span){dots + 2, text.length - before - 2})
                             : -1;
    return (Range){first, first < 0 ? 0 : max64(last - first + 1, 0)};
}

static Status add_users(const NamedRows *rows, Range numbers, TracedMachine *machine) {
    for (int64_t number = numbers.first; number < range_end(numbers); number++) {
        int32_t pn;
        TRY(read_end(rows, DESTINATION, number, machine, &pn));
        TRY(ARENA_RESERVE(&machine->config->arena, machine->runs, machine->run_room,
                          machine->run_count + 1));
        if (machine->run_count > 0 && range_end(machine->runs[machine->run_count - 1]) == pn)
            machine->runs[machine->run_count - 1].count++;
        else
            machine->runs[machine->run_count++] = (Range){pn, 1};
    }
    return PNSIM_OK;
}

/* Reads a list such as 3+8..11. It finds no users in a cell that is none. */
static Status read_users(const NamedRows *rows, TracedMachine *machine) {
    const Span cell = named_rows_cell(rows, DESTINATION);
    for (const char *at = cell.text, *const end = at + cell.length;;) {
        const char *plus = memchr(at, '+', (size_t)(end - at));
        const Range numbers = run_in((Span){at, (plus ? plus : end) - at});
        machine->run_count = numbers.count > 0 ? machine->run_count : 0;
        TRY(add_users(rows, numbers, machine));
        if (!plus || numbers.count == 0)
            return PNSIM_OK;
        at = plus + 1;
    }
}

static int scope_named(const MachineConfig *machine, Span name) {
    const int levels = machine_level_count(machine);
    for (int level = 0; level < levels; level++)
        if (span_is(name, machine_level_name(machine, level)))
            return level;
    return span_is(name, "all") ? levels - 1 : UNICAST;
}

static bool has_buffers(const MachineConfig *machine) {
    bool is_limited = false;
    for (int level = 0; level < machine_level_count(machine); level++)
        is_limited |= machine->levels[level].buffer != UNLIMITED;
    return is_limited && machine->timing == TIMING_PACKET;
}

static Status send(const NamedRows *rows, const int64_t *numbers, TracedMachine *machine) {
    const MachineConfig *keys = &machine->config->machine;
    Message message = {.scope = UNICAST, .bits = numbers[BITS]};
    if (message.bits > MOST_BUFFERED_BITS && has_buffers(keys))
        return ROW_INVALID(rows, BITS,
                           "a packet may have at most 1e9 bits where buffers are limited; set them "
                           "to unlimited, or machine.timing to bound");
    TRY(read_end(rows, SOURCE, numbers[SOURCE], machine, &message.source));
    if (numbers[DESTINATION] < 0)
        message.scope = scope_named(keys, named_rows_cell(rows, DESTINATION));
    machine->run_count = 0;
    if (numbers[DESTINATION] < 0 && message.scope == UNICAST)
        TRY(read_users(rows, machine));
    if (machine->run_count > 0)
        message.scope = machine_level_count(keys) - 1;
    if (message.scope == UNICAST)
        TRY(read_end(rows, DESTINATION, numbers[DESTINATION], machine, &message.destination));
    const Status status =
        ledger_send(machine->ledger, message, (Users){machine->runs, machine->run_count});
    return status == PNSIM_INVALID ? ROW_INVALID(rows, BITS, "%s", pnsim_error()) : status;
}

static Status read_numbers(const TracePricing *job, int64_t numbers[COLUMNS]) {
    const NamedRows *rows = &job->rows;
    for (int column = 0; column < COLUMNS; column++)
        TRY(named_rows_count(rows, column, &numbers[column]));
    if (numbers[STEP] < 0)
        return ROW_INVALID(rows, STEP, "expected a whole number from 0 up, not \"%.*s\"",
                           SPAN_SHOWN(named_rows_cell(rows, STEP)));
    if (numbers[STEP] < job->step)
        return ROW_INVALID(rows, STEP,
                           "step %" PRId64 " is out of order, after step %" PRId64
                           "; sort the rows by step",
                           numbers[STEP], job->step);
    if (numbers[BITS] < 1 || numbers[BITS] > TRACE_MOST_BITS)
        return ROW_INVALID(rows, BITS, "expected a whole number from 1 to 1e15, not \"%.*s\"",
                           SPAN_SHOWN(named_rows_cell(rows, BITS)));
    return PNSIM_OK;
}

static Status end_step(TracePricing *job) {
    for (int64_t machine = 0; machine < job->count; machine++) {
        if (!job->each[machine].works)
            continue;
        const Status status = ledger_end_step(job->each[machine].ledger);
        if (status == PNSIM_INVALID)
            error_set("%s, step %" PRId64 ": %s", job->rows.input.name, job->step, pnsim_error());
        TRY(settle(job, machine, status));
    }
    job->steps++;
    return PNSIM_OK;
}

static Status take_row(TracePricing *job) {
    int64_t numbers[COLUMNS];
    TRY(read_numbers(job, numbers));
    if (job->messages++ > 0 && numbers[STEP] > job->step)
        TRY(end_step(job));
    job->step = numbers[STEP];
    for (int64_t machine = 0; machine < job->count; machine++)
        if (job->each[machine].works)
            TRY(settle(job, machine, send(&job->rows, numbers, &job->each[machine])));
    return PNSIM_OK;
}

/* ---- The file ---- */

static Status take_rows(TracePricing *job) {
    for (;;) {
        bool has_row;
        TRY(named_rows_next(&job->rows, &has_row));
        if (!has_row)
            return job->messages > 0 ? end_step(job) : PNSIM_OK;
        TRY(take_row(job));
    }
}

static Status price_on_all(TracePricing *job, const char *path, Config *layout) {
    TRY(named_rows_open(path, (TextList){column_names, COLUMNS}, &job->rows));
    layout->machine.prices_trace = true;
    TRY(trace_layout_read(job->rows.input.name, job->rows.above, layout));
    job->layout = layout;
    TRY(pricing_open(job->pricing, layout));
    TRY(ARENA_NEW(&job->arena, job->each, job->pricing->spec.variants));
    job->count = job->pricing->spec.variants;
    TRY(evaluator_visit(&job->pricing->evaluator, add_machine, job));
    TRY(take_rows(job));
    for (int64_t machine = 0; machine < job->count; machine++) {
        if (!job->each[machine].works)
            continue;
        Summary *row = summary_create();
        summary_text(row, "kind", "price");
        summary_count(row, "steps", job->steps);
        TRY(pricing_put_costs(job->pricing, machine, row, job->each[machine].ledger));
    }
    return PNSIM_OK;
}

Status price_trace(const char *path, Pricing *pricing) {
    Config *layout;
    TRY(config_create(&layout));
    TracePricing job = {.pricing = pricing};
    const Status status = price_on_all(&job, path, layout);
    for (int64_t machine = 0; machine < job.count; machine++)
        config_destroy(job.each[machine].config);
    named_rows_close(&job.rows);
    arena_free(&job.arena);
    config_destroy(layout);
    return status;
}
