#include "study/study_writer.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "record/result.h"
#include "study/inherit.h"
#include "study/migrate.h"

/* A killed process loses nothing that it has written. This bounds what a power cut can take. */
static const double sync_seconds = 5;

/* Enters rows up to the first that is cut short or belongs to another study. */
static Status replay(FILE *journal, Study *study) {
    Row row;
    while (fread(&row, ROW_HEAD_BYTES, 1, journal) == 1 && row.bytes > ROW_HEAD_BYTES &&
           row.bytes <= ROW_MOST_BYTES && row.run >= 0 && row.run < study->runs.rows &&
           fread(row.entries, row.bytes - ROW_HEAD_BYTES, 1, journal) == 1 &&
           row.seal == row_seal(&row, study))
        TRY(row_enter(&row, study));
    return PNSIM_OK;
}

static Status load(const char *path, Study *study) {
    TRY(study_read(study, path));
    const char *journal_path = path_beside(path, JOURNAL_SUFFIX, &study->arena);
    TRY(arena_status(&study->arena));
    FILE *journal = fopen(journal_path, "rbe");
    if (!journal)
        return errno == ENOENT ? PNSIM_OK : INVALID("%s: %s", journal_path, strerror(errno));
    const Status status = replay(journal, study);
    fclose(journal);
    return status;
}

PnsimStatus pnsim_study_load(const char *path, PnsimStudy **study) {
    TRY(study_create(study));
    const Status status = load(path, *study);
    if (status != PNSIM_OK) {
        pnsim_study_destroy(*study);
        *study = NULL;
    }
    return status;
}

static const char *what_differs(const Study *stored, const Study *asked) {
    if (stored->seeds != asked->seeds)
        return "another number of seeds";
    if (stored->variants.rows != asked->variants.rows || !migrate_has_same_variants(stored, asked))
        return "other keys or variants";
    return stored->data_fingerprint != asked->data_fingerprint ? "other data" : NULL;
}

static bool has_results(const Study *study, int64_t variant) {
    for (int64_t seed = 0; seed < study->seeds; seed++)
        if (study_outcome(study, variant * study->seeds + seed) > RUN_FAILED)
            return true;
    return false;
}

/* A variant without results may have other first weights: a bad file may be why it failed. */
static Status carry_over_inits(Study *stored, const Study *asked, const char **difference) {
    const Column *now = frame_find(&asked->variants, "init_fingerprint");
    Column *then;
    if (!now)
        return PNSIM_OK;
    TRY(frame_column(&stored->variants, now->path, &then));
    for (int64_t variant = 0; variant < stored->variants.rows; variant++) {
        if (strcmp(study_text(then, variant), study_text(now, variant)) == 0)
            continue;
        if (has_results(stored, variant))
            *difference = "other first weights in the files of `init`";
        TRY(frame_set(&stored->variants, then, variant, now->cells[variant]));
    }
    return PNSIM_OK;
}

static Status carry_over(Study *stored, const Study *asked, const char *path) {
    const char *difference = what_differs(stored, asked);
    if (!difference)
        TRY(carry_over_inits(stored, asked, &difference));
    if (difference)
        return refuse_to_resume(path, difference);
    stored->config = arena_format(&stored->arena, "%s", asked->config);
    stored->given = arena_format(&stored->arena, "%s", asked->given);
    TRY(arena_status(&stored->arena));
    return migrate_name_pricers(stored);
}

Status study_writer_resume(StudyWriter *writer, Study *stored) {
    const Status status = carry_over(stored, writer->study, writer->path);
    pnsim_study_destroy(writer->study);
    writer->study = stored;
    return status;
}

static Status fail_to_write(const Journal *journal) {
    return FAILED("cannot write %s: %s", journal->path, strerror(errno));
}

Status study_writer_save(StudyWriter *writer) {
    Journal *journal = &writer->journal;
    TRY(study_save(writer->study, &writer->inputs, writer->path));
    writer->saved_at = writer->synced_at = clock_seconds();
    journal->bytes = 0;
    journal->is_needed = false;
    return ftruncate(fileno(journal->stream), 0) == 0 ? PNSIM_OK : fail_to_write(journal);
}

Status study_writer_add(StudyWriter *writer, Row *row) {
    Journal *journal = &writer->journal;
    row->seal = row_seal(row, writer->study);
    errno = ENOSPC; /* a short write sets none */
    if (pwrite(fileno(journal->stream), row, row->bytes, journal->bytes) != row->bytes)
        return fail_to_write(journal);
    journal->bytes += row->bytes;
    journal->is_needed = true;
    TRY(row_enter(row, writer->study));

    const double now = clock_seconds();
    if (writer->checkpoint_seconds > 0 && now - writer->saved_at > writer->checkpoint_seconds)
        return study_writer_save(writer);
    if (now - writer->synced_at < sync_seconds)
        return PNSIM_OK;
    writer->synced_at = now;
    return fdatasync(fileno(journal->stream)) == 0 ? PNSIM_OK : fail_to_write(journal);
}
