/* Puts a search's findings in a summary, and says them in sentences. */
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#include "config/targets.h"
#include "config/value.h"
#include "record/print.h"
#include "search/search.h"
#include "table/names.h"

enum { NEAREST_RIVALS = 6 };

typedef struct {
    SpaceSearch *search;
    const Outcomes *outcomes;
    Summary *findings;
    FILE *out;
    Arena arena;
} Verdict;

static const char *label_of(const Verdict *verdict, int64_t row) {
    return column_text(frame_find(&verdict->search->table, "variant"), row);
}

static const char *count_text(int64_t count, char text[FIGURE_BYTES]) {
    return print_figure(&(Summary){.kind = SUMMARY_COUNT, .count = count}, text);
}

/* Users' text cannot control the terminal. */
static void say(Verdict *verdict, const char *format, ...) PRINTF_LIKE(2);
static void say(Verdict *verdict, const char *format, ...) {
    char text[4 * MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    print_padded(verdict->out, text, 0);
    fputc('\n', verdict->out);
}

/* Names a design by the keys in which it differs from another. */
static const char *difference(Verdict *verdict, int64_t row, int64_t other) {
    const SpaceSearch *search = verdict->search;
    const char *text = "";
    for (int i = 0; text && i < search->space.count; i++) {
        const Dimension *dimension = &search->space.dimensions[i];
        const int64_t value = coordinate(dimension, search->tried[row].point);
        const char *word = column_text(dimension->values, value);
        char number[REAL_TEXT_BYTES];
        if (value != coordinate(dimension, search->tried[other].point))
            text = arena_format(
                &verdict->arena, "%s%s%s=%s", text, *text ? ", " : "",
                column_name(dimension->values),
                word ? word : real_to_text(column_number(dimension->values, value), number));
    }
    return text ? text : "";
}

static void tell_extent(Verdict *verdict) {
    const SpaceSearch *search = verdict->search;
    const SweepSpec *spec = search->space.spec;
    int64_t bounds = 0;
    for (int64_t row = 0; row < search->table.rows; row++)
        bounds += search->tried[row].is_bound;
    const bool is_certain = search->is_whole && verdict->outcomes->has_finished;
    summary_count(verdict->findings, "space", spec->space);
    summary_count(verdict->findings, "estimates", search->estimates);
    summary_count(verdict->findings, "priced", search->table.rows - bounds);
    summary_count(verdict->findings, "ruled_out_by_bounds", bounds);
    summary_count(verdict->findings, "combinations", search->space.combinations);
    summary_count(verdict->findings, "seeds", search->appraiser->trains ? spec->seeds : 0);
    summary_count(verdict->findings, "is_exhaustive", is_certain);
    char priced[FIGURE_BYTES], all[FIGURE_BYTES], ruled[2 * FIGURE_BYTES] = "";
    if (bounds > 0)
        snprintf(ruled, sizeof ruled, ", and ruled out %s by their bounds",
                 count_text(bounds, all));
    say(verdict, "Priced %s of %s designs%s. %s", count_text(search->table.rows - bounds, priced),
        count_text(spec->space, all), ruled,
        is_certain                        ? "No other can win."
        : verdict->outcomes->has_finished ? "A larger --budget may find a better one."
                                          : "The search was stopped early.");
    if (search->appraiser->trains)
        say(verdict, "The figures are %s.",
            spec->seeds > 1
                ? arena_format(&verdict->arena, "medians of trainings with %" PRId64 " seeds",
                               spec->seeds)
                : "those of a training with one seed");
}

/* ---- Where nothing fits ---- */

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

static Status tell_binding(Verdict *verdict, RowList sound) {
    Frame *view = verdict->search->standings.view;
    const char *binding = NULL, *figures = "";
    int64_t nearest = 0;
    bool is_met_alone = false;
    if (verdict->search->query->where)
        TRY(find_binding(verdict, view, sound, &binding, &nearest, &is_met_alone));
    if (!binding) {
        say(verdict, "No design that meets the conditions has the figure to rank by.");
        return PNSIM_OK;
    }
    for (int64_t i = 0; i < view->count; i++)
        view->columns[i]->is_headline = false;
    TRY(where_apply(view, (const char *[]){binding, NULL}, &verdict->arena, &(Fit *){0}));
    for (int64_t i = 0; figures && i < view->count; i++)
        if (view->columns[i]->is_headline && !isnan(column_number(view->columns[i], nearest)))
            figures = arena_format(&verdict->arena, "%s, with %s = %.6g", figures,
                                   table_short_name(view, view->columns[i]),
                                   column_number(view->columns[i], nearest));
    TRY(arena_status(&verdict->arena));
    summary_text(verdict->findings, "binding", binding);
    summary_text(verdict->findings, "nearest", label_of(verdict, nearest));
    say(verdict, "The condition that binds is '%s', which no design meets%s.", binding,
        is_met_alone ? " together with the others" : "");
    say(verdict, "The nearest is %s%s.", label_of(verdict, nearest), figures);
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
    say(verdict, "The condition that binds is '%s', for which no values of the keys were found%s.",
        binding ? binding : "", fewest ? " that also meet the others" : "");
    return PNSIM_OK;
}

static Status tell_why_none(Verdict *verdict) {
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
    say(verdict, "Every design has a problem, such as %s: %s.", label_of(verdict, example),
        column_text(problems, example));
    if (strstr(column_text(problems, example), "missed the stop target"))
        say(verdict,
            "Raise `presentations`, or ease the stop rule (for backprop, also epsilon 0).");
    return PNSIM_OK;
}

/* ---- The runner-up ---- */

/* From the goal of each run, so that it holds for any formula. */
static Status find_interval(Verdict *verdict, const Standings *runs, int64_t row,
                            MedianInterval *interval) {
    const Study *study = verdict->outcomes->study;
    const Goal goal = *runs->goals.items;
    int64_t variant = 0;
    double *values;
    while (verdict->outcomes->studied.items[variant] != row)
        variant++;
    TRY(ARENA_NEW(&verdict->arena, values, study->seeds));
    for (int64_t seed = 0; seed < study->seeds; seed++) {
        const int64_t run = variant * study->seeds + seed;
        const bool is_cut_short = study_outcome(study, run) == RUN_UNCONVERGED &&
                                  column_is(goal.column, IS_TOTAL | IS_TIMED);
        values[seed] = column_number(goal.column, run);
        if (isnan(values[seed]) || is_cut_short)
            values[seed] = goal.high_is_best ? -INFINITY : INFINITY;
    }
    *interval = median_interval(values, study->seeds);
    return PNSIM_OK;
}

static Status compare_intervals(Verdict *verdict, const Standings *runs, int64_t winner,
                                int64_t second, Summary *group) {
    MedianInterval a, b;
    TRY(find_interval(verdict, runs, winner, &a));
    TRY(find_interval(verdict, runs, second, &b));
    if (isnan(a.low)) {
        say(verdict, "That lead may be noise; intervals need --seeds 6 or more.");
        return PNSIM_OK;
    }
    const bool overlap = a.low <= b.high && b.low <= a.high;
    summary_count(group, "intervals_overlap", overlap);
    say(verdict, "Their 95%% intervals, %.4g..%.4g and %.4g..%.4g, %s.", a.low, a.high, b.low,
        b.high, overlap ? "overlap, so the lead may be noise" : "do not overlap");
    return PNSIM_OK;
}

/* A goal that only variants have, such as `converged`, has no interval. */
static Status tell_intervals(Verdict *verdict, int64_t winner, int64_t second, Summary *group) {
    Frame *table = NULL;
    Standings runs = {0};
    Status status = pnsim_study_runs(verdict->outcomes->study, &table);
    if (status == PNSIM_OK &&
        standings_make(&runs, table, &(PnsimQuery){.sort = verdict->search->query->sort}) ==
            PNSIM_OK)
        status = compare_intervals(verdict, &runs, winner, second, group);
    standings_close(&runs);
    pnsim_table_destroy(table);
    return status;
}

static Status tell_runner_up(Verdict *verdict) {
    const SpaceSearch *search = verdict->search;
    const Standings *standings = &search->standings;
    const RowList winners = verdict->outcomes->winners;
    const int64_t winner = *winners.items, second = search_runner_up(search, winners);
    int64_t ties = 0;
    while (ties + 1 < winners.count &&
           rows_compare(standings->goals, winner, winners.items[ties + 1]) == 0)
        ties++;
    summary_count(verdict->findings, "ties", ties);
    if (ties > 0)
        say(verdict, "The winner ties with %" PRId64 " other%s, such as the one with %s.", ties,
            ties > 1 ? "s" : "", difference(verdict, winners.items[1], winner));
    if (second < 0)
        return PNSIM_OK;
    const Column *goal = standings->goals.items->column;
    const double gap = fabs(column_number(goal, second) / column_number(goal, winner) - 1);
    Summary *group = summary_group(verdict->findings, "runner_up");
    summary_text(group, "variant", label_of(verdict, second));
    summary_real(group, "gap", isfinite(gap) ? gap : NAN);
    if (isfinite(gap))
        say(verdict, "The runner-up has %s, and is %.*f%% worse in %s.",
            difference(verdict, second, winner),
            gap < 1e-3  ? 4
            : gap < 0.1 ? 2
                        : 0,
            100 * gap, table_short_name(standings->view, goal));
    else
        say(verdict, "The runner-up has %s.", difference(verdict, second, winner));
    return verdict->outcomes->study ? tell_intervals(verdict, winner, second, group) : PNSIM_OK;
}

/* ---- Assumed constants ---- */

/* The best few, the best on either side of the winner in each key, and better ones that just fail.
 */
static Status list_rivals(Verdict *verdict, RowList *rivals) {
    const SpaceSearch *search = verdict->search;
    const Standings *standings = &search->standings;
    const RowList winners = verdict->outcomes->winners;
    TRY(ARENA_NEW(&verdict->arena, rivals->items, 2 * (NEAREST_RIVALS + search->space.count)));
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
                 best < 0 ? "none" : label_of(verdict, retrial->rivals.items[best]));
    if (retrial->changes++ == 0)
        say(verdict, "These assumed constants change the winner:");
    if (best < 0) {
        say(verdict, "  %s: neither it nor a close rival meets the conditions", title);
        return PNSIM_OK;
    }
    const Column *goal = standings->goals.items->column;
    const char *keys = difference(verdict, retrial->rivals.items[best], *retrial->rivals.items);
    if (standings_admits(standings, 0))
        say(verdict, "  %s: %s is better by %.2g%%", title, keys,
            100 * fabs(column_number(goal, best) / column_number(goal, 0) - 1));
    else
        say(verdict, "  %s: it no longer qualifies, and %s wins", title, keys);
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
    if (retrial->changes == 0)
        say(verdict,
            "It still beats %" PRId64 " close rivals when any of %" PRId64
            " assumed constants is halved or doubled.",
            retrial->rivals.count - 1, retrial->tests / 2);
    return PNSIM_OK;
}

static Status tell_constants(Verdict *verdict) {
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

/* ---- The whole verdict ---- */

static bool names_quality(Verdict *verdict) {
    const SpaceSearch *search = verdict->search;
    Frame keys = {0};
    Standings standings = {0};
    Status status = PNSIM_OK;
    for (int64_t i = 0; status == PNSIM_OK && i < search->table.count; i++)
        if (strncmp(column_name(search->table.columns[i]), "metrics.", strlen("metrics.")) != 0)
            status = frame_borrow(&keys, search->table.columns[i], &(Column *){0});
    keys.rows = search->table.rows;
    keys.is_sample = true;
    const bool needs_metrics = standings_make(&standings, &keys, search->query) != PNSIM_OK;
    standings_close(&standings);
    arena_free(&keys.arena);
    return needs_metrics;
}

static void tell_quality(Verdict *verdict) {
    const SpaceSearch *search = verdict->search;
    const RowList winners = verdict->outcomes->winners;
    const Column *quality = table_quality(&search->table);
    if (!quality || config_targets(search->space.spec->shared).count > 0 || names_quality(verdict))
        return;
    const GoalList goal = {&(Goal){quality, column_is(quality, HIGH_IS_BEST)}, 1};
    int64_t best = *winners.items;
    for (int64_t i = 1; i < winners.count; i++)
        if (rows_compare(goal, winners.items[i], best) < 0)
            best = winners.items[i];
    if (best != *winners.items)
        say(verdict,
            "Nothing asked for quality, and the winner's %s is %.4g where another design has %.4g. "
            "Add it to --where, or set a stop target.",
            table_short_name(&search->table, quality), column_number(quality, *winners.items),
            column_number(quality, best));
}

static Status tell_all(Verdict *verdict) {
    const Outcomes *outcomes = verdict->outcomes;
    tell_extent(verdict);
    if (outcomes->winners.count == 0)
        return tell_why_none(verdict);
    tell_quality(verdict);
    if (verdict->search->query->pareto || verdict->search->query->best_over)
        return PNSIM_OK;
    TRY(tell_runner_up(verdict));
    return outcomes->has_finished ? tell_constants(verdict) : PNSIM_OK;
}

Status search_judge(SpaceSearch *search, const Outcomes *outcomes, Summary *findings) {
    char *text = NULL;
    size_t bytes;
    Verdict verdict = {search, outcomes, findings, .out = open_memstream(&text, &bytes)};
    if (!verdict.out)
        return FAILED("out of memory");
    Status status = tell_all(&verdict);
    if (fclose(verdict.out) != 0 || arena_status(&verdict.arena) != PNSIM_OK)
        status = FAILED("out of memory");
    else
        summary_text(findings, "verdict", text);
    free(text);
    arena_free(&verdict.arena);
    return status == PNSIM_OK ? arena_status(findings->arena) : status;
}
