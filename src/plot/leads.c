#include "plot/leads.h"

#include <string.h>

#include "config/key.h"
#include "study/lead.h"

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

static bool chooses_data(const Key *key) {
    return text_is_among(key->name, WORDS("data.source", "data.rows", "data.dims", "data.label",
                                          "data.label_file", "data.targets"));
}

/* Two paths may lead to the same rows, and --target replaces the variants' own targets. */
static bool parts_jobs(const Frame *table, const PnsimQuery *query, const Key *key) {
    if (chooses_data(key))
        return !has_one_text(table, "data.fingerprint");
    if (key->is_target)
        return !has_one_text(table, "stop.target");
    if (text_is_among(key->name, WORDS("kohonen.map", "backprop.hidden", "presentations")))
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

static Status put_leads(const Evidence *evidence, RowList ranked, const int64_t *jobs,
                        Frame *orders) {
    Column *leaders, *leads, *lost;
    int64_t *firsts; /* each job's leader, counted from 1 */
    TRY(frame_column(orders, "leader", &leaders));
    TRY(frame_column(orders, "lead", &leads));
    TRY(frame_column(orders, "lost_seeds", &lost));
    TRY(ARENA_NEW(&orders->arena, firsts, orders->rows));
    for (int64_t i = 0; i < ranked.count; i++) {
        const int64_t row = ranked.items[i];
        if (!firsts[jobs[row]])
            firsts[jobs[row]] = row + 1;
        const int64_t leader = firsts[jobs[row]] - 1;
        leaders->cells[row] = count_cell(leader);
        if (row == leader)
            continue;
        const Lead lead = lead_over(evidence, leader, row);
        leads->cells[row] = text_cell(lead_words[lead.kind]);
        if (lead.seeds_won >= 0)
            lost->cells[row] = count_cell(lead.seeds_won);
    }
    return PNSIM_OK;
}

Status plot_judge_leads(const Frame *table, Study *study, Goal goal, RowList ranked,
                        const int64_t *jobs, Frame *orders) {
    Evidence evidence;
    Status status = evidence_open(&evidence, study, table, goal);
    if (status == PNSIM_OK)
        status = put_leads(&evidence, ranked, jobs, orders);
    evidence_close(&evidence);
    return status;
}
