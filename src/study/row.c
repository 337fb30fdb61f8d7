#include "study/row.h"

#include <string.h>

#include "base/hash.h"

/* A row has room for several times the figures of any design. */
static void append(Row *row, SummaryKind kind, const char *path, const void *value, size_t bytes) {
    const size_t path_bytes = path ? strlen(path) + 1 : 0;
    if (row->bytes + 1 + path_bytes + bytes > ROW_MOST_BYTES)
        return;
    char *entry = row->entries + (row->bytes - ROW_HEAD_BYTES);
    *entry++ = (char)kind;
    for (size_t i = 0; i < path_bytes; i++)
        entry[i] = (char)(path[i] == '.' ? '/' : path[i]);
    memcpy(entry + path_bytes, value, bytes);
    row->bytes += (int64_t)(1 + path_bytes + bytes);
}

static void append_text(Row *row, const char *path, const char *text) {
    append(row, SUMMARY_TEXT, path, text, strlen(text) + 1);
}

/* `path` holds that of the part's group in its first `length` bytes. */
static void append_part(Row *row, const Summary *part, char path[MESSAGE_BYTES], size_t length,
                        bool may_be_unshared) {
    const size_t end = length + strlen(part->name);
    if (end + 1 >= MESSAGE_BYTES)
        return;
    memcpy(path + length, part->name, end - length + 1);
    if (may_be_unshared && figure_named(path)->traits & IS_UNSHARED)
        return;
    if (part->kind == SUMMARY_TEXT)
        append_text(row, path, part->text);
    else if (part->kind != SUMMARY_GROUP)
        append(row, part->kind, path,
               part->kind == SUMMARY_COUNT ? (const void *)&part->count : &part->real,
               sizeof part->count);
    path[end] = '.';
    for (const Summary *child = part->first; child; child = child->next)
        append_part(row, child, path, end + 1, may_be_unshared);
}

static Outcome outcome_of(const Simulation *simulation) {
    const Design *design = &simulation->design;
    const ModelKind *kind = design->kind;
    if (simulation->ending == ENDING_CONVERGED)
        return RUN_CONVERGED;
    const bool has_rule = design->has_target ||
                          (kind->converges_by_itself && kind->converges_by_itself(design->config));
    return has_rule ? RUN_UNCONVERGED : RUN_FINISHED;
}

static void begin(Row *row, int64_t run, Outcome outcome) {
    row->bytes = ROW_HEAD_BYTES;
    row->run = run;
    append_text(row, "status", outcome_words[outcome]);
}

Status row_of_run(Row *row, int64_t run, const Simulation *simulation, const Summary *training,
                  const Design *design) {
    Summary *machine = summary_create();
    TRY(summary_keep_if(machine ? ledger_summarise(design->ledger, machine) : PNSIM_FAILED,
                        &machine));
    char path[MESSAGE_BYTES];
    begin(row, run, outcome_of(simulation));
    append_text(row, "pnsim_version", PNSIM_VERSION);
    for (const Summary *part = machine->first; part; part = part->next)
        append_part(row, part, path, 0, false);
    for (const Summary *part = training->first; part; part = part->next)
        if (!summary_find(machine, part->name) && strcmp(part->name, "status") != 0)
            append_part(row, part, path, 0, true);
    summary_destroy(machine);
    if (design->curve.count > 0)
        append(row, SUMMARY_GROUP, NULL, design->curve.points,
               (size_t)design->curve.count * sizeof(CurvePoint));
    return PNSIM_OK;
}

void row_of_estimate(Row *row, int64_t run, const Summary *estimate) {
    char path[MESSAGE_BYTES];
    row->bytes = ROW_HEAD_BYTES;
    row->run = run;
    for (const Summary *part = estimate->first; part; part = part->next)
        append_part(row, part, path, 0, false);
}

const char *row_failure(const Row *row) {
    static const char start[] = "status\0failed\0";
    const bool has_failed = memcmp(row->entries + 1, start, sizeof start - 1) == 0;
    return has_failed ? row->entries + 1 + sizeof start + sizeof "message" : NULL;
}

void row_of_failure(Row *row, int64_t run) {
    begin(row, run, RUN_FAILED);
    append_text(row, "message", pnsim_error());
}

uint64_t row_seal(const Row *row, const Study *study) {
    const uint64_t identity = hash_term(study->fingerprint, study->data_fingerprint);
    return hash_bytes(hash_term(identity, study->seeds), (const char *)row + sizeof row->seal,
                      row->bytes - (int64_t)sizeof row->seal);
}

/* Only a study's runs have curves, and hold their cells as a file does. */
static Status enter(const Row *row, Frame *frame, int64_t place, Study *study) {
    const char *end = row->entries + (row->bytes - ROW_HEAD_BYTES);
    for (const char *at = row->entries; at < end;) {
        const SummaryKind kind = (unsigned char)*at;
        if (kind == SUMMARY_GROUP)
            return study_keep_curve(study, row->run, at + 1,
                                    (end - at - 1) / (int64_t)sizeof(CurvePoint));
        char path[MESSAGE_BYTES] = "";
        const char *name = at + 1, *value = name + strlen(name) + 1;
        for (size_t i = 0; name[i] && i + 1 < sizeof path; i++)
            path[i] = (char)(name[i] == '/' ? '.' : name[i]);
        int64_t number = 0; /* These are the eight bytes of a count or of a real. */
        if (kind != SUMMARY_TEXT)
            memcpy(&number, value, sizeof number);
        Column *column;
        TRY(frame_column(frame, path, &column));
        TRY((study ? frame_set_stored : frame_set)(
            frame, column, place,
            kind == SUMMARY_TEXT ? text_cell(value)
                                 : (Cell){.kind = (uint8_t)kind, .count = number}));
        at = value + (kind == SUMMARY_TEXT ? strlen(value) + 1 : sizeof number);
    }
    return PNSIM_OK;
}

Status row_enter(const Row *row, Study *study) {
    if (study_outcome(study, row->run) == RUN_FAILED)
        TRY(frame_put(&study->runs, row->run, "message", (Cell){0}));
    return enter(row, &study->runs, row->run, study);
}

Status row_enter_estimate(const Row *row, Frame *table, int64_t place) {
    return enter(row, table, place, NULL);
}
