/* Prices the winner and its close rivals again, with each assumed constant halved and doubled. */
#include <math.h>

#include "config/value.h"
#include "search/verdict.h"

enum { NEAREST_RIVALS = 6 };

/* The best few, the best on either side of the winner in each key, and better ones that just fail.
 */
static Status list_rivals(Verdict *verdict, RowList *rivals) {
    const SpaceSearch *search = verdict->search;
    const Standings *standings = &search->standings;
    const RowList winners = verdict->outcomes->winners;
    TRY(ARENA_NEW(&verdict->arena, rivals->items,
                  2 * (NEAREST_RIVALS + (int64_t)search->space.count)));
    for (int64_t i = 0; i < min64(winners.count, NEAREST_RIVALS); i++)
        rows_add_once(rivals, winners.items[i]);
    for (int i = 0; i < 2 * search->space.count; i++) {
        const Dimension *dimension = &search->space.dimensions[i / 2];
        const int64_t own = coordinate(dimension, search->tried[*winners.items].point);
        for (int64_t at = 1; at < winners.count; at++)
            if ((coordinate(dimension, search->tried[winners.items[at]].point) - own) *
                    (i % 2 ? 1 : -1) >
                0) {
                rows_add_once(rivals, winners.items[at]);
                break;
            }
    }
    double passed = 0;
    for (int i = 0; i < NEAREST_RIVALS; i++) {
        int64_t next = -1;
        for (int64_t row = 0; row < search->table.rows; row++)
            if (standings->matches[row].miss > passed &&
                row_can_win(standings->view, standings->goals, row) &&
                rows_compare(standings->goals, row, *winners.items) < 0 &&
                (next < 0 || standings->matches[row].miss < standings->matches[next].miss))
                next = row;
        if (next < 0)
            break;
        rows_add_once(rivals, next);
        passed = standings->matches[next].miss;
    }
    return PNSIM_OK;
}

typedef struct {
    RowList rivals, places; /* their rows in the search's table, and in a test's */
    int64_t *points;
    Frame table;
    Standings standings;
    int64_t tests, changes;
} Retrial;

static Status test_constant(Verdict *verdict, Retrial *retrial, int key, const char *name,
                            double factor) {
    SpaceSearch *search = verdict->search;
    const Commission commission = {retrial->points,           retrial->rivals.count,
                                   .constant = key,           .factor = factor,
                                   .done = search->estimates, .most = search->estimates};
    TRY(appraiser_fill_table(search->appraiser, commission, retrial->places.items,
                             &retrial->table));
    TRY(standings_make(&retrial->standings, &retrial->table, search->query));
    const Standings *standings = &retrial->standings;
    int64_t best = -1;
    for (int64_t row = 0; row < retrial->rivals.count; row++)
        if (standings_admits(standings, row) &&
            (best < 0 || rows_compare(standings->goals, row, best) < 0))
            best = row;
    retrial->tests++;
    if (best == 0)
        return PNSIM_OK;
    const char *change = factor < 1 ? "halved" : "doubled";
    char title[2 * MESSAGE_BYTES];
    snprintf(title, sizeof title, "%s %s", name, change);
    summary_text(summary_group(verdict->findings, "winner_with"), title,
                 best < 0 ? "none" : verdict_label(verdict, retrial->rivals.items[best]));
    if (retrial->changes++ == 0)
        verdict_say(verdict, "These assumed constants change the winner:");
    if (best < 0) {
        verdict_say(verdict, "  %s: neither it nor a close rival meets the conditions", title);
        return PNSIM_OK;
    }
    const Column *goal = standings->goals.items->column;
    const char *keys =
        verdict_difference(verdict, retrial->rivals.items[best], *retrial->rivals.items);
    if (standings_admits(standings, 0))
        verdict_say(verdict, "  %s: %s is better by %.2g%%", title, keys,
                    100 * fabs(column_number(goal, best) / column_number(goal, 0) - 1));
    else
        verdict_say(verdict, "  %s: it no longer qualifies, and %s wins", title, keys);
    return PNSIM_OK;
}

/* A key's description says whether it is assumed. One that is varied is the user's own. */
static Status test_constants(Verdict *verdict, Retrial *retrial, const Config *config) {
    const SweepSpec *spec = verdict->search->space.spec;
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++) {
        char name[MESSAGE_BYTES];
        if (key->type != KEY_REAL || !strstr(key->meaning, "(assumed") || spec->differs[index] ||
            !config_uses(config, key) || *(const double *)value_field(config, key) <= 0)
            continue;
        TRY(test_constant(verdict, retrial, index, config_key_name(config, key, name), 0.5));
        TRY(test_constant(verdict, retrial, index, config_key_name(config, key, name), 2));
    }
    summary_count(verdict->findings, "constants_tested", retrial->tests / 2);
    const int64_t rivals = retrial->rivals.count - 1;
    char claim[MESSAGE_BYTES] = "qualifies";
    if (rivals > 0)
        snprintf(claim, sizeof claim, "beats %" PRId64 " close rival%s", rivals,
                 rivals > 1 ? "s" : "");
    if (retrial->changes == 0)
        verdict_say(verdict,
                    "It still %s when any of %" PRId64 " assumed constants is halved or doubled.",
                    claim, retrial->tests / 2);
    return PNSIM_OK;
}

Status tell_constants(Verdict *verdict) {
    const SpaceSearch *search = verdict->search;
    Retrial retrial = {.table.is_sample = true};
    TRY(list_rivals(verdict, &retrial.rivals));
    TRY(rows_of_table(&(Frame){.rows = retrial.rivals.count}, &verdict->arena, &retrial.places));
    TRY(ARENA_NEW(&verdict->arena, retrial.points, retrial.rivals.count));
    for (int64_t i = 0; i < retrial.rivals.count; i++)
        retrial.points[i] = search->tried[retrial.rivals.items[i]].point;
    Config *config = NULL;
    Status status = sweep_spec_config(search->space.spec, *retrial.points, &config);
    for (int64_t i = 0; status == PNSIM_OK && i < search->table.count;
         i++) { /* Names then mean the same. */
        Column *column;
        status = frame_column(&retrial.table, search->table.columns[i]->path, &column);
        if (status == PNSIM_OK)
            column->kind = search->table.columns[i]->kind;
    }
    if (status == PNSIM_OK)
        status = config_complete(config);
    if (status == PNSIM_OK)
        status = test_constants(verdict, &retrial, config);
    config_destroy(config);
    standings_close(&retrial.standings);
    arena_free(&retrial.table.arena);
    return status;
}
