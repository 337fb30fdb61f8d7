#include "study/migrate.h"

#include <string.h>

#include "record/result.h"
#include "study/idle_axes.h"

static bool is_covered(const Frame *ours, const Frame *theirs) {
    for (int64_t i = 0; i < ours->count; i++) {
        const Column *column = ours->columns[i], *other = frame_find(theirs, column->path);
        if (column->role != ROLE_KEY && strcmp(column->path, "name") != 0)
            continue;
        for (int64_t row = 0; row < ours->rows; row++)
            if (!other || strcmp(study_text(column, row), study_text(other, row)) != 0)
                return false;
    }
    return true;
}

/* A fingerprint is as its format version made it, but the variants' values can be compared. */
bool migrate_has_same_variants(const Study *stored, const Study *asked) {
    if (stored->first_version == FORMAT_VERSION)
        return stored->fingerprint == asked->fingerprint;
    return is_covered(&stored->variants, &asked->variants) &&
           is_covered(&asked->variants, &stored->variants);
}

/* Runs that do not name their pnsim were priced by the one that wrote their file. */
Status migrate_name_pricers(Study *stored) {
    for (int64_t run = 0; run < stored->runs.rows; run++)
        if (study_outcome(stored, run) > RUN_FAILED &&
            !column_text(frame_find(&stored->runs, "pnsim_version"), run))
            TRY(frame_put(&stored->runs, run, "pnsim_version", text_cell(stored->writer)));
    return PNSIM_OK;
}

/* A search has checked its whole space, and a key may well be idle in the points that it keeps. */
Status migrate_check_idle_keys(const SweepSpec *spec) {
    return spec->version < FORMAT_VERSION || spec->points ? PNSIM_OK
                                                          : sweep_spec_check_idle_keys(spec, false);
}
