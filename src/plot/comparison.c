#include "plot/comparison.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "record/print.h"
#include "table/names.h"
#include "table/order.h"

/* Each has a rank, and each pair of them a front. */
static const char *const costs[] = {"cost.seconds", "cost.cycles", "cost.joules", "cost.area_mm2",
                                    "cost.watts",   "bits",        "messages",    "presentations"};

typedef struct {
    VariantTable *all;    /* with the ratios to any baseline */
    VariantTable *kept;   /* what --where and --best-over leave */
    VariantTable *answer; /* to the whole query */
    RowList kept_rows, answer_rows;
    GoalList goals; /* the costs, and the quality */
    GoalList sort, pareto, best_over;
    Arena arena;
} Comparison;

/* ---- Asking ---- */

static Status ask(const VariantTable *table, PnsimQuery query, Arena *arena, VariantTable **answer,
                  RowList *rows) {
    if (query.columns)
        query.columns = arena_format(arena, "%s,index", query.columns);
    TRY(arena_status(arena));
    TRY(pnsim_table_query(table, &query, answer));
    TRY(ARENA_NEW(arena, rows->items, (*answer)->rows));
    const TableColumn *index = variant_table_find(*answer, "index");
    for (rows->count = 0; rows->count < (*answer)->rows; rows->count++)
        rows->items[rows->count] = index->cells[rows->count].count;
    return PNSIM_OK;
}

/* The whole query has given any notices. */
static Status ask_parts(Comparison *comparison, const VariantTable *table, PnsimQuery query) {
    query.pareto = NULL;
    query.top = 0;
    query.columns = "index";
    TRY(ask(table, query, &comparison->arena, &comparison->kept, &comparison->kept_rows));
    return pnsim_table_query(table, &(PnsimQuery){.baseline = query.baseline}, &comparison->all);
}

static void add_goal(GoalList *goals, const TableColumn *column) {
    if (column)
        goals->items[goals->count++] = (Goal){column, table_high_is_best(column)};
}

static const TableColumn *quality_of(const VariantTable *table) {
    const TableColumn *column = NULL;
    for (const char *const *name = study_qualities; !column && *name; name++) {
        char path[MESSAGE_BYTES];
        snprintf(path, sizeof path, "%s", *name);
        for (char *slash = path; (slash = strchr(slash, '/'));)
            *slash = '.';
        column = variant_table_find(table, path);
    }
    return column;
}

static Status find_goals(Comparison *comparison, const PnsimQuery *query) {
    VariantTable *table = comparison->all;
    Arena *arena = &comparison->arena;
    TRY(ARENA_NEW(arena, comparison->goals.items, COUNT_OF(costs) + 1));
    for (int i = 0; i < COUNT_OF(costs); i++)
        add_goal(&comparison->goals, variant_table_find(table, costs[i]));
    add_goal(&comparison->goals, quality_of(table));
    if (query->sort)
        TRY(table_read_goals(table, query->sort, arena, &comparison->sort));
    if (query->pareto)
        TRY(table_read_goals(table, query->pareto, arena, &comparison->pareto));
    TextList keys = {0};
    if (query->best_over)
        TRY(split_list(query->best_over, arena, &keys));
    TRY(ARENA_NEW(arena, comparison->best_over.items, keys.count));
    for (int64_t i = 0; i < keys.count; i++) {
        TableColumn *key;
        TRY(table_resolve_axis(table, keys.items[i], &key));
        add_goal(&comparison->best_over, key);
    }
    return PNSIM_OK;
}

/* ---- JSON ---- */

/* Starts a member of the object that is open; `count` is that of its members so far. */
static void put_name(FILE *out, int64_t *count, const char *name) {
    fputs((*count)++ ? ",\n" : "", out);
    text_write_quoted(out, name);
    fputc(':', out);
}

static void put_cell(FILE *out, int64_t place, TableCell cell) {
    const Summary figure = table_cell_figure(cell);
    fputs(place ? "," : "", out);
    if (cell.kind == SUMMARY_GROUP || isinf(figure.real))
        fputs(cell.kind == SUMMARY_GROUP ? "null" : "1e999", out);
    else
        print_json_within(out, &figure, 0);
}

static void put_rows(FILE *out, RowList rows) {
    fputc('[', out);
    for (int64_t i = 0; i < rows.count; i++)
        put_cell(out, i, count_cell(rows.items[i]));
    fputc(']', out);
}

/* Each figure with whether its high values are the best. */
static void put_goals(FILE *out, GoalList goals) {
    fputc('{', out);
    for (int64_t i = 0, count = 0; i < goals.count; i++) {
        put_name(out, &count, goals.items[i].column->path);
        fputs(goals.items[i].high_is_best ? "true" : "false", out);
    }
    fputc('}', out);
}

static void put_columns(FILE *out, const VariantTable *table) {
    fputc('{', out);
    for (int64_t i = 0, count = 0; i < table->count; i++) {
        put_name(out, &count, table->columns[i]->path);
        fputc('[', out);
        for (int64_t row = 0; row < table->rows; row++)
            put_cell(out, row, table->columns[i]->cells[row]);
        fputc(']', out);
    }
    fputc('}', out);
}

static void put_headlines(FILE *out, const VariantTable *table) {
    fputc('[', out);
    for (int64_t i = 0, count = 0; i < table->count; i++)
        if (table->columns[i]->is_headline)
            put_cell(out, count++, text_cell(table->columns[i]->path));
    fputc(']', out);
}

/* For each figure, the low and the high end for each variant in turn. */
static void put_intervals(FILE *out, const Study *study) {
    int64_t count = 0;
    fputc('{', out);
    for (const Column *figure = study && study->seeds > 1 ? study->runs.first : NULL; figure;
         figure = figure->next) {
        if (figure->kind == SUMMARY_TEXT)
            continue;
        put_name(out, &count, figure->name);
        fputc('[', out);
        for (int64_t variant = 0; variant < study->variants.rows; variant++) {
            const MedianInterval interval = study_interval(study, figure, variant);
            put_cell(out, variant, real_cell(interval.low));
            put_cell(out, 1, real_cell(interval.high));
        }
        fputc(']', out);
    }
    fputc('}', out);
}

/* For each run, what it had to say. */
static void put_remarks(FILE *out, const Study *study) {
    static const char *const names[] = {"status", "message", "notices", "machine/cannot_be_built"};
    int64_t count = 0;
    fputc('{', out);
    for (int i = 0; study && i < COUNT_OF(names); i++) {
        const Column *texts = frame_find(&study->runs, names[i]);
        if (!texts || texts->kind != SUMMARY_TEXT)
            continue;
        put_name(out, &count, names[i]);
        fputc('[', out);
        for (int64_t run = 0; run < study->runs.rows; run++)
            put_cell(out, run, text_cell(texts->cells[run].text));
        fputc(']', out);
    }
    fputc('}', out);
}

/* ---- Orders ---- */

static Status copy_rows(RowList rows, Arena *arena, RowList *copy) {
    *copy = (RowList){arena_copy(arena, rows.items, rows.count, sizeof *rows.items), rows.count};
    return arena_status(arena);
}

/* The kept rows that can win, best first, in lists of those that tie. */
static Status put_ranking(FILE *out, const Comparison *comparison, GoalList goals, Arena *scratch) {
    RowList rows;
    TRY(copy_rows(comparison->kept_rows, scratch, &rows));
    TRY(rows_sort(comparison->all, goals, rows, scratch));
    fputc('[', out);
    for (int64_t first = 0, end = 1;
         first < rows.count && row_can_win(comparison->all, goals, rows.items[first]);
         first = end++) {
        while (end < rows.count && row_can_win(comparison->all, goals, rows.items[end]) &&
               rows_compare(goals, rows.items[first], rows.items[end]) == 0)
            end++;
        fputs(first ? "," : "", out);
        put_rows(out, (RowList){rows.items + first, end - first});
    }
    fputc(']', out);
    return PNSIM_OK;
}

static Status put_front(FILE *out, const Comparison *comparison, GoalList goals, Arena *scratch) {
    RowList rows;
    TRY(copy_rows(comparison->kept_rows, scratch, &rows));
    TRY(rows_keep_pareto_front(comparison->all, goals, &rows, scratch));
    put_rows(out, rows);
    return PNSIM_OK;
}

/* A ranking goes under the name of its figure, and a front under its two names. */
static Status put_orders(FILE *out, const Comparison *comparison, Arena *scratch) {
    const GoalList goals = comparison->goals;
    int64_t count = 0;
    fputc('{', out);
    for (Goal *first = goals.items; first < goals.items + goals.count; first++) {
        put_name(out, &count, first->column->path);
        TRY(put_ranking(out, comparison, (GoalList){first, 1}, scratch));
        for (const Goal *second = first + 1; second < goals.items + goals.count; second++) {
            char names[MESSAGE_BYTES];
            snprintf(names, sizeof names, "%s,%s", first->column->path, second->column->path);
            put_name(out, &count, names);
            TRY(put_front(out, comparison, (GoalList){(Goal[]){*first, *second}, 2}, scratch));
        }
    }
    if (comparison->sort.count > 0) {
        put_name(out, &count, "sort");
        TRY(put_ranking(out, comparison, comparison->sort, scratch));
    }
    if (comparison->pareto.count > 0) {
        put_name(out, &count, "pareto");
        TRY(put_front(out, comparison, comparison->pareto, scratch));
    }
    fputc('}', out);
    return PNSIM_OK;
}

static void put_query(FILE *out, const Comparison *comparison, const PnsimQuery *query) {
    fputs("{\"where\":[", out);
    for (int64_t i = 0; query->where && query->where[i]; i++)
        put_cell(out, i, text_cell(query->where[i]));
    fputs("],\"baseline\":", out);
    text_write_quoted(out, query->baseline ? query->baseline : "");
    fprintf(out, ",\"top\":%" PRId64 ",\"has_columns\":%d,\"sort\":", query->top,
            query->columns != NULL);
    put_goals(out, comparison->sort);
    fputs(",\"pareto\":", out);
    put_goals(out, comparison->pareto);
    fputs(",\"best_over\":", out);
    put_goals(out, comparison->best_over);
    fputc('}', out);
}

static Status compare(Comparison *comparison, const VariantTable *table, const Study *study,
                      const PnsimQuery *query, const NoticeLog *log, FILE *out) {
    TRY(ask(table, *query, &comparison->arena, &comparison->answer, &comparison->answer_rows));
    const NoticeHandler callers = notice_redirect((NoticeHandler){0});
    const Status status = ask_parts(comparison, table, *query);
    notice_redirect(callers);
    TRY(status);
    TRY(find_goals(comparison, query));

    fputs("{\"query\":", out);
    put_query(out, comparison, query);
    fputs(",\n\"goals\":", out);
    put_goals(out, comparison->goals);
    fputs(",\n\"kept\":", out);
    put_rows(out, comparison->kept_rows);
    fputs(",\n\"answer\":", out);
    put_rows(out, comparison->answer_rows);
    fputs(",\n\"headlines\":", out);
    put_headlines(out, comparison->answer);
    fputs(",\n\"columns\":", out);
    put_columns(out, comparison->all);
    fputs(",\n\"intervals\":", out);
    put_intervals(out, study);
    fputs(",\n\"remarks\":", out);
    put_remarks(out, study);
    fputs(",\n\"notices\":[", out);
    for (int64_t i = 0; i < log->kept.texts.count; i++)
        put_cell(out, i, text_cell(log->kept.texts.items[i]));
    fputs("],\n\"orders\":", out);
    TRY(put_orders(out, comparison, &comparison->arena));
    fputs("}\n", out);
    return PNSIM_OK;
}

Status plot_write_comparison(const VariantTable *table, const Study *study, const PnsimQuery *query,
                             const NoticeLog *log, FILE *out) {
    Comparison comparison = {0};
    const Status status =
        compare(&comparison, table, study, query ? query : &(PnsimQuery){0}, log, out);
    pnsim_table_destroy(comparison.all);
    pnsim_table_destroy(comparison.kept);
    pnsim_table_destroy(comparison.answer);
    arena_free(&comparison.arena);
    return status;
}
