/* A process claims the right to write a file. */
#ifndef RUN_OUTPUT_H
#define RUN_OUTPUT_H

#include "pnsim/pnsim.h"
#include "record/journal.h"
#include "run/provenance.h"

/* Refuses an output that is no regular file, or that would replace an input, or whose draft would.
 */
Status output_check(const char *path, const Provenance *inputs);

/*
 * This is collective; only rank 0's inputs count. Before any work, makes sure that the job's result
 * can be written, that no other job is writing it, and that nothing would be lost. `continues` says
 * that there is a file to resume. Closing the journal gives up the claim.
 */
Status output_claim(Transport *transport, const Provenance *inputs, const PnsimJob *job,
                    Journal *journal, bool *continues);

#endif
