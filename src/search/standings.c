#include "search/search.h"
#include "table/derive.h"

void standings_close(Standings *standings) {
    pnsim_table_destroy(standings->view);
    arena_free(&standings->arena);
    *standings = (Standings){0};
}

Status standings_make(Standings *standings, const Frame *table, const PnsimQuery *query) {
    standings_close(standings);
    TRY(derive_view(table, &standings->view));
    if (!frame_find(table, "cost.cycles")) /* Every design has failed, so no name is known yet. */
        return ARENA_NEW(&standings->arena, standings->matches, table->rows);
    TRY(blame_option(query->pareto ? "--pareto" : "--sort",
                     table_read_goals(standings->view, query->pareto ? query->pareto : query->sort,
                                      &standings->arena, &standings->goals)));
    return blame_option("--where", where_apply(standings->view, query->where, &standings->arena,
                                               &standings->matches));
}

bool standings_admits(const Standings *standings, int64_t row) {
    return standings->matches[row].truth == TRUTH_YES &&
           row_can_win(standings->view, standings->goals, row);
}

Status search_list_winners(SpaceSearch *search, RowList *rows) {
    *rows = (RowList){0};
    TRY(ARENA_NEW(&search->arena, rows->items, search->table.rows));
    for (int64_t row = 0; row < search->table.rows; row++)
        if (!search->tried[row].is_bound && standings_admits(&search->standings, row))
            rows->items[rows->count++] = row;
    const Standings *standings = &search->standings;
    GoalList order = {.count = standings->goals.count};
    TRY(ARENA_NEW(&search->arena, order.items, order.count + 1));
    for (int64_t i = 0; i < order.count; i++)
        order.items[i] = standings->goals.items[i];
    if (search->is_whole && rows->count > 0) /* Ties then fall as they do in a listing. */
        order.items[order.count++] = (Goal){frame_find(standings->view, "index"), false};
    return rows_sort(standings->view, order, *rows, &search->arena);
}

/* Machines that share their trainings share their luck, so a rival is of another combination. */
int64_t search_runner_up(const SpaceSearch *search, RowList winners) {
    for (int64_t i = 1; search->appraiser->trains && i < winners.count; i++)
        if (search->tried[winners.items[i]].combination !=
            search->tried[*winners.items].combination)
            return winners.items[i];
    for (int64_t i = 1; i < winners.count; i++)
        if (rows_compare(search->standings.goals, *winners.items, winners.items[i]) != 0)
            return winners.items[i];
    return -1;
}
