#include "study/lead.h"

#include <math.h>
#include <string.h>

#include "table/derive.h"

const char *const lead_words[] = {"apart", "steady", "noise", "same training", "untested"};

/* The chance, on either side, that the sign test calls a lead where there is none. */
static const double false_lead = 0.025;

static bool is_cut_short(const Study *study, int64_t run) {
    const Outcome outcome = study_outcome(study, run);
    return outcome == RUN_FAILED || outcome == RUN_UNCONVERGED;
}

/* Works a formula out for each run. One that missed its target is as bad as can be. */
static Status derive_goal(Evidence *evidence, Study *study, const char *formula) {
    GoalList goals;
    Column *column;
    TRY(pnsim_study_runs(study, &evidence->runs));
    TRY(derive_view(evidence->runs, &evidence->view));
    const Status status = table_read_goals(evidence->view, formula, &evidence->arena, &goals);
    if (status != PNSIM_OK || goals.items->column->role == ROLE_KEY)
        return status == PNSIM_INVALID ? PNSIM_OK : status;
    TRY(ARENA_NEW(&evidence->arena, column, 1));
    *column = *goals.items->column;
    for (int64_t run = 0; run < study->runs.rows; run++)
        if (column_is(column, IS_TIMED) && is_cut_short(study, run))
            column->cells[run] = real_cell(evidence->goal.high_is_best ? -INFINITY : INFINITY);
    evidence->goal.column = column;
    return PNSIM_OK;
}

Status evidence_open(Evidence *evidence, Study *study, const Frame *table, Goal goal) {
    *evidence =
        (Evidence){study, study ? study->seeds : 1, .goal.high_is_best = goal.high_is_best,
                   .checksums = frame_find(study ? &study->runs : table, "checksum"),
                   .survivors = frame_find(study ? &study->runs : table, "faults.living_pns")};
    if (!study)
        return PNSIM_OK;
    if (!(evidence->goal.column = frame_find(&study->runs, goal.column->path)))
        TRY(derive_goal(evidence, study, goal.column->path));
    if (!evidence->goal.column)
        return PNSIM_OK;
    TRY(ARENA_NEW(&evidence->arena, evidence->intervals, study->variants.rows));
    return study_intervals(study, evidence->goal.column, evidence->intervals);
}

void evidence_close(Evidence *evidence) {
    pnsim_table_destroy(evidence->view);
    pnsim_table_destroy(evidence->runs);
    arena_free(&evidence->arena);
}

/* Low is best. As in the medians, the totals of a run that missed its target are infinite. */
static double loss_of_run(const Evidence *evidence, int64_t run) {
    const Goal goal = evidence->goal;
    const bool is_endless = column_is(goal.column, IS_TOTAL) && is_cut_short(evidence->study, run);
    const double value = is_endless ? INFINITY : column_number(goal.column, run);
    return goal.high_is_best ? -value : value;
}

static int64_t seeds_won(const Evidence *evidence, int64_t winner, int64_t loser) {
    int64_t won = 0;
    for (int64_t seed = 0; seed < evidence->seeds; seed++)
        won += loss_of_run(evidence, winner * evidence->seeds + seed) <
               loss_of_run(evidence, loser * evidence->seeds + seed);
    return won;
}

/* The chance that a fair coin loses so seldom. */
static double chance_of(int64_t won, int64_t lost) {
    const double tosses = (double)(won + lost);
    double chance = 0, log_term = -tosses * log(2);
    for (int64_t losses = 0; losses <= lost; losses++) {
        chance += exp(log_term);
        log_term += log((tosses - (double)losses) / (double)(losses + 1));
    }
    return chance;
}

/* The seed also draws the faults, which can decide a lead that training leaves alone. */
static bool has_faults(const Evidence *evidence, int64_t variant) {
    return !isnan(column_number(evidence->survivors, variant * evidence->seeds));
}

static bool learned_alike(const Evidence *evidence, int64_t a, int64_t b) {
    for (int64_t seed = 0; seed < evidence->seeds; seed++) {
        const char *first = column_text(evidence->checksums, a * evidence->seeds + seed),
                   *second = column_text(evidence->checksums, b * evidence->seeds + seed);
        if (!first || !second || strcmp(first, second) != 0)
            return false;
    }
    return true;
}

/* Machines that price one training have wide intervals, but keep their order in every seed. */
Lead lead_over(const Evidence *evidence, int64_t leader, int64_t rival) {
    const MedianInterval none = {NAN, NAN, NAN};
    const LeadKind otherwise = learned_alike(evidence, leader, rival) &&
                                       !has_faults(evidence, leader) && !has_faults(evidence, rival)
                                   ? LEAD_SAME_TRAINING
                                   : LEAD_UNTESTED;
    if (!evidence->goal.column)
        return (Lead){otherwise, -1, none, none};
    Lead lead = {otherwise, seeds_won(evidence, leader, rival), evidence->intervals[leader],
                 evidence->intervals[rival]};
    const double top = evidence->goal.high_is_best ? lead.rival.high : lead.leader.high;
    const double bottom = evidence->goal.high_is_best ? lead.leader.low : lead.rival.low;
    if (top < bottom)
        lead.kind = LEAD_APART;
    else if (chance_of(lead.seeds_won, seeds_won(evidence, rival, leader)) <= false_lead)
        lead.kind = LEAD_STEADY;
    else if (!isnan(top) && !isnan(bottom))
        lead.kind = LEAD_NOISE;
    return lead;
}
