#include "data/hold_out.h"

#include "base/random.h"

/* Of the rows of one class that are still to come. */
typedef struct {
    int64_t rows, wanted;
} Quota;

/* Rows without a label count as a class, which comes first. */
static int64_t class_of(const RawTable *table, int64_t row) {
    return table->labels ? table->labels[row] - NO_LABEL : 0;
}

/* What rounding gives one class too much or too little, the next one makes up for. */
static int64_t set_quotas(Quota *quotas, int64_t classes, double share) {
    int64_t rows = 0, held = 0;
    for (Quota *quota = quotas; quota < quotas + classes; quota++) {
        const int64_t most = min64((int64_t)ceil(share * (double)quota->rows), quota->rows - 1);
        rows += quota->rows;
        quota->wanted = clamp64(llround(share * (double)rows) - held, 0, max64(most, 0));
        held += quota->wanted;
    }
    return held;
}

Status hold_out_choose(RawTable *table, double share, int64_t seed, bool **held, int64_t *count) {
    const int64_t classes = table->classes.texts.count + 1;
    Quota *quotas;
    TRY(ARENA_NEW(&table->arena, quotas, classes));
    TRY(ARENA_NEW(&table->arena, *held, table->rows));
    for (int64_t row = 0; row < table->rows; row++)
        quotas[class_of(table, row)].rows++;
    *count = set_quotas(quotas, classes, share);
    /* Selection sampling: every subset of a class's rows is equally likely. */
    for (int64_t row = 0; row < table->rows; row++) {
        Quota *quota = &quotas[class_of(table, row)];
        (*held)[row] = random_unit(seed, RANDOM_VALIDATION, 0, row) * (double)quota->rows-- <
                       (double)quota->wanted;
        quota->wanted -= (*held)[row];
    }
    return PNSIM_OK;
}
