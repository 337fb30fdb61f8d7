#include "plot/leads.h"

#include <math.h>
#include <string.h>

#include "config/key.h"

/* The chance, on either side, that the sign test calls a lead where there is none. */
static const double false_lead = 0.025;

/* ---- Jobs ---- */

static bool same_text(const Column *column, int64_t a, int64_t b) {
    const char *first = column_text(column, a), *second = column_text(column, b);
    return first && second && strcmp(first, second) == 0;
}

static bool names_quality(const char *text) {
    return text && (strstr(text, "accuracy") || strstr(text, "_error") || strstr(text, "r2"));
}

/* A network's size is then a means to that quality, like any other choice of design. */
static bool asks_for_quality(const Frame *table, const PnsimQuery *query) {
    bool asks = names_quality(query->sort) || names_quality(query->pareto);
    for (int64_t i = 0; query->where && query->where[i]; i++)
        asks |= names_quality(query->where[i]);
    const Column *targets = frame_find(table, "stop.target");
    for (int64_t row = 0; row < table->rows && !asks; row++)
        asks = column_text(targets, row) && *column_text(targets, row);
    return asks;
}

static bool has_one_text(const Frame *table, const char *path) {
    const Column *column = frame_find(table, path);
    for (int64_t row = 0; row < table->rows; row++)
        if (!same_text(column, 0, row))
            return false;
    return true;
}

static bool is_among(const char *name, const char *const *names) {
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

static bool chooses_data(const Key *key) {
    return is_among(key->name, WORDS("data.source", "data.rows", "data.dims", "data.label",
                                     "data.label_file", "data.targets"));
}

/* Two paths may lead to the same rows, and --target replaces the variants' own targets. */
static bool parts_jobs(const Frame *table, const PnsimQuery *query, const Key *key) {
    if (chooses_data(key))
        return !has_one_text(table, "data.fingerprint");
    if (key->is_target)
        return !has_one_text(table, "stop.target");
    if (is_among(key->name, WORDS("kohonen.map", "backprop.hidden", "presentations")))
        return !asks_for_quality(table, query);
    return strcmp(key->name, "machine.task") == 0;
}

Status plot_find_jobs(const Frame *table, const PnsimQuery *query, GoalList free, Summary *keys,
                      Arena *arena, int64_t **jobs) {
    Frame parting = {.rows = table->rows};
    Status status = PNSIM_OK;
    for (int index = 0; status == PNSIM_OK && index < key_count(); index++) {
        const Key *key = key_at(index);
        const Column *column = frame_find_as(table, ROLE_KEY, key->name);
        bool counts = column && parts_jobs(table, query, key);
        for (int64_t i = 0; i < free.count; i++)
            counts &= free.items[i].column != column;
        Column *axis;
        if (counts && (status = frame_borrow(&parting, column, &axis)) == PNSIM_OK) {
            axis->is_axis = true;
            summary_count(keys, key->name, chooses_data(key));
        }
    }
    if (status == PNSIM_OK)
        status = rows_group(&parting, (GoalList){0}, arena, jobs);
    arena_free(&parting.arena);
    return status;
}

/* ---- Leads ---- */

typedef struct {
    const Study *study;
    Goal goal;
    int64_t seeds;
    const Column *low, *high;           /* of the variants; NULL with too few seeds */
    const Column *per_seed, *checksums; /* of the runs; a derived figure has no `per_seed` */
} Evidence;

/* Low is best. As in the medians, the totals of a run that missed its target are infinite. */
static double loss_of_run(const Evidence *evidence, int64_t run) {
    const Outcome outcome = study_outcome(evidence->study, run);
    const bool is_endless = column_is(evidence->per_seed, IS_TOTAL) &&
                            (outcome == RUN_FAILED || outcome == RUN_UNCONVERGED);
    const double value = is_endless ? INFINITY : column_number(evidence->per_seed, run);
    return evidence->goal.high_is_best ? -value : value;
}

static int64_t seeds_won(const Evidence *evidence, int64_t winner, int64_t loser) {
    int64_t won = 0;
    for (int64_t seed = 0; evidence->per_seed && seed < evidence->seeds; seed++)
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

static bool learned_alike(const Evidence *evidence, int64_t a, int64_t b) {
    for (int64_t seed = 0; seed < evidence->seeds; seed++)
        if (!same_text(evidence->checksums, a * evidence->seeds + seed, b * evidence->seeds + seed))
            return false;
    return true;
}

/* Machines that price one training have wide intervals, but keep their order in every seed. */
static const char *verdict(const Evidence *evidence, int64_t leader, int64_t row) {
    const bool is_high = evidence->goal.high_is_best;
    const double top = column_number(evidence->high, is_high ? row : leader);
    const double bottom = column_number(evidence->low, is_high ? leader : row);
    if (top < bottom)
        return "apart";
    if (chance_of(seeds_won(evidence, leader, row), seeds_won(evidence, row, leader)) <= false_lead)
        return "steady";
    if (!isnan(top) && !isnan(bottom))
        return "noise";
    return learned_alike(evidence, leader, row) ? "same training" : "untested";
}

Status plot_judge_leads(const Frame *table, const Study *study, Goal goal, RowList ranked,
                        const int64_t *jobs, Frame *orders) {
    const char *path = goal.column->path;
    const Evidence evidence = {.study = study,
                               .goal = goal,
                               .seeds = study ? study->seeds : 1,
                               .low = frame_find_as(table, ROLE_LOW, path),
                               .high = frame_find_as(table, ROLE_HIGH, path),
                               .per_seed = study ? frame_find(&study->runs, path) : NULL,
                               .checksums = frame_find(study ? &study->runs : table, "checksum")};
    Column *leaders, *leads, *lost;
    int64_t *firsts; /* each job's leader, counted from 1 */
    TRY(frame_column(orders, "leader", &leaders));
    TRY(frame_column(orders, "lead", &leads));
    TRY(frame_column(orders, "lost_seeds", &lost));
    TRY(ARENA_NEW(&orders->arena, firsts, table->rows));
    for (int64_t i = 0; i < ranked.count; i++) {
        const int64_t row = ranked.items[i];
        if (!firsts[jobs[row]])
            firsts[jobs[row]] = row + 1;
        const int64_t leader = firsts[jobs[row]] - 1;
        leaders->cells[row] = count_cell(leader);
        if (row == leader)
            continue;
        leads->cells[row] = text_cell(verdict(&evidence, leader, row));
        if (evidence.per_seed)
            lost->cells[row] = count_cell(seeds_won(&evidence, leader, row));
    }
    return PNSIM_OK;
}
