/* Writes a stored run's packets as a message trace. */
#include <inttypes.h>

#include "pnsim/price.h"
#include "price/replay.h"
#include "price/trace_layout.h"
#include "use/export_output.h"

/* A trace of so many takes a gigabyte or two. */
static const double most_messages = 1e8;

typedef struct {
    PastRun run;
    const char *path;
    int64_t presentations;
    FILE *file;
    TraceWriter writer;
    const Design *design;
} MessageExport;

/* By the run's own counts, shared evenly among its presentations. */
static Status check_size(const MessageExport *job) {
    const Summary *traffic = summary_find(job->run.stored.summary, "traffic");
    double each = 0;
    for (const Summary *kind = traffic ? traffic->first : NULL; kind; kind = kind->next)
        each += summary_number(summary_find(kind, "messages")) /
                (double)max64(job->run.facts.presentations, 1);
    const double messages = each * (double)job->presentations;
    if (messages <= most_messages)
        return PNSIM_OK;
    if (each > most_messages)
        return INVALID("%s has %.3g messages per presentation, but a trace may hold at most 1e8, "
                       "so no --presentations is small enough",
                       job->run.path, each);
    return INVALID(
        "%s has %.3g messages in %" PRId64
        " presentations, but a trace may hold at most 1e8; give --presentations %.0f or less",
        job->run.path, messages, job->presentations, floor(most_messages / each));
}

/* ---- Rows ---- */

enum { NUMBER_BYTES = 24 };

/* Several times quicker than fprintf, which would take most of an export's time. */
static void put_number(FILE *file, int64_t number, char after) {
    char digits[NUMBER_BYTES];
    int count = 0;
    do
        digits[count++] = (char)('0' + number % 10);
    while ((number /= 10) > 0);
    while (count > 0)
        putc_unlocked(digits[--count], file);
    putc_unlocked(after, file);
}

static void put_end(FILE *file, int32_t pn) {
    if (pn == SEQUENCER)
        fputs("sequencer,", file);
    else
        put_number(file, pn, ',');
}

/* A lone PN is written as a run, since its number alone would mean a packet from port to port. */
static void put_users(FILE *file, Users users) {
    for (int64_t at = 0; at < users.count; at++) {
        if (users.runs[at].count > 1 || users.count == 1) {
            put_number(file, users.runs[at].first, '.');
            putc_unlocked('.', file);
        }
        put_number(file, range_end(users.runs[at]) - 1, at + 1 < users.count ? '+' : ',');
    }
}

static Status write_row(void *context, int64_t step, Message message, Users users) {
    const MessageExport *job = context;
    const MachineConfig *machine = &job->design->config->machine;
    put_number(job->file, step, ',');
    put_end(job->file, message.source);
    if (message.scope == UNICAST)
        put_end(job->file, message.destination);
    else if (users.count > 0)
        put_users(job->file, users);
    else if (message.scope == machine_level_count(machine) - 1)
        fputs("all,", job->file);
    else
        fprintf(job->file, "%s,", machine_level_name(machine, message.scope));
    put_number(job->file, message.bits, '\n');
    return ferror(job->file) ? cannot_write(job->path) : PNSIM_OK;
}

static Status hear(void *context, Range presentations, const Event *events, int64_t count) {
    MessageExport *job = context;
    return ledger_write_trace(job->design->ledger, presentations, events, count, &job->writer);
}

static Status write_header(MessageExport *job, const Design *design) {
    job->design = design;
    TRY(trace_layout_write(design->config, &job->run.stored.arena, job->file));
    fputs("step,source,destination,bits\n", job->file);
    return PNSIM_OK;
}

static Status write_replayed(MessageExport *job) {
    Simulation *simulation = NULL;
    Listener listener = {.hear = hear, .context = job};
    Status status = replay_prepare(&job->run, job->run.config, &simulation);
    if (status == PNSIM_OK)
        status = write_header(job, &simulation->design);
    if (status == PNSIM_OK) {
        simulation_listen(simulation, &listener);
        status = replay_train(&job->run, simulation, job->presentations);
    }
    simulation_close(simulation);
    return status;
}

static Status write_planned(MessageExport *job) {
    const Config *config = job->run.config;
    Design design = {0};
    Status status = design_begin(&design, config);
    if (status == PNSIM_OK)
        status = design_finish(&design, &job->run.stored.schema, config->machine.pns);
    if (status == PNSIM_OK)
        status = write_header(job, &design);
    if (status == PNSIM_OK)
        status = hear(job, (Range){0, job->presentations}, NULL, 0);
    job->design = NULL;
    design_destroy(&design);
    return status;
}

static Status write_trace(FILE *file, void *context) {
    MessageExport *job = context;
    job->file = file;
    job->writer = (TraceWriter){.write = write_row, .context = job};
    job->run.config->machine.timing = TIMING_BOUND; /* the packets are the same, and not timed */
    return job->run.needs_events && job->presentations > 0 ? write_replayed(job)
                                                           : write_planned(job);
}

/* ---- The file ---- */

static Status export_trace(MessageExport *job, Provenance *inputs, Draft *draft, bool force) {
    const int64_t all = job->run.facts.presentations;
    const Config *config = job->run.config;
    if (!machine_learns(&config->machine))
        return CONFIG_INVALID(config, &config->machine.task,
                              "a message trace needs a run that was priced for training");
    if (!text_ends_with(job->path, ".csv"))
        return INVALID("%s: the name of a message trace must end in .csv", job->path);
    if (!is_between(job->presentations, 0, all))
        return INVALID("--presentations: %s has %" PRId64 ", not %" PRId64, job->run.path, all,
                       job->presentations);
    job->presentations = job->presentations > 0 ? job->presentations : all;
    TRY(check_size(job));
    TRY(export_list_inputs(&job->run.stored, inputs));
    TRY(export_check(job->path, inputs, force));
    TRY(export_write_draft(draft, job->path, &job->run.stored.arena, write_trace, job));
    return draft_publish(draft);
}

PnsimStatus pnsim_export_messages(const char *run, const char *path, int64_t presentations,
                                  bool force) {
    MessageExport job = {.path = path, .presentations = presentations};
    Provenance inputs = {0};
    Draft draft = {0};
    Status status = past_run_open(&job.run, run);
    if (status == PNSIM_OK)
        status = export_trace(&job, &inputs, &draft, force);
    draft_discard(&draft);
    arena_free(&inputs.arena);
    return past_run_close(&job.run, status);
}
