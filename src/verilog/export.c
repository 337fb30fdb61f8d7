/* A stored run's machine, as a folder of Verilog with a test bench that replays the run. */
#include <errno.h>
#include <string.h>

#include "base/embedded.h"
#include "pnsim/use.h"
#include "price/replay.h"
#include "run/provenance.h"
#include "use/export_output.h"
#include "verilog/hardware.h"

#define SOURCES "tools/verilog"

/* Ends with NULL. */
static const HardwareKind *const kinds[] = {&map_hardware, &backprop_hardware, NULL};

/* Beyond this many cycles of one lane, Verilator makes up for the time that it takes to compile. */
static const double most_for_icarus = 2e5;

typedef struct VerilogExport VerilogExport;

typedef struct VerilogFile {
    const char *name; /* within the folder */
    Status (*write)(FILE *file, void *verilog_file);
    const void *source; /* an embedded file or a tensor */
    VerilogExport *job;
    const char *path;
    Draft draft;
    struct VerilogFile *next;
} VerilogFile;

struct VerilogExport {
    PastRun past;
    HardwareRun run;
    const HardwareKind *kind;
    const char *folder;
    VerilogFile *files;
    Provenance inputs;
    Arena arena;
};

/* ---- The files ---- */

static Status write_embedded(FILE *file, void *context) {
    const Embedded *source = ((const VerilogFile *)context)->source;
    fwrite(source->bytes, 1, source->size, file);
    return PNSIM_OK;
}

static Status write_parameters(FILE *file, void *context) {
    const VerilogExport *job = ((const VerilogFile *)context)->job;
    const MachineConfig *machine = &job->run.config->machine;
    fputs("// The machine of one run, from `pnsim export --verilog`.\n"
          "// verilator lint_off UNUSEDPARAM\n",
          file);
    write_parameter(file, "PRESENTATIONS", job->run.presentations, "in stimulus.hex");
    write_parameter(file, "PNS", machine->pns, "machine.pns");
    write_parameter(file, "LANES", machine->lanes, "machine.lanes");
    write_parameter(file, "STAGES", ledger_stages(job->run.simulation->design.ledger),
                    "machine.stages in the summary");
    TRY(job->kind->write_parameters(&job->run, file));
    fputs("// verilator lint_on UNUSEDPARAM\n", file);
    return PNSIM_OK;
}

static Status write_stimulus(FILE *file, void *context) {
    const VerilogExport *job = ((const VerilogFile *)context)->job;
    const HardwareRun *run = &job->run;
    for (int64_t first = 0; first < run->presentations && !ferror(file); first += BATCH_MOST) {
        const Range some = {first, min64(BATCH_MOST, run->presentations - first)};
        const Batch batch = dataset_batch(&run->simulation->data, some);
        for (int64_t i = 0; i < some.count; i++)
            job->kind->write_presentation(run, first + i, batch.rows, batch.order[i], file);
    }
    return PNSIM_OK;
}

static Status write_first_weights(FILE *file, void *context) {
    const VerilogFile *own = context;
    const Tensor *weights = own->source;
    Word *row;
    TRY(ARENA_NEW(&own->job->arena, row, weights->columns));
    for (int64_t node = 0; node < weights->rows; node++) {
        tensor_get(weights, (Range){node, 1}, row);
        for (int64_t i = 0; i < weights->columns; i++)
            write_word(file, row[i].raw, format_bits(weights->format));
    }
    return PNSIM_OK;
}

/* The list keeps out the modules that an earlier export may have left in the folder. */
static Status write_settings(FILE *file, void *context) {
    const VerilogExport *job = ((const VerilogFile *)context)->job;
    const MachineConfig *machine = &job->run.config->machine;
    const double cycles = summary_number(summary_find(job->past.stored.summary, "cost.cycles"));
    const bool is_small = cycles * (double)machine->pns * (double)machine->lanes <= most_for_icarus;
    fprintf(file, "SIMULATOR ?= %s\nCLOCK_MHZ ?= %.15g\nRTL :=", is_small ? "icarus" : "verilator",
            machine->clock_mhz);
    for (const VerilogFile *other = job->files; other; other = other->next)
        if (strncmp(other->name, "rtl/", strlen("rtl/")) == 0 && text_ends_with(other->name, ".v"))
            fprintf(file, " %s", other->name);
    fputc('\n', file);
    return PNSIM_OK;
}

/* ---- Their list ---- */

static Status add_file(VerilogExport *job, const char *name, Status (*write)(FILE *, void *),
                       const void *source) {
    VerilogFile *file;
    TRY(arena_status(&job->arena));
    TRY(ARENA_NEW(&job->arena, file, 1));
    *file = (VerilogFile){name,
                          write,
                          source,
                          job,
                          arena_format(&job->arena, "%s/%s", job->folder, name),
                          .next = job->files};
    job->files = file;
    return arena_status(&job->arena);
}

/* The subfolder that a built-in file goes to, or NULL if it is no part of this export. */
static const char *place_of(const HardwareKind *kind, const Embedded *file) {
    if (strcmp(file->folder, kind->folder) == 0)
        return strcmp(file->name, "bench.v") == 0 ? "" : "rtl/";
    return strcmp(file->folder, SOURCES) == 0                ? ""
           : strcmp(file->folder, SOURCES "/common") == 0    ? "rtl/"
           : strcmp(file->folder, SOURCES "/synthesis") == 0 ? "synthesis/"
                                                             : NULL;
}

/* They are named as those of `pnsim export -o initial.hex` would be. */
static Status list_first_weights(VerilogExport *job) {
    const bool has_layers = job->kind->model->layout(job->run.config).layers > 0;
    TensorList tensors = {.arena = &job->arena};
    TRY(simulation_list(job->run.simulation, &tensors));
    for (const Tensor *tensor = tensors.first; tensor; tensor = tensor->next)
        if (tensor_is_weights(tensor))
            TRY(add_file(job,
                         has_layers ? array_file_path("initial.hex", tensor->path, &job->arena)
                                    : "initial.hex",
                         write_first_weights, tensor));
    return PNSIM_OK;
}

static Status list_files(VerilogExport *job) {
    for (const Embedded *file = embedded_files; file->name; file++) {
        const char *place = place_of(job->kind, file);
        if (place)
            TRY(add_file(job, arena_format(&job->arena, "%s%s", place, file->name), write_embedded,
                         file));
    }
    TRY(list_first_weights(job));
    TRY(add_file(job, "stimulus.hex", write_stimulus, NULL));
    TRY(add_file(job, "settings.mk", write_settings, NULL));
    return add_file(job, "parameters.vh", write_parameters, NULL);
}

/* ---- The run ---- */

static Status choose_kind(VerilogExport *job) {
    const Config *config = job->past.config;
    for (const HardwareKind *const *kind = kinds; *kind; kind++)
        job->kind = (*kind)->model == model_kind(config) ? *kind : job->kind;
    return hardware_needs(config, &config->model, job->kind != NULL, "kohonen or backprop");
}

static Status check_history(const PastRun *past) {
    const char *changes = pnsim_summary_text(past->stored.summary, "changes");
    if (changes)
        return INVALID("%s was changed while it ran (%.300s), so a test bench cannot replay it",
                       past->path, changes);
    return past->facts.has_ended ? PNSIM_OK
                                 : INVALID("%s is unfinished; resume it first", past->path);
}

/* The replay checks that the files at the new paths are the old ones. */
static Status move_inputs(Config *config, const char *const *sets) {
    for (; sets && *sets; sets++) {
        char name[MESSAGE_BYTES];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(*sets, " ="), *sets);
        const Key *key = key_at(key_named(name));
        if (!key || !(key->type == KEY_INIT || (key->type == KEY_PATH && key_within(key, "data"))))
            return INVALID(
                "--set: %.80s: an export takes only new paths of the data and the first weights",
                name);
        TRY(pnsim_config_set(config, *sets, "--set"));
    }
    return PNSIM_OK;
}

static Status prepare_run(VerilogExport *job) {
    HardwareRun *run = &job->run;
    TRY(choose_kind(job));
    TRY(check_history(&job->past));
    const FaultsConfig *faults = &job->past.config->faults;
    if (has_dead_parts(faults) || faults->lost_messages > 0)
        return INVALID("%s has faults, but the Verilog describes a sound machine", job->past.path);
    TRY(replay_prepare(&job->past, job->past.config, &run->simulation));
    Summary *summary = summary_root(&job->arena);
    TRY(ledger_summarise(run->simulation->design.ledger, summary));
    *run = (HardwareRun){run->simulation, run->simulation->design.config, summary,
                         job->past.facts.presentations};
    const Config *config = run->config;
    TRY(hardware_needs(config, &config->presentations, run->presentations <= INT32_MAX,
                       "fewer than 2^31"));
    TRY(hardware_needs(config, &config->machine.unrolled, !config->machine.unrolled, "false"));
    TRY(hardware_needs(config, &config->machine.fused, config->machine.fused, "true"));
    TRY(hardware_needs(config, &config->machine.split_inputs, config->machine.split_inputs == 1,
                       "1"));
    TRY(hardware_needs(config, &config->machine.task, machine_learns(&config->machine),
                       "training"));
    TRY(hardware_needs(config, &config->machine.reuse,
                       pnsim_summary_count(summary, "machine.reuse") == 1, "1"));
    TRY(hardware_needs(config, &config->machine.shared_rows, !config->machine.shared_rows,
                       "false"));
    TRY(job->kind->check(run));
    const char *obstacle = pnsim_summary_text(summary, "machine.cannot_be_built");
    if (obstacle)
        notice("this machine cannot be built: %s", obstacle);
    return replay_train(&job->past, run->simulation, 0);
}

/* ---- The folder ---- */

static Status make_folder(const char *path) {
    return mkdir(path, ACCESSPERMS) == 0 || errno == EEXIST ? PNSIM_OK : cannot_write(path);
}

static Status make_folder_of(VerilogExport *job, const char *path) {
    const char *folder = arena_format(&job->arena, "%.*s", (int)(strrchr(path, '/') - path), path);
    TRY(arena_status(&job->arena));
    return make_folder(folder);
}

/* No file takes its name until all of them are whole. */
static Status export_folder(VerilogExport *job, bool force) {
    if (!job->folder || !*job->folder)
        return INVALID("the name of the output is empty");
    TRY(prepare_run(job));
    TRY(list_files(job));
    TRY(export_list_inputs(&job->past.stored, &job->inputs));
    TRY(provenance_add_config(&job->inputs, job->past.config));
    for (const VerilogFile *file = job->files; file; file = file->next)
        TRY(export_check(file->path, &job->inputs, force));
    TRY(make_folder(job->folder));
    for (VerilogFile *file = job->files; file; file = file->next) {
        TRY(make_folder_of(job, file->path));
        TRY(export_write_draft(&file->draft, file->path, &job->arena, file->write, file));
    }
    for (VerilogFile *file = job->files; file; file = file->next)
        TRY(draft_publish(&file->draft));
    return PNSIM_OK;
}

PnsimStatus pnsim_export_verilog(const char *run, const char *const *sets, const char *folder,
                                 bool force) {
    VerilogExport job = {.folder = folder};
    Status status = past_run_open(&job.past, run);
    job.past.why_replayed =
        "the test bench replays the run, so give a moved file's new path with --set";
    if (status == PNSIM_OK)
        status = move_inputs(job.past.config, sets);
    if (status == PNSIM_OK)
        status = export_folder(&job, force);
    for (VerilogFile *file = job.files; file; file = file->next)
        draft_discard(&file->draft);
    simulation_close(job.run.simulation);
    arena_free(&job.inputs.arena);
    arena_free(&job.arena);
    return past_run_close(&job.past, status);
}
