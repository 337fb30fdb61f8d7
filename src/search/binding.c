/* Says why no design qualifies. */
#include <math.h>

#include "search/verdict.h"
#include "table/names.h"

/* Drops each condition in turn. The one that binds is the one that the rest then miss the least. */
static Status find_binding(Verdict *verdict, Frame *view, RowList sound, const char **binding,
                           int64_t *nearest, bool *is_met_alone) {
    const char *const *where = verdict->search->query->where;
    int64_t count = 0, fewest = INT64_MAX;
    while (where[count])
        count++;
    Fit **matches;
    TRY(ARENA_NEW(&verdict->arena, matches, count));
    for (int64_t i = 0; i < count; i++)
        TRY(where_apply(view, (const char *[]){where[i], NULL}, &verdict->arena, &matches[i]));
    double least = INFINITY;
    for (int64_t i = 0; i < count; i++) {
        bool is_met = false;
        for (int64_t at = 0; at < sound.count; at++)
            is_met |= matches[i][sound.items[at]].truth == TRUTH_YES;
        for (int64_t at = 0; at < sound.count; at++) {
            const int64_t row = sound.items[at];
            int64_t failures = is_met ? count : 0; /* One that nothing meets comes first. */
            for (int64_t other = 0; is_met && other < count; other++)
                failures += matches[other][row].truth != TRUTH_YES;
            if (matches[i][row].truth == TRUTH_YES || failures > fewest ||
                (failures == fewest && matches[i][row].miss >= least))
                continue;
            fewest = failures;
            least = matches[i][row].miss;
            *binding = where[i];
            *nearest = row;
            *is_met_alone = is_met;
        }
    }
    return PNSIM_OK;
}

/* A value that no axis has is no error among some of the designs, but it is among all values. */
static void tell_misspelling(Verdict *verdict, const char *condition) {
    const Space *space = &verdict->search->space;
    const char *const conditions[] = {condition, NULL};
    Fit *fits;
    if (space_match(space, conditions, &(int64_t){0}, 1, &verdict->arena, &fits) == PNSIM_OK &&
        where_apply(space->catalogue, conditions, &verdict->arena, &fits) != PNSIM_OK)
        verdict_say(verdict, "It may be misspelt: %s", pnsim_error());
}

static Status tell_binding(Verdict *verdict, RowList sound) {
    Frame *view = verdict->search->standings.view;
    const char *binding = NULL, *figures = "";
    int64_t nearest = 0;
    bool is_met_alone = false;
    TRY(find_binding(verdict, view, sound, &binding, &nearest, &is_met_alone));
    if (!binding) {
        verdict_say(verdict, "No design that meets the conditions has the figure to rank by.");
        return PNSIM_OK;
    }
    for (int64_t i = 0; i < view->count; i++)
        view->columns[i]->is_headline = false;
    TRY(where_apply(view, (const char *[]){binding, NULL}, &verdict->arena, &(Fit *){0}));
    for (int64_t i = 0; figures && i < view->count; i++)
        if (view->columns[i]->is_headline && !isnan(column_number(view->columns[i], nearest)))
            figures = arena_format(
                &verdict->arena, "%s%s %s = %.6g", figures, *figures ? " and" : ", with",
                table_short_name(view, view->columns[i]), column_number(view->columns[i], nearest));
    TRY(arena_status(&verdict->arena));
    summary_text(verdict->findings, "binding", binding);
    summary_text(verdict->findings, "nearest", verdict_label(verdict, nearest));
    verdict_say(verdict, "The condition that binds is '%s', which no priced design meets%s.",
                binding, is_met_alone ? " together with the others" : "");
    tell_misspelling(verdict, binding);
    verdict_say(verdict, "The nearest is %s%s.", verdict_label(verdict, nearest), figures);
    return PNSIM_OK;
}

/* Of the conditions on keys, the one that the fewest of some random designs meet. */
static Status tell_binding_keys(Verdict *verdict) {
    enum { SAMPLE = 4096 };
    const Space *space = &verdict->search->space;
    const char *binding = NULL;
    int64_t *points, fewest = INT64_MAX;
    Draws draws = {0};
    TRY(ARENA_NEW(&verdict->arena, points, SAMPLE));
    for (int64_t i = 0; i < SAMPLE; i++)
        points[i] = draw_below(&draws, space->spec->space);
    for (const char **condition = space->key_conditions; *condition; condition++) {
        Fit *matches;
        int64_t met = 0;
        TRY(space_match(space, (const char *[]){*condition, NULL}, points, SAMPLE, &verdict->arena,
                        &matches));
        for (int64_t i = 0; i < SAMPLE; i++)
            met += matches[i].truth != TRUTH_NO;
        binding = met < fewest ? *condition : binding;
        fewest = min64(fewest, met);
    }
    summary_text(verdict->findings, "binding", binding ? binding : "");
    verdict_say(verdict,
                "The condition that binds is '%s', for which no values of the keys were found%s.",
                binding ? binding : "", fewest ? " that also meet the others" : "");
    return PNSIM_OK;
}

static const char *advice_on_miss(const Frame *table, int64_t row) {
    if (!column_text(frame_find(table, "stop.target"), row))
        return "No target is set, so each run had to converge by its model's own rule. Set one, "
               "such as backprop.stop.accuracy, or raise `presentations`. With backprop.epsilon=0, "
               "a network simply trains for all of them.";
    if (column_number(frame_find(table, "faults.lost_nodes"), row) > 0)
        return "It lost nodes, and must meet the target without them. With `faults.at: end`, "
               "training stops before the loss, so ask for that quality in --where instead of a "
               "target.";
    return "Raise `presentations`, or ease the target.";
}

Status tell_why_none(Verdict *verdict) {
    const SpaceSearch *search = verdict->search;
    const Column *problems = frame_find(&search->table, "problem");
    if (search->table.rows == 0)
        return tell_binding_keys(verdict);
    RowList sound = {0};
    int64_t example = 0;
    TRY(ARENA_NEW(&verdict->arena, sound.items, search->table.rows));
    for (int64_t row = search->table.rows; row-- > 0;)
        if (!column_text(problems, row))
            sound.items[sound.count++] = row;
        else if (strncmp(column_text(problems, row), "failed", strlen("failed")) != 0)
            example = row;
    if (sound.count > 0)
        return tell_binding(verdict, sound);
    summary_text(verdict->findings, "binding", column_text(problems, example));
    verdict_say(verdict, "Every design has a problem, such as %s: %s.",
                verdict_label(verdict, example), column_text(problems, example));
    if (strstr(column_text(problems, example), "missed the stop target"))
        verdict_say(verdict, "%s", advice_on_miss(&search->table, example));
    return PNSIM_OK;
}
