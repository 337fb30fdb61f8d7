/*
 * It draws candidates, most of them near the best designs so far, and takes those whose expected
 * improvement is highest once their chance to meet the conditions is counted.
 */
#include "search/explorer.h"

#include <math.h>
#include <stdlib.h>

enum { CANDIDATES = 1024, ELITE = 12, REPAIR_STEPS = 64, ATTEMPTS = 4, FEWEST_TO_FIT = 12 };

typedef struct {
    int64_t point;
    Position position;
    Guess guess;
    double chance;    /* that it can win */
    double *whitened; /* as surrogate_guess gives it, and then one more for each point chosen */
    bool is_chosen, is_neighbour;
} Candidate;

typedef struct {
    Explorer *explorer;
    const Space *space;
    Sighting *seen; /* with the best first */
    int64_t seen_count;
    int64_t *taken, slots; /* a set of points, each plus one, by open addressing */
    int64_t *points, count;
    Arena arena;
} Choice;

static int tier_of(const Sighting *sighting) {
    return sighting->can_win || (!sighting->is_barred && sighting->miss <= 0) ? 0
           : !sighting->is_barred                                             ? 1
                                                                              : 2;
}

static int compare_sightings(const void *left, const void *right) {
    const Sighting *a = left, *b = right;
    if (tier_of(a) != tier_of(b))
        return tier_of(a) - tier_of(b);
    if (tier_of(a) > 0 && fmax(a->miss, 0) != fmax(b->miss, 0))
        return a->miss < b->miss ? -1 : 1;
    const double first = isnan(a->loss) ? INFINITY : a->loss,
                 second = isnan(b->loss) ? INFINITY : b->loss;
    return first != second ? (first > second) - (first < second)
                           : (a->point > b->point) - (a->point < b->point);
}

/* Says whether the point is new. */
static bool take(Choice *choice, int64_t point) {
    int64_t slot = (int64_t)(hash_term(0, (uint64_t)point) % (uint64_t)choice->slots);
    while (choice->taken[slot] && choice->taken[slot] != point + 1)
        slot = (slot + 1) % choice->slots;
    const bool is_new = !choice->taken[slot];
    choice->taken[slot] = point + 1;
    return is_new;
}

/* ---- Candidates ---- */

/* One of the best, or the best that shares one key with some good design, which keeps variety. */
static int64_t draw_elite(Choice *choice) {
    Draws *draws = &choice->explorer->draws;
    if (choice->seen_count > MOST_KNOWN && draw_below(draws, 2)) {
        const Dimension *dimension =
            &choice->space->dimensions[draw_below(draws, choice->space->count)];
        const int64_t value =
            coordinate(dimension, choice->seen[draw_below(draws, choice->seen_count / 4)].point);
        const Sighting *best = choice->seen;
        while (coordinate(dimension, best->point) != value)
            best++;
        return best->point;
    }
    const double place = draw_unit(draws) * draw_unit(draws);
    return choice->seen[(int64_t)(place * (double)min64(choice->seen_count, ELITE))].point;
}

static int64_t draw_candidate(Choice *choice) {
    const Space *space = choice->space;
    Draws *draws = &choice->explorer->draws;
    const double kind = draw_unit(draws);
    if (choice->seen_count < FEWEST_TO_FIT || kind < 0.15)
        return space_draw(space, space_point(space, choice->explorer->combination, 0), draws);
    int64_t point = kind < 0.5 ? choice->seen->point : draw_elite(choice);
    if (kind > 0.4 && kind < 0.6)
        return space_trade(space, point, draws);
    if (kind > 0.85) {
        const int64_t other = draw_elite(choice);
        for (const Dimension *each = space->dimensions; each < space->dimensions + space->count;
             each++)
            if (draw_below(draws, 2))
                point = moved_to(each, point, coordinate(each, other));
    }
    do
        point = space_step(space, point, draws);
    while (draw_unit(draws) < 0.6);
    return point;
}

/* Takes one step from each point that fails the conditions on keys, unless it then fails by more.
 */
static Status repair(Choice *choice, int64_t *points, Fit *matches, Arena *scratch) {
    const Space *space = choice->space;
    int64_t tried[CANDIDATES];
    Fit *found;
    for (int i = 0; i < CANDIDATES; i++)
        tried[i] = matches[i].truth == TRUTH_NO
                       ? space_step(space, points[i], &choice->explorer->draws)
                       : points[i];
    TRY(space_match(space, space->key_conditions, tried, CANDIDATES, scratch, &found));
    for (int i = 0; i < CANDIDATES; i++)
        if (found[i].miss <= matches[i].miss) {
            points[i] = tried[i];
            matches[i] = found[i];
        }
    return PNSIM_OK;
}

static Status draw_candidates(Choice *choice) {
    const Space *space = choice->space;
    int64_t points[CANDIDATES];
    Fit *matches;
    for (int i = 0; i < CANDIDATES; i++)
        points[i] = draw_candidate(choice);
    TRY(space_match(space, space->key_conditions, points, CANDIDATES, &choice->arena, &matches));
    for (int step = 0; *space->key_conditions && step < REPAIR_STEPS; step++)
        TRY(repair(choice, points, matches, &choice->arena));
    for (int i = 0; i < CANDIDATES; i++)
        if (matches[i].truth != TRUTH_NO && take(choice, points[i]))
            choice->points[choice->count++] = points[i];
    return PNSIM_OK;
}

/* ---- Choosing among them ---- */

static double normal_below(double z) {
    return erfc(-z * M_SQRT1_2) / 2;
}

static double value_of(const Sighting *sighting, int surrogate) {
    if (surrogate == OF_BARS)
        return sighting->is_barred ? 1 : -1;
    return surrogate == OF_LOSS || isnan(sighting->loss) ? sighting->loss : sighting->miss;
}

/* Where there are too many to know, it knows the best, and an even sample of the others. */
static void fit(Choice *choice, int which, Surrogate *surrogate) {
    const int64_t count = choice->seen_count, best = MOST_KNOWN / 2;
    surrogate->space = choice->space;
    surrogate->count = 0;
    for (int64_t i = 0; i < min64(count, MOST_KNOWN); i++) {
        const int64_t at = i < best || count <= MOST_KNOWN
                               ? i
                               : best + (i - best) * (count - best) / (MOST_KNOWN - best);
        surrogate_add(surrogate, choice->seen[at].point, value_of(&choice->seen[at], which));
    }
    surrogate_fit(surrogate, &choice->explorer->relevances[which]);
}

static void weigh_chances(Choice *choice, int which, Surrogate *surrogate, Candidate *candidates) {
    bool some_fail = false;
    for (int64_t i = 0; i < choice->seen_count; i++)
        some_fail |= value_of(&choice->seen[i], which) > 0;
    if (!some_fail)
        return;
    fit(choice, which, surrogate);
    for (Candidate *each = candidates; each < candidates + choice->count; each++) {
        const Guess guess = surrogate_guess(surrogate, &each->position, each->whitened);
        each->chance *= normal_below(-guess.mean / sqrt(guess.unexplained * surrogate->variance));
    }
}

/* Until some design can win, only the chance counts. */
static double promise_of(const Choice *choice, const Surrogate *losses,
                         const Candidate *candidate) {
    if (tier_of(choice->seen) > 0)
        return candidate->chance * sqrt(candidate->guess.unexplained);
    const double spread = sqrt(candidate->guess.unexplained * losses->variance);
    const double z = (choice->seen->loss - candidate->guess.mean) / spread;
    return candidate->chance * spread * (z * normal_below(z) + exp(-z * z / 2) / sqrt(2 * M_PI));
}

/* A point that is about to be priced leaves less to learn from those near it. */
static void expect(const Choice *choice, const Surrogate *losses, Candidate *candidates,
                   const Candidate *chosen, int64_t known) {
    const double spread = sqrt(chosen->guess.unexplained);
    for (Candidate *each = candidates; each < candidates + choice->count; each++) {
        if (each->is_chosen)
            continue;
        double shared = surrogate_correlation(losses, &each->position, &chosen->position);
        for (int64_t i = 0; i < known; i++)
            shared -= each->whitened[i] * chosen->whitened[i];
        each->whitened[known] = shared / spread;
        each->guess.unexplained =
            fmax(each->guess.unexplained - shared * shared / (spread * spread), 1e-6);
    }
}

static bool is_neighbour(const Space *space, int64_t a, int64_t b) {
    int differences = 0;
    for (const Dimension *each = space->dimensions; each < space->dimensions + space->count; each++)
        differences += coordinate(each, a) != coordinate(each, b);
    return differences == 1;
}

/* The surrogate is smooth and prices are not, so every fourth point changes one key of the best. */
static Candidate *most_promising(const Choice *choice, const Surrogate *losses,
                                 Candidate *candidates, int64_t turn) {
    Candidate *best = NULL;
    double most = 0;
    for (Candidate *each = candidates; each < candidates + choice->count; each++) {
        if (each->is_chosen)
            continue;
        const double promise =
            promise_of(choice, losses, each) * (turn % 4 == 3 && each->is_neighbour ? 1e100 : 1);
        if (!best || promise > most) {
            best = each;
            most = promise;
        }
    }
    return best;
}

static Status choose_best(Choice *choice, int64_t count, int64_t *points) {
    Surrogate *surrogate;
    Candidate *candidates;
    double *room;
    TRY(ARENA_NEW(&choice->arena, surrogate, 1));
    TRY(ARENA_NEW(&choice->arena, candidates, choice->count));
    TRY(ARENA_NEW(&choice->arena, room, choice->count * (MOST_KNOWN + count)));
    for (int64_t i = 0; i < choice->count; i++)
        candidates[i] = (Candidate){
            choice->points[i], position_of(choice->space, choice->points[i]), .chance = 1,
            .whitened = room + i * (MOST_KNOWN + count),
            .is_neighbour = is_neighbour(choice->space, choice->points[i], choice->seen->point)};
    weigh_chances(choice, OF_MISS, surrogate, candidates);
    weigh_chances(choice, OF_BARS, surrogate, candidates);
    fit(choice, OF_LOSS, surrogate);
    for (Candidate *each = candidates; each < candidates + choice->count; each++)
        each->guess = surrogate_guess(surrogate, &each->position, each->whitened);
    for (int64_t turn = 0; turn < count; turn++) {
        Candidate *chosen = most_promising(choice, surrogate, candidates, turn);
        chosen->is_chosen = true;
        points[turn] = chosen->point;
        expect(choice, surrogate, candidates, chosen, surrogate->count + turn);
    }
    return PNSIM_OK;
}

static Status choose(Choice *choice, const Sighting *seen, int64_t most, int64_t *points,
                     int64_t *chosen) {
    choice->slots = 2 * (choice->seen_count + (int64_t)ATTEMPTS * CANDIDATES) + 1;
    TRY(ARENA_NEW(&choice->arena, choice->taken, choice->slots));
    TRY(ARENA_NEW(&choice->arena, choice->points, (int64_t)ATTEMPTS * CANDIDATES));
    TRY(ARENA_NEW(&choice->arena, choice->seen, choice->seen_count));
    for (int64_t i = 0; i < choice->seen_count; i++) {
        choice->seen[i] = seen[i];
        take(choice, seen[i].point);
    }
    qsort(choice->seen, (size_t)choice->seen_count, sizeof *seen, compare_sightings);
    for (int attempt = 0; attempt < ATTEMPTS && choice->count < most; attempt++)
        TRY(draw_candidates(choice));
    *chosen = min64(most, choice->count);
    if (choice->seen_count >= FEWEST_TO_FIT && choice->count > most) {
        /* A long search has outgrown its surrogate, so it also prices some just as they were drawn.
         */
        const int64_t drawn = choice->seen_count / 2 > MOST_KNOWN ? most / 2 : 0;
        memcpy(points, choice->points, (size_t)drawn * sizeof *points);
        choice->points += drawn;
        choice->count -= drawn;
        return choose_best(choice, most - drawn, points + drawn);
    }
    memcpy(points, choice->points, (size_t)*chosen * sizeof *points);
    return PNSIM_OK;
}

Status explorer_choose(Explorer *explorer, const Sighting *seen, int64_t count, int64_t most,
                       int64_t *points, int64_t *chosen) {
    Choice choice = {explorer, explorer->space, .seen_count = count};
    const Status status = choose(&choice, seen, most, points, chosen);
    arena_free(&choice.arena);
    return status;
}
