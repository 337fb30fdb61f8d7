/* Every export guards and writes its files in this way. */
#ifndef USE_EXPORT_OUTPUT_H
#define USE_EXPORT_OUTPUT_H

#include "record/draft.h"
#include "run/provenance.h"
#include "run/stored.h"

/* Lists the result, and all that it was made from. */
Status export_list_inputs(Stored *stored, Provenance *inputs);

/* Only `force` replaces a file, and nothing replaces an input. */
Status export_check(const char *path, const Provenance *inputs, bool force);

/* Leaves the draft whole on the disk, for the caller to publish or discard. */
Status export_write_draft(Draft *draft, const char *path, Arena *arena,
                          Status (*write)(FILE *file, void *context), void *context);

#endif
