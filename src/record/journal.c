/* A snapshot is its presentation, then for each tensor a count of rows and the rows. */
#include "record/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "record/access.h"
#include "record/chunks.h"
#include "record/table.h"

static const char reference_path[] = "state/journal", index_path[] = "snapshots/presentations";

static Status fail(const Journal *journal) {
    return FAILED("cannot use %s: %s", journal->path ? journal->path : "a file for snapshots",
                  errno ? strerror(errno) : "it is cut short");
}

/* -1 with errno EWOULDBLOCK while another run has the file. File systems without locks pass. */
static int open_locked(const char *path, mode_t mode, struct stat *facts) {
    const int descriptor = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, mode);
    if (descriptor < 0)
        return -1;
    const bool is_ours = flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
    if (is_ours && fstat(descriptor, facts) == 0 && facts->st_nlink > 0)
        return descriptor;
    close(descriptor);
    errno = EWOULDBLOCK;
    return -1;
}

Status journal_claim(Journal *journal, const char *result_path) {
    journal->path = path_beside(result_path, JOURNAL_SUFFIX, &journal->arena);
    TRY(arena_status(&journal->arena));
    /* The ranks of a killed job can outlive it by a moment. */
    enum { TRIES = 80, PAUSE_MICROSECONDS = 50000 };
    struct stat facts;
    int descriptor = open_locked(journal->path, access_at_first(result_path), &facts);
    for (int try = 0; descriptor < 0 && errno == EWOULDBLOCK; try++) {
        if (try == TRIES)
            return INVALID("another run is writing %s", result_path);
        usleep(PAUSE_MICROSECONDS);
        descriptor = open_locked(journal->path, access_at_first(result_path), &facts);
    }
    if (descriptor < 0 && errno == ENOENT)
        return INVALID("cannot write %s: its folder does not exist", result_path);
    if (descriptor < 0 && errno == ELOOP)
        return INVALID("cannot write %s: %s is a link", result_path, journal->path);
    if (descriptor < 0)
        return cannot_write(result_path);
    if (access(result_path, F_OK) == 0) {
        access_copy(descriptor, result_path, S_IRUSR | S_IWUSR);
        journal->start = facts.st_size;
        journal->is_needed = facts.st_size > 0;
    }
    journal->stream = fdopen(descriptor, "r+b");
    if (!journal->stream)
        close(descriptor);
    return journal->stream ? PNSIM_OK : fail(journal);
}

void journal_close(Journal *journal) {
    if (journal->stream && journal->path && !journal->is_needed)
        unlink(journal->path);
    if (journal->stream)
        fclose(journal->stream);
    arena_free(&journal->arena);
    *journal = (Journal){0};
}

static void take_in(Journal *journal, const void *values, int64_t bytes) {
    for (int64_t at = 0; at < bytes; at += 4) {
        uint32_t word;
        memcpy(&word, (const char *)values + at, sizeof word);
        journal->hash += hash_term(journal->bytes + at, word);
    }
    journal->bytes += bytes;
}

static Status append(Journal *journal, const void *values, int64_t bytes) {
    if (!journal->stream)
        journal->stream = tmpfile();
    if (!journal->stream ||
        pwrite(fileno(journal->stream), values, bytes, journal->start + journal->bytes) != bytes) {
        errno = errno ? errno : ENOSPC;
        return fail(journal);
    }
    take_in(journal, values, bytes);
    return PNSIM_OK;
}

static Status fetch(const Journal *journal, int64_t *offset, void *values, int64_t bytes) {
    errno = 0;
    if (pread(fileno(journal->stream), values, bytes, journal->start + *offset) != bytes)
        return fail(journal);
    *offset += bytes;
    return PNSIM_OK;
}

typedef struct {
    Journal *journal;
    int64_t row_bytes;
} Appending;

static Status append_chunk(void *context, Range rows, void *values) {
    const Appending *appending = context;
    return append(appending->journal, values, rows.count * appending->row_bytes);
}

static Status append_number(Journal *journal, Transport *transport, int64_t number) {
    errno = 0;
    return transport_agree(transport, transport->rank == 0 ? append(journal, &number, sizeof number)
                                                           : PNSIM_OK);
}

Status journal_append(Journal *journal, Transport *transport, int64_t presentation,
                      const TensorList *tensors) {
    TRY(append_number(journal, transport, presentation));
    for (const Tensor *tensor = tensors->first; tensor; tensor = tensor->next)
        if (tensor->in_snapshots) {
            TRY(append_number(journal, transport, tensor->rows));
            TRY(chunks_gather(transport, tensor, append_chunk,
                              &(Appending){journal, tensor_row_bytes(tensor)}));
        }
    return PNSIM_OK;
}

Status journal_refer(Journal *journal, File *file) {
    if (journal->bytes == 0)
        return PNSIM_OK;
    if (fsync(fileno(journal->stream)) != 0)
        return fail(journal);
    int64_t reference[] = {journal->bytes, (int64_t)journal->hash, journal->start};
    table_save(file, &(Tensor){.path = reference_path,
                               .unit = "bytes, hash, and any bytes to skip",
                               .element = ELEMENT_INT64,
                               .rows = journal->start > 0 ? 3 : 2,
                               .memory = reference});
    return file->status;
}

static const char *snapshot_path(char path[MESSAGE_BYTES], int64_t presentation,
                                 const Tensor *tensor) {
    snprintf(path, MESSAGE_BYTES, "snapshots/%" PRId64 "%s", presentation,
             strrchr(tensor->path, '/'));
    return path;
}

/* Moves all of a table's rows out of the journal at *offset, or onto its end if that is NULL. */
static Status move_rows(Journal *journal, Table *table, const Tensor *tensor, int64_t *offset) {
    Arena arena = {0};
    char *values;
    const int64_t step = chunk_rows(tensor), row_bytes = tensor_row_bytes(tensor);
    Status status = ARENA_NEW(&arena, values, min64(step, table->rows) * row_bytes);
    for (int64_t first = 0; status == PNSIM_OK && first < table->rows; first += step) {
        const Range rows = {first, min64(step, table->rows - first)};
        status = offset ? fetch(journal, offset, values, rows.count * row_bytes)
                        : table_read(table, rows, values);
        if (status == PNSIM_OK)
            status = offset ? table_write(table, rows, values)
                            : append(journal, values, rows.count * row_bytes);
    }
    arena_free(&arena);
    table_close(table);
    return status;
}

static Status copy_snapshot(Journal *journal, File *file, const TensorList *tensors,
                            int64_t presentation, int64_t *offset) {
    for (const Tensor *tensor = tensors->first; tensor; tensor = tensor->next)
        if (tensor->in_snapshots) {
            Tensor then = *tensor;
            char path[MESSAGE_BYTES];
            TRY(fetch(journal, offset, &then.rows, sizeof then.rows));
            Table table = table_create(file, snapshot_path(path, presentation, tensor), &then);
            TRY(move_rows(journal, &table, tensor, offset));
        }
    return file->status;
}

/* The part of a journal's file that a checkpoint counts on. */
typedef struct {
    int64_t start, bytes;
    uint64_t hash;
} JournalExtent;

/* Starts again from a stretch of a file, copying it unless the file is the journal's own. */
static Status reread(Journal *journal, int descriptor, JournalExtent stretch,
                     const char *result_path) {
    const bool is_own = journal->stream && descriptor == fileno(journal->stream);
    char block[1 << 16];
    journal->bytes = 0;
    journal->hash = 0;
    while (journal->bytes < stretch.bytes) {
        const int64_t wanted = min64(sizeof block, stretch.bytes - journal->bytes);
        if (pread(descriptor, block, wanted, stretch.start + journal->bytes) != wanted)
            break;
        if (is_own)
            take_in(journal, block, wanted);
        else
            TRY(append(journal, block, wanted));
    }
    if (journal->bytes != stretch.bytes || journal->hash != stretch.hash) {
        notice("%s.journal is missing or changed, so the run goes on without its earlier snapshots",
               result_path);
        journal->bytes = 0;
        journal->hash = 0;
    } else if (is_own) {
        journal->start = stretch.start;
    }
    return PNSIM_OK;
}

Status journal_copy(Journal *journal, File *file, const TensorList *tensors) {
    /* Where locks do not reach across hosts, a second run may have written here. */
    if (journal->stream)
        TRY(reread(journal, fileno(journal->stream),
                   (JournalExtent){journal->start, journal->bytes, journal->hash}, file->path));
    Tensor index = {.path = index_path, .unit = "presentations", .element = ELEMENT_INT64};
    int64_t *presentations = NULL;
    for (int64_t offset = 0; offset < journal->bytes; index.rows++) {
        TRY(ARENA_RESIZE(&file->arena, presentations, index.rows + 1));
        TRY(fetch(journal, &offset, &presentations[index.rows], sizeof *presentations));
        TRY(copy_snapshot(journal, file, tensors, presentations[index.rows], &offset));
    }
    index.memory = presentations;
    table_save(file, &index);
    return file->status;
}

static Status import_snapshots(Journal *journal, File *file, const TensorList *tensors) {
    Tensor index = {.path = index_path, .element = ELEMENT_INT64};
    table_load(file, &file->arena, &index);
    TRY(file->status);
    for (int64_t i = 0; i < index.rows; i++) {
        const int64_t presentation = ((const int64_t *)index.memory)[i];
        TRY(append(journal, &presentation, sizeof presentation));
        for (const Tensor *tensor = tensors->first; tensor; tensor = tensor->next)
            if (tensor->in_snapshots) {
                char path[MESSAGE_BYTES];
                Table table = table_open(file, snapshot_path(path, presentation, tensor), tensor);
                file_check(file, table.columns == tensor->columns ? 0 : -1, path);
                const Status status = append(journal, &table.rows, sizeof table.rows);
                TRY(move_rows(journal, &table, tensor, NULL));
                TRY(status);
            }
    }
    return file->status;
}

Status journal_restore(Journal *journal, File *file, const TensorList *tensors) {
    if (file_has(file, index_path))
        return import_snapshots(journal, file, tensors);
    if (!file_has(file, reference_path))
        return file->status;
    Tensor reference = {.path = reference_path, .element = ELEMENT_INT64};
    table_load(file, &file->arena, &reference);
    file_check(file, reference.rows == 2 || reference.rows == 3 ? 0 : -1, reference_path);
    TRY(file->status);
    const int64_t *stored = reference.memory;
    const JournalExtent stretch = {reference.rows == 3 ? stored[2] : 0, stored[0], stored[1]};
    file_check(file, stretch.start >= 0 && stretch.start < INT64_MAX / 2 ? 0 : -1, reference_path);
    TRY(file->status);
    const char *path = path_beside(file->path, JOURNAL_SUFFIX, &file->arena);
    TRY(arena_status(&file->arena));
    const bool is_own = journal->path && strcmp(journal->path, path) == 0;
    const int descriptor = is_own ? fileno(journal->stream) : open(path, O_RDONLY | O_CLOEXEC);
    const Status status = reread(journal, descriptor, stretch, file->path);
    if (!is_own && descriptor >= 0)
        close(descriptor);
    return status;
}
