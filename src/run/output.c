#include "run/output.h"

#include <errno.h>
#include <unistd.h>

#include "record/result.h"

/* By device and inode, so that no link or other spelling of a path hides an input. */
static Status spare(const Provenance *inputs, const char *output, const char *suffix,
                    const char *what) {
    Arena scratch = {0};
    struct stat ours, theirs;
    const char *path = path_beside(output, suffix, &scratch);
    const bool exists = path && stat(path, &ours) == 0;
    const Status status = arena_status(&scratch);
    arena_free(&scratch);
    const TextList paths = inputs->paths.texts;
    for (int64_t i = 0; exists && i < paths.count; i++)
        if (stat(paths.items[i], &theirs) == 0 && theirs.st_dev == ours.st_dev &&
            theirs.st_ino == ours.st_ino)
            return INVALID("%s: %s is also %s, %s%s, which would replace it", inputs->roles[i],
                           paths.items[i], what, output, suffix);
    return status;
}

Status output_check(const char *path, const Provenance *inputs) {
    struct stat facts;
    if (!path || !*path)
        return INVALID("the name of the output is empty");
    const bool exists = stat(path, &facts) == 0;
    if (!exists && errno == ELOOP)
        return cannot_write(path);
    if (exists && !S_ISREG(facts.st_mode))
        return INVALID("cannot write %s: it is not a regular file", path);
    TRY(spare(inputs, path, "", "the output"));
    return spare(inputs, path, DRAFT_SUFFIX, "the output's draft");
}

static Status claim(const Provenance *inputs, const PnsimJob *job, Journal *journal,
                    bool *continues) {
    if (job->force && job->resume)
        return INVALID("--force would replace the file that --resume continues: give one of them");
    TRY(output_check(job->output, inputs));
    TRY(spare(inputs, job->output, JOURNAL_SUFFIX, "the output's journal"));
    TRY(journal_claim(journal, job->output));
    const bool exists = access(job->output, F_OK) == 0;
    if (exists && !job->force && !job->resume)
        return INVALID("%s exists: give --resume to continue it, or --force to replace it",
                       job->output);
    *continues = exists && job->resume;
    return PNSIM_OK;
}

Status output_claim(Transport *transport, const Provenance *inputs, const PnsimJob *job,
                    Journal *journal, bool *continues) {
    *continues = false;
    TRY(transport_agree(transport,
                        transport->rank == 0 ? claim(inputs, job, journal, continues) : PNSIM_OK));
    transport_broadcast(transport, 0, continues, sizeof *continues);
    return PNSIM_OK;
}
