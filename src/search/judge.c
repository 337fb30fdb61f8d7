/* Says how much was searched, and how far ahead the winner is. */
#include <math.h>
#include <stdlib.h>

#include "config/targets.h"
#include "record/print.h"
#include "search/verdict.h"
#include "study/lead.h"
#include "table/names.h"

static const char *count_text(int64_t count, char text[FIGURE_BYTES]) {
    return print_figure(&(Summary){.kind = SUMMARY_COUNT, .count = count}, text);
}

static bool loses_even_by_bound(const Verdict *verdict, int64_t row) {
    const SpaceSearch *search = verdict->search;
    const RowList winners = verdict->outcomes->winners;
    const GoalList first = {search->standings.goals.items, 1};
    return winners.count > 0 && !search->query->pareto && !search->query->best_over &&
           row_is_bound(&search->table, row) && goal_is_bounded(*first.items) &&
           rows_compare(first, *winners.items, row) < 0;
}

/* Designs that were tried, but whose price or quality is too uncertain to rank them. */
static int64_t count_undecided(const Verdict *verdict, int64_t *example) {
    const SpaceSearch *search = verdict->search;
    static const char *const doubts[] = {"timed by a lower bound", "leaves out", "loses nodes"};
    const Column *problems = frame_find(&search->table, "problem"),
                 *obstacles = frame_find(&search->table, "machine.cannot_be_built");
    int64_t count = 0;
    for (int64_t row = 0; row < search->table.rows; row++) {
        const char *problem = column_text(problems, row);
        if (!problem || search->tried[row].is_bound || column_text(obstacles, row) ||
            search->standings.matches[row].truth == TRUTH_NO || loses_even_by_bound(verdict, row))
            continue;
        for (int i = 0; i < COUNT_OF(doubts); i++)
            if (strncmp(problem, doubts[i], strlen(doubts[i])) == 0 && count++ == 0)
                *example = row;
    }
    return count;
}

static void tell_extent(Verdict *verdict) {
    const SpaceSearch *search = verdict->search;
    const SweepSpec *spec = search->space.spec;
    int64_t bounds = 0, example = 0;
    for (int64_t row = 0; row < search->table.rows; row++)
        bounds += search->tried[row].is_bound;
    const int64_t undecided = count_undecided(verdict, &example);
    const bool has_finished = verdict->outcomes->has_finished;
    const bool is_certain = search->is_whole && has_finished && undecided == 0;
    summary_count(verdict->findings, "space", spec->space);
    summary_count(verdict->findings, "estimates", search->estimates);
    summary_count(verdict->findings, "priced", search->table.rows - bounds);
    summary_count(verdict->findings, "ruled_out_by_bounds", bounds);
    summary_count(verdict->findings, "undecided", undecided);
    summary_count(verdict->findings, "combinations", search->space.combinations);
    summary_count(verdict->findings, "seeds", search->appraiser->trains ? spec->seeds : 0);
    summary_count(verdict->findings, "is_exhaustive", is_certain);
    char priced[FIGURE_BYTES], all[FIGURE_BYTES], ruled[2 * FIGURE_BYTES] = "";
    if (bounds > 0)
        snprintf(ruled, sizeof ruled, ", and ruled out %s by their bounds",
                 count_text(bounds, all));
    verdict_say(verdict, "Priced %s of %s designs%s.%s",
                count_text(search->table.rows - bounds, priced), count_text(spec->space, all),
                ruled,
                is_certain         ? " No other can win."
                : !has_finished    ? " The search was stopped early."
                : search->is_whole ? ""
                                   : " A larger --budget may find a better one.");
    if (undecided > 0)
        verdict_say(
            verdict,
            "%s of them could not be ranked, and may be better. One is %s, with the problem '%s'.",
            count_text(undecided, all), verdict_label(verdict, example),
            column_text(frame_find(&search->table, "problem"), example));
    if (search->appraiser->trains && search->table.rows > 0)
        verdict_say(verdict, "The figures are %s.",
                    spec->seeds > 1
                        ? arena_format(&verdict->arena,
                                       "medians of trainings with %" PRId64 " seeds", spec->seeds)
                        : "those of a training with one seed");
}

/* ---- The runner-up ---- */

static int64_t variant_of(const Verdict *verdict, int64_t row) {
    int64_t variant = 0;
    while (verdict->outcomes->studied.items[variant] != row)
        variant++;
    return variant;
}

static void tell_lead(Verdict *verdict, Lead lead, Summary *group) {
    const int64_t seeds = verdict->outcomes->study->seeds;
    summary_text(group, "lead", lead_words[lead.kind]);
    if (lead.kind == LEAD_SAME_TRAINING) {
        verdict_say(verdict, "Both learned the same weights, so that lead is no luck of training.");
    } else if (lead.kind == LEAD_UNTESTED) {
        verdict_say(verdict, "That lead may be noise; %s.",
                    lead.seeds_won < 0 || seeds >= 6 ? "the figure has no interval"
                                                     : "intervals need --seeds 6 or more");
    } else {
        char overlap[MESSAGE_BYTES] = "overlap, so the lead may be noise";
        if (lead.kind == LEAD_STEADY)
            snprintf(overlap, sizeof overlap,
                     "overlap, but the lead holds in %" PRId64 " of %" PRId64 " seeds",
                     lead.seeds_won, seeds);
        summary_count(group, "intervals_overlap", lead.kind != LEAD_APART);
        verdict_say(verdict, "Their 95%% intervals, %.4g..%.4g and %.4g..%.4g, %s.",
                    lead.leader.low, lead.leader.high, lead.rival.low, lead.rival.high,
                    lead.kind == LEAD_APART ? "do not overlap" : overlap);
    }
}

static Status tell_noise(Verdict *verdict, int64_t winner, int64_t second, Summary *group) {
    const Standings *standings = &verdict->search->standings;
    Evidence evidence;
    const Status status = evidence_open(&evidence, verdict->outcomes->study, standings->view,
                                        *standings->goals.items);
    if (status == PNSIM_OK)
        tell_lead(verdict,
                  lead_over(&evidence, variant_of(verdict, winner), variant_of(verdict, second)),
                  group);
    evidence_close(&evidence);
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
        verdict_say(verdict, "The winner ties with %" PRId64 " other%s, such as the one with %s.",
                    ties, ties > 1 ? "s" : "",
                    verdict_difference(verdict, winners.items[1], winner));
    if (second < 0)
        return PNSIM_OK;
    const Column *goal = standings->goals.items->column;
    const double gap = fabs(column_number(goal, second) / column_number(goal, winner) - 1);
    Summary *group = summary_group(verdict->findings, "runner_up");
    summary_text(group, "variant", verdict_label(verdict, second));
    summary_real(group, "gap", isfinite(gap) ? gap : NAN);
    if (rows_compare((GoalList){standings->goals.items, 1}, winner, second) == 0) {
        verdict_say(verdict, "The runner-up has %s, and is level in %s.",
                    verdict_difference(verdict, second, winner),
                    table_short_name(standings->view, goal));
        return PNSIM_OK;
    }
    if (gap > 0 && isfinite(gap))
        verdict_say(verdict, "The runner-up has %s, and is %.*f%% worse in %s.",
                    verdict_difference(verdict, second, winner),
                    gap < 0.1 ? (int)fmax(2, -floor(log10(gap)) - 1) : 0, 100 * gap,
                    table_short_name(standings->view, goal));
    else
        verdict_say(verdict, "The runner-up has %s.", verdict_difference(verdict, second, winner));
    return verdict->outcomes->study ? tell_noise(verdict, winner, second, group) : PNSIM_OK;
}

/* ---- The whole verdict ---- */

/* A query names some metric if it cannot be read without them. */
static bool names_quality(const SpaceSearch *search) {
    Frame others = {.rows = search->table.rows, .is_sample = true};
    Standings standings = {0};
    Status status = PNSIM_OK;
    for (int64_t i = 0; status == PNSIM_OK && i < search->table.count; i++)
        if (strncmp(column_name(search->table.columns[i]), "metrics.", strlen("metrics.")) != 0)
            status = frame_borrow(&others, search->table.columns[i], &(Column *){0});
    const bool needs_metrics = standings_make(&standings, &others, search->query) != PNSIM_OK;
    standings_close(&standings);
    arena_free(&others.arena);
    return needs_metrics;
}

static void tell_quality(Verdict *verdict) {
    const SpaceSearch *search = verdict->search;
    const RowList winners = verdict->outcomes->winners;
    const Column *quality = table_quality(&search->table);
    if (!quality || config_targets(search->space.spec->shared).count > 0 || names_quality(search))
        return;
    const GoalList goal = {&(Goal){quality, column_is(quality, HIGH_IS_BEST)}, 1};
    int64_t best = *winners.items;
    for (int64_t i = 1; i < winners.count; i++)
        if (rows_compare(goal, winners.items[i], best) < 0)
            best = winners.items[i];
    if (best != *winners.items)
        verdict_say(
            verdict,
            "Nothing asked for quality, and the winner's %s is %.4g where another design has %.4g. "
            "Add it to --where, or set a stop target.",
            table_short_name(&search->table, quality), column_number(quality, *winners.items),
            column_number(quality, best));
}

static void tell_direction(Verdict *verdict) {
    const GoalList goals = verdict->search->standings.goals;
    for (const Goal *goal = goals.items; goal < goals.items + goals.count; goal++)
        if (goal->column->is_formula)
            verdict_say(verdict, "'%s' counts as best when %s.", goal->column->path,
                        goal->high_is_best ? "high" : "low");
}

/* A median hides failures in fewer than half of the seeds. */
static void tell_failures(Verdict *verdict) {
    const Study *study = verdict->outcomes->study;
    const int64_t winner = *verdict->outcomes->winners.items;
    const double failed = column_number(frame_find(&verdict->search->table, "failed"), winner);
    if (failed > 0)
        verdict_say(verdict,
                    "The winner failed with %.0f of %" PRId64
                    " seeds: %s. To rule such designs out, add --where 'failed = 0'.",
                    failed, study->seeds,
                    study_first_text(study, "message", variant_of(verdict, winner)));
}

/* Such values win wherever they are offered, since the model charges too little for them. */
static void tell_ideal_links(Verdict *verdict) {
    static const char *const ideals[][2] = {{".width", "unlimited"}, {".wires", "ideal"}};
    const SpaceSearch *search = verdict->search;
    const int64_t point = search->tried[*verdict->outcomes->winners.items].point;
    for (int index = 0; index < search->space.count; index++) {
        const Dimension *dimension = &search->space.dimensions[index];
        const char *key = column_name(dimension->values), *leaf = strrchr(key, '.');
        const char *word = column_text(dimension->values, coordinate(dimension, point));
        for (int i = 0; leaf && word && i < COUNT_OF(ideals); i++)
            if (strcmp(leaf, ideals[i][0]) == 0 && strcmp(word, ideals[i][1]) == 0)
                verdict_say(verdict, "The winner has %s=%s, which no real link has.", key, word);
    }
}

static Status tell_all(Verdict *verdict) {
    const Outcomes *outcomes = verdict->outcomes;
    tell_extent(verdict);
    if (outcomes->winners.count == 0)
        return tell_why_none(verdict);
    tell_direction(verdict);
    tell_quality(verdict);
    if (verdict->search->query->pareto || verdict->search->query->best_over)
        return PNSIM_OK;
    tell_failures(verdict);
    tell_ideal_links(verdict);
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
