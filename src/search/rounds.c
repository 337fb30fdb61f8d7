/* In each round, every combination that has budget left has a batch of its machines priced. */
#include <math.h>

#include "search/search.h"

/* No size may depend on the ranks, or the answer would. */
enum { FIRST_BATCH = 24, LEAST_BATCH = 6, ROUNDS = 64, MOST_BATCH = 256 };

/* A bound takes an estimate of its own, which only a long search can spare. */
enum { LEAST_BUDGET_FOR_BOUNDS = 1000, RIVALS_KEPT = 8 };

typedef struct {
    Explorer explorer;
    RowList rows;
    int64_t room, estimates, listed;
    bool has_ended;
} Combination;

typedef struct {
    SpaceSearch *search;
    Combination *combinations;
    int64_t *points, *rows, count; /* of this round */
    Arena scratch;                 /* of this round */
} Rounds;

/* ---- What an explorer is told ---- */

/* Costs matter by their ratios. A figure that is not always positive counts as it is. */
static void read_losses(Goal goal, RowList rows, double *losses) {
    bool is_positive = true;
    for (int64_t i = 0; i < rows.count; i++)
        is_positive &= !((losses[i] = column_number(goal.column, rows.items[i])) <= 0);
    for (int64_t i = 0; i < rows.count; i++) {
        const double loss = is_positive ? log(losses[i]) : losses[i];
        losses[i] = !isfinite(loss) ? NAN : goal.high_is_best ? -loss : loss;
    }
}

/* A figure that all the machines share, such as their accuracy, leaves the choice to the next. */
static void lose_by_sort(const Standings *standings, RowList rows, double *losses) {
    for (int64_t goal = 0; goal < standings->goals.count; goal++) {
        double least = INFINITY, most = -INFINITY;
        read_losses(standings->goals.items[goal], rows, losses);
        for (int64_t i = 0; i < rows.count; i++) {
            least = fmin(least, losses[i]);
            most = fmax(most, losses[i]);
        }
        if (least < most)
            return;
    }
}

/* Each round aims at another part of the front, by the worst of the goals under random weights. */
static Status lose_by_front(Rounds *rounds, Combination *combination, double *losses) {
    const Standings *standings = &rounds->search->standings;
    enum { SHARPNESS = 6 }; /* of the norm that stands for the maximum */
    const RowList rows = combination->rows;
    RowList front = {0};
    double *own, *ends;
    TRY(ARENA_NEW(&rounds->scratch, own, rows.count));
    TRY(ARENA_NEW(&rounds->scratch, ends, standings->view->rows));
    TRY(ARENA_NEW(&rounds->scratch, front.items, rows.count));
    for (int64_t i = 0; i < rows.count; i++) {
        losses[i] = 0;
        if (standings_admits(standings, rows.items[i]))
            front.items[front.count++] = rows.items[i];
    }
    TRY(rows_keep_pareto_front(standings->view, standings->goals, &front, &rounds->scratch));
    for (int64_t goal = 0; goal < standings->goals.count; goal++) {
        double least = front.count ? INFINITY : 0, most = front.count ? -INFINITY : 0;
        const double weight = pow(-log(1 - draw_unit(&combination->explorer.draws)), 1.5);
        read_losses(standings->goals.items[goal], rows, own);
        for (int64_t i = 0; i < rows.count; i++)
            ends[rows.items[i]] = own[i];
        for (int64_t i = 0; i < front.count; i++) {
            least = fmin(least, ends[front.items[i]]);
            most = fmax(most, ends[front.items[i]]);
        }
        for (int64_t i = 0; i < rows.count; i++) {
            const double place = (own[i] - least) / (most - least + 0.05) + 0.1;
            losses[i] += pow(place < 0 ? 0 : weight * place, SHARPNESS);
        }
    }
    for (int64_t i = 0; i < rows.count; i++)
        losses[i] = pow(losses[i], 1.0 / SHARPNESS);
    return PNSIM_OK;
}

static Status list_sightings(Rounds *rounds, Combination *combination, Sighting **seen) {
    const SpaceSearch *search = rounds->search;
    const Standings *standings = &search->standings;
    const RowList rows = combination->rows;
    double *losses;
    TRY(ARENA_NEW(&rounds->scratch, *seen, rows.count));
    TRY(ARENA_NEW(&rounds->scratch, losses, rows.count));
    for (int64_t i = 0; i < rows.count; i++)
        losses[i] = NAN;
    if (search->query->pareto && standings->goals.count > 0 && rows.count > 0)
        TRY(lose_by_front(rounds, combination, losses));
    else
        lose_by_sort(standings, rows, losses);
    for (int64_t i = 0; i < rows.count; i++) {
        const int64_t row = rows.items[i];
        const Tried *tried = &search->tried[row];
        const Column *bar =
            frame_find(standings->view, tried->is_bound ? "machine.cannot_be_built" : "problem");
        (*seen)[i] = (Sighting){tried->point, losses[i], standings->matches[row].miss,
                                .is_barred = isnan(losses[i]) || column_text(bar, row),
                                .can_win = !isnan(losses[i]) && !tried->is_bound &&
                                           standings_admits(standings, row)};
    }
    return PNSIM_OK;
}

/* No machine helps a training that misses its target, or whose quality fails a condition. */
static bool is_hopeless(const SpaceSearch *search, RowList rows) {
    const Standings *standings = &search->standings;
    const Column *problems = frame_find(standings->view, "problem"),
                 *cycles = frame_find(standings->view, "cost.cycles");
    int64_t priced = 0, missed = 0, alike = 0;
    double miss = NAN;
    for (int64_t i = 0; i < rows.count; i++) {
        const int64_t row = rows.items[i];
        if (isnan(column_number(cycles, row)))
            continue;
        miss = priced++ ? miss : standings->matches[row].miss;
        missed += column_text(problems, row) &&
                  strcmp(column_text(problems, row), "missed the stop target") == 0;
        alike += miss > 0 && standings->matches[row].miss == miss;
    }
    return priced >= FIRST_BATCH &&
           (missed == priced || (alike == priced && priced / 2 >= FIRST_BATCH));
}

/* ---- Choosing a batch ---- */

static bool are_coprime(int64_t a, int64_t b) {
    return b == 0 ? a == 1 : are_coprime(b, a % b);
}

/* It spreads each batch over the space, so that the first has the figures that a query names. */
static int64_t listing_stride(int64_t count) {
    int64_t stride = count > MOST_BATCH ? (int64_t)(0.618 * (double)count) : 1;
    while (!are_coprime(count, stride))
        stride++;
    return stride;
}

static Status list_next(Rounds *rounds, Combination *combination, int64_t *points, int64_t *count) {
    const Space *space = &rounds->search->space;
    const int64_t listed = min64(MOST_BATCH, space->points_each - combination->listed);
    const int64_t stride = listing_stride(space->points_each);
    Fit *matches;
    for (int64_t i = 0; i < listed; i++)
        points[i] = space_point(space, combination->explorer.combination,
                                combination->listed++ * stride % space->points_each);
    TRY(space_match(space, space->key_conditions, points, listed, &rounds->scratch, &matches));
    for (int64_t i = 0; i < listed; i++)
        if (matches[i].truth != TRUTH_NO)
            points[(*count)++] = points[i];
    combination->has_ended = combination->listed == space->points_each;
    return PNSIM_OK;
}

static Status explore_next(Rounds *rounds, Combination *combination, bool uses_bounds,
                           int64_t *points, int64_t *count) {
    const SpaceSearch *search = rounds->search;
    const int64_t usual = clamp64(search->budget / ROUNDS, LEAST_BATCH, MOST_BATCH);
    const int64_t most = min64(combination->rows.count ? usual : max64(usual, FIRST_BATCH),
                               (search->budget - combination->estimates) / (uses_bounds ? 2 : 1));
    if (most > 0 && !(search->appraiser->trains && combination->rows.count > 0 &&
                      is_hopeless(search, combination->rows))) {
        Sighting *seen;
        TRY(list_sightings(rounds, combination, &seen));
        TRY(explorer_choose(&combination->explorer, seen, combination->rows.count, most, points,
                            count));
    }
    combination->has_ended = *count == 0;
    return PNSIM_OK;
}

static Status add_batch(Rounds *rounds, Combination *combination, bool uses_bounds) {
    SpaceSearch *search = rounds->search;
    int64_t points[MOST_BATCH] = {0}, count = 0;
    TRY(search->is_whole ? list_next(rounds, combination, points, &count)
                         : explore_next(rounds, combination, uses_bounds, points, &count));
    RowList *rows = &combination->rows;
    TRY(ARENA_RESERVE(&search->arena, rows->items, combination->room, rows->count + count));
    TRY(ARENA_RESERVE(&search->arena, search->tried, search->tried_room,
                      search->table.rows + rounds->count + count));
    for (int64_t i = 0; i < count; i++, rounds->count++) {
        const int64_t row = search->table.rows + rounds->count;
        search->tried[row] = (Tried){points[i], combination->explorer.combination, uses_bounds};
        rounds->points[rounds->count] = points[i];
        rounds->rows[rounds->count] = rows->items[rows->count++] = row;
    }
    return PNSIM_OK;
}

/* ---- Bounds ---- */

bool goal_is_bounded(Goal goal) {
    static const char *const bounded[] = {"cost.cycles",
                                          "cost.seconds",
                                          "cost.joules",
                                          "cost.area_mm2",
                                          "energy_delay",
                                          "cost.latency_seconds",
                                          "cost.per_presentation.cycles",
                                          "cost.per_presentation.seconds",
                                          "cost.per_presentation.joules"};
    for (int i = 0; i < COUNT_OF(bounded); i++)
        if (strcmp(goal.column->path, bounded[i]) == 0)
            return !goal.high_is_best;
    return goal.high_is_best && strcmp(goal.column->path, "cost.rows_per_second") == 0;
}

/* A map's searches have exact formulas, which are as quick as their bound. */
static bool may_use_bounds(const SpaceSearch *search) {
    const SweepSpec *spec = search->space.spec;
    const int timing = key_named("machine.timing");
    bool may =
        !search->is_whole && search->budget >= LEAST_BUDGET_FOR_BOUNDS &&
        search->standings.goals.count > 0 && !spec->differs[timing] &&
        !spec->shared->places[timing] &&
        (search->appraiser->trains || !frame_find(&search->table, "cost.winner_search.cycles"));
    for (int64_t goal = 0; goal < (search->query->pareto ? search->standings.goals.count : 1);
         goal++)
        may = may && goal_is_bounded(search->standings.goals.items[goal]);
    return may;
}

/* So many designs that are priced in full must beat its bound, that it cannot be printed. */
static bool is_ruled_out(const Rounds *rounds, int64_t row) {
    const SpaceSearch *search = rounds->search;
    const Standings *standings = &search->standings;
    const RowList rivals = rounds->combinations[search->tried[row].combination].rows;
    const int64_t goals = search->query->pareto ? standings->goals.count : 1;
    int64_t needed = search->query->pareto ? 1 : max64(search->query->top, RIVALS_KEPT);
    if (column_text(frame_find(standings->view, "machine.cannot_be_built"), row))
        return true;
    if (!row_is_bound(standings->view, row))
        return false;
    for (int64_t i = 0; i < rivals.count && needed > 0; i++) {
        bool beats = !search->tried[rivals.items[i]].is_bound;
        for (int64_t goal = 0; beats && goal < goals; goal++)
            beats = rows_compare((GoalList){&standings->goals.items[goal], 1}, rivals.items[i],
                                 row) < 0;
        needed -= beats && standings_admits(standings, rivals.items[i]);
    }
    return needed == 0;
}

/* ---- Rounds ---- */

static Status price(Rounds *rounds, bool is_bound) {
    SpaceSearch *search = rounds->search;
    const Commission commission = {rounds->points, rounds->count, is_bound,
                                   .done = search->estimates,
                                   .most = search->budget * search->space.combinations};
    TRY(appraiser_fill_table(search->appraiser, commission, rounds->rows, &search->table));
    search->estimates += rounds->count;
    for (int64_t i = 0; i < rounds->count; i++) {
        Tried *tried = &search->tried[rounds->rows[i]];
        tried->is_bound = is_bound;
        rounds->combinations[tried->combination].estimates++;
    }
    return standings_make(&search->standings, &search->table, search->query);
}

static Status run_round(Rounds *rounds, bool *is_last) {
    const int64_t combinations = rounds->search->space.combinations;
    const bool uses_bounds = may_use_bounds(rounds->search);
    rounds->count = 0;
    TRY(ARENA_NEW(&rounds->scratch, rounds->points, combinations * MOST_BATCH));
    TRY(ARENA_NEW(&rounds->scratch, rounds->rows, combinations * MOST_BATCH));
    *is_last = true;
    for (Combination *each = rounds->combinations; each < rounds->combinations + combinations;
         each++) {
        if (!each->has_ended)
            TRY(add_batch(rounds, each, uses_bounds));
        *is_last &= each->has_ended;
    }
    if (uses_bounds) {
        int64_t left = 0;
        TRY(price(rounds, true));
        for (int64_t i = 0; i < rounds->count; i++)
            if (!is_ruled_out(rounds, rounds->rows[i])) {
                rounds->points[left] = rounds->points[i];
                rounds->rows[left++] = rounds->rows[i];
            }
        rounds->count = left;
    }
    return price(rounds, false);
}

Status search_run(SpaceSearch *search) {
    const Space *space = &search->space;
    Rounds rounds = {.search = search};
    TRY(ARENA_NEW(&search->arena, rounds.combinations, space->combinations));
    for (int64_t i = 0; i < space->combinations;
         i++) /* They all draw alike, to be compared fairly. */
        rounds.combinations[i].explorer =
            (Explorer){space, i, .draws.seed = hash_term(0, (uint64_t)space->spec->shared->seed)};
    search->is_whole = search->budget >= space->points_each;
    Status status = PNSIM_OK;
    for (bool is_last = false; status == PNSIM_OK && !is_last;) {
        status = run_round(&rounds, &is_last);
        arena_free(&rounds.scratch);
    }
    return status;
}
