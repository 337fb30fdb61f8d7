#include "plot/comparison.h"

#include <string.h>

#include "plot/leads.h"
#include "record/print.h"
#include "study/sweep_spec.h"
#include "table/formula.h"
#include "table/order.h"

/* ---- Several runs as a table ---- */

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The file's name; or its path, where two files have one name. */
static const char *label_of(const Stored *runs, int64_t count, const Stored *run) {
    for (const Stored *other = runs; other < runs + count; other++)
        if (other != run && strcmp(file_name(other->file.path), file_name(run->file.path)) == 0)
            return run->file.path;
    return file_name(run->file.path);
}

static bool says(const Summary *summary, const char *figure, const char *word) {
    const char *text = pnsim_summary_text(summary, figure);
    return text && strcmp(text, word) == 0;
}

static Status put_key(Frame *table, const Stored *runs, int index, Arena *scratch) {
    const Key *key = key_at(index);
    bool differs = false;
    for (int64_t row = 1; row < table->rows; row++)
        differs |= !config_agree(runs->config, runs[row].config, key, scratch);
    for (int64_t row = 0; differs && row < table->rows; row++) {
        char name[MESSAGE_BYTES];
        const Config *config = runs[row].config;
        if (config_uses(config, key))
            TRY(table_put_key(table, row, config_key_name(config, key, name),
                              sweep_spec_key_text(&(SweepSpec){0}, config, index, scratch), true));
    }
    return arena_status(scratch);
}

Status plot_tabulate_runs(Frame *table, const Stored *runs) {
    for (int64_t row = 0; row < table->rows; row++) {
        const Summary *summary = runs[row].summary;
        TRY(table_name_row(table, row, label_of(runs, table->rows, &runs[row]), ""));
        TRY(frame_put_summary(table, row, summary));
        if (says(summary, "status", "interrupted"))
            TRY(table_put_problem(table, row, "interrupted", NULL));
        else if (says(summary, "stop.outcome", "missed"))
            TRY(table_put_problem(table, row, "missed the stop target", NULL));
    }
    for (int index = 0; index < key_count(); index++)
        TRY(put_key(table, runs, index, &table->arena));
    return table_finish(table, IN_STUDIES);
}

/* ---- Orders ---- */

typedef struct {
    Frame *all;    /* It has the ratios to any baseline. */
    Frame *kept;   /* It has what --where and --best-over leave. */
    Frame *answer; /* It answers the whole query. */
    Frame orders;  /* Each column gives the rows of one order their places in it. */
    Frame remarks; /* It has what each run of a study had to say. */
    Study *study;  /* It is NULL for several runs. */
    Summary *about;
    Arena arena;
} Comparison;

/* Gives the numbers that an answer's rows have in the whole table. */
static Status rows_of_answer(const Frame *answer, Arena *arena, RowList *rows) {
    TRY(rows_of_table(answer, arena, rows));
    const Column *index = frame_find(answer, "index");
    for (int64_t row = 0; row < rows->count; row++)
        rows->items[row] = index->cells[row].count;
    return PNSIM_OK;
}

static Status put_order(Comparison *comparison, const char *name, RowList rows) {
    Column *places;
    TRY(frame_column(&comparison->orders, name, &places));
    for (int64_t place = 0; place < rows.count; place++)
        places->cells[rows.items[place]] = count_cell(place);
    return PNSIM_OK;
}

/* Rows that tie share a place, and those that cannot win have none. */
static Status put_ranks(Comparison *comparison, const char *name, GoalList goals, RowList kept) {
    Column *ranks;
    TRY(frame_column(&comparison->orders, name, &ranks));
    TRY(rows_sort(comparison->all, goals, kept, &comparison->arena));
    for (int64_t i = 0, rank = 0;
         i < kept.count && row_can_win(comparison->all, goals, kept.items[i]); i++) {
        rank += i > 0 && rows_compare(goals, kept.items[i - 1], kept.items[i]) != 0;
        ranks->cells[kept.items[i]] = count_cell(rank);
    }
    return PNSIM_OK;
}

/* Notes the columns that an option names, each with whether its high values are the best. */
static Status read_option(Comparison *comparison, const char *option, const char *list,
                          Status (*read)(Frame *, const char *, Arena *, GoalList *),
                          GoalList *goals) {
    Summary *group = summary_group(comparison->about, option);
    *goals = (GoalList){0};
    if (list)
        TRY(read(comparison->all, list, &comparison->arena, goals));
    for (int64_t i = 0; i < goals->count; i++)
        summary_count(group, goals->items[i].column->path, goals->items[i].high_is_best);
    return PNSIM_OK;
}

/* Gives each row its job, and judges the leads in each. Without --sort, time decides. */
static Status put_leads(Comparison *comparison, const PnsimQuery *query, GoalList free,
                        GoalList goals, RowList kept, RowList front) {
    Frame *table = comparison->all;
    Column *numbers;
    int64_t *jobs;
    TRY(plot_find_jobs(table, query, free, summary_group(comparison->about, "job_keys"),
                       &comparison->arena, &jobs));
    TRY(frame_column(&comparison->orders, "job", &numbers));
    bool is_one_job = true;
    for (int64_t i = 0; i < kept.count; i++) {
        numbers->cells[kept.items[i]] = count_cell(jobs[kept.items[i]]);
        is_one_job &= jobs[kept.items[i]] == jobs[kept.items[0]];
    }
    Goal time = {frame_find(table, "cost.seconds"), false};
    if (goals.count == 0 && !time.column)
        return PNSIM_OK;
    goals = goals.count > 0 ? goals : (GoalList){&time, 1};
    /* A front across several jobs would hold only the smallest. */
    RowList rows = query->pareto && is_one_job ? front : kept;
    TRY(rows_sort(table, goals, rows, &comparison->arena));
    while (rows.count > 0 && !row_can_win(table, goals, rows.items[rows.count - 1]))
        rows.count--;
    return plot_judge_leads(table, comparison->study, goals.items[0], rows, jobs,
                            &comparison->orders);
}

/* The front of any two ranked figures follows from their ranks, so only --pareto's is made here. */
static Status put_orders(Comparison *comparison, const PnsimQuery *query) {
    Frame *table = comparison->all;
    RowList rows, front;
    GoalList free, sort, pareto;
    TRY(rows_of_answer(comparison->answer, &comparison->arena, &rows));
    TRY(put_order(comparison, "answer", rows));
    TRY(rows_of_answer(comparison->kept, &comparison->arena, &rows));
    TRY(put_order(comparison, "kept", rows));
    const Column *quality = table_quality(table);
    Summary *ranked = summary_group(comparison->about, "goals");
    Summary *rising = summary_group(comparison->about, "high_is_best");
    for (int64_t i = 0; i < table->count; i++) {
        const Column *column = table->columns[i];
        Goal goal = {column, column_is(column, HIGH_IS_BEST)};
        if (goal.high_is_best)
            summary_count(rising, column->path, 1);
        if (column != quality && (column->role != ROLE_FIGURE || !column_is(column, IS_COST)))
            continue;
        summary_count(ranked, column->path, goal.high_is_best);
        TRY(put_ranks(comparison, column->path, (GoalList){&goal, 1}, rows));
    }
    TRY(read_option(comparison, "best_over", query->best_over, table_read_axes, &free));
    TRY(read_option(comparison, "sort", query->sort, table_read_goals, &sort));
    TRY(put_ranks(comparison, "sort", sort, rows));
    TRY(read_option(comparison, "pareto", query->pareto, table_read_goals, &pareto));
    TRY(rows_of_answer(comparison->kept, &comparison->arena, &front));
    if (query->pareto) {
        TRY(rows_keep_pareto_front(table, pareto, &front, &comparison->arena));
        TRY(put_order(comparison, "pareto", front));
    }
    return put_leads(comparison, query, free, sort, rows, front);
}

/* ---- The whole ---- */

static Status ask(Comparison *comparison, const Frame *table, PnsimQuery query) {
    if (query.columns)
        query.columns = arena_format(&comparison->arena, "%s,index", query.columns);
    TRY(arena_status(&comparison->arena));
    PnsimQuery ranked = query;
    if (query.top > 0 && !query.sort && !query.pareto && frame_find(table, "cost.seconds"))
        ranked.sort = "cost.seconds";
    TRY(pnsim_table_query(table, &ranked, &comparison->answer));
    query.pareto = NULL;
    query.top = 0;
    query.columns = "index";
    const NoticeHandler callers = notice_redirect((NoticeHandler){0}); /* They would repeat. */
    Status status = pnsim_table_query(table, &query, &comparison->kept);
    if (status == PNSIM_OK)
        status =
            pnsim_table_query(table, &(PnsimQuery){.baseline = query.baseline}, &comparison->all);
    notice_redirect(callers);
    for (int64_t i = 0; status == PNSIM_OK && i < comparison->answer->count; i++)
        if (comparison->answer->columns[i]->is_formula)
            status = formula_read_all(comparison->all, comparison->answer->columns[i]->path,
                                      &(Column *){0});
    return status;
}

/* A summary has no lists, so the texts of a list are the names in a group. */
static void describe(const Comparison *comparison, const PnsimQuery *query, const NoticeLog *log) {
    Summary *about = comparison->about, *where = summary_group(about, "where");
    Summary *headlines = summary_group(about, "headlines");
    Summary *notices = summary_group(about, "notices");
    for (int64_t i = 0; query->where && query->where[i]; i++)
        summary_count(where, query->where[i], i);
    for (int64_t i = 0; i < comparison->answer->count; i++)
        if (comparison->answer->columns[i]->is_headline)
            summary_count(headlines, comparison->answer->columns[i]->path, i);
    for (int64_t i = 0; i < log->kept.texts.count; i++)
        summary_count(notices, log->kept.texts.items[i], i);
    summary_text(about, "baseline", query->baseline ? query->baseline : "");
    summary_count(about, "has_columns", query->columns != NULL);
}

static Status compare(Comparison *comparison, const Frame *table, const PnsimQuery *query,
                      const NoticeLog *log, FILE *out) {
    const Frame *runs = comparison->study ? &comparison->study->runs : NULL;
    TRY(ask(comparison, table, *query));
    comparison->about = summary_root(&comparison->arena);
    describe(comparison, query, log);
    TRY(put_orders(comparison, query));
    TRY(arena_status(&comparison->arena));
    for (int64_t i = 0; runs && i < runs->count; i++)
        if (column_is(runs->columns[i], IS_PER_SEED) ||
            strcmp(runs->columns[i]->path, "machine.cannot_be_built") == 0)
            TRY(frame_borrow(&comparison->remarks, runs->columns[i], &(Column *){0}));
    print_json(out, comparison->about);
    const Frame *frames[] = {comparison->all, &comparison->orders, &comparison->remarks};
    for (int i = 0; i < COUNT_OF(frames); i++) {
        fputc('\0', out);
        table_write_columns(frames[i], out);
    }
    return PNSIM_OK;
}

Status plot_write_comparison(const Frame *table, Study *study, const PnsimQuery *query,
                             const NoticeLog *log, FILE *out) {
    Comparison comparison = {
        .orders.rows = table->rows, .remarks.rows = study ? study->runs.rows : 0, .study = study};
    const Status status = compare(&comparison, table, query ? query : &(PnsimQuery){0}, log, out);
    pnsim_table_destroy(comparison.all);
    pnsim_table_destroy(comparison.kept);
    pnsim_table_destroy(comparison.answer);
    arena_free(&comparison.orders.arena);
    arena_free(&comparison.remarks.arena);
    arena_free(&comparison.arena);
    return status;
}
