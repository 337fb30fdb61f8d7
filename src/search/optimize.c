/* Takes a search from its config to its answer. */
#include <unistd.h>

#include "config/targets.h"
#include "run/estimate.h"
#include "run/output.h"
#include "search/search.h"
#include "study/idle_axes.h"
#include "study/variants.h"

enum { SAMPLE = 2048, PROBES = 32, ROWS_SHOWN = 5, MOST_COMBINATIONS = 1000 };

/* The default budget is a twentieth of the space, within these limits on the whole search. */
enum { LEAST_BUDGET = 200, MOST_ESTIMATED = 10000, MOST_TRAINED = 1000 };

typedef struct {
    const PnsimSearch *asked;
    const PnsimJob *job;
    Transport world;
    SweepSpec spec;
    Appraiser appraiser;
    Journal journal; /* holds the claim on the output */

    /* On rank 0. */
    PnsimQuery query; /* with its conditions split, so that each can bind or be tested on keys */
    SpaceSearch search;
    Provenance inputs;
    Outcomes outcomes;
    Frame *answer;
    Summary *findings;
} Optimization;

/* ---- Before the search, on rank 0 ---- */

static Status check_request(const Optimization *whole) {
    const PnsimQuery *query = &whole->asked->query;
    if (!query->sort && !query->pareto)
        return INVALID("say what to optimize, with --sort FIGURE or --pareto A,B");
    if (query->baseline)
        return INVALID("a search takes no --baseline, since it may never price that design");
    if (query->pareto && !strchr(query->pareto, ','))
        return INVALID("--pareto: give two or more figures, as in cost.joules,cost.seconds");
    if (query->best_over && !query->sort)
        return INVALID("--best-over: add --sort FIGURE, to say which value of the key is the best");
    if (whole->job->resume)
        return INVALID("a search cannot resume");
    if (whole->job->output && !whole->job->force && access(whole->job->output, F_OK) == 0)
        return INVALID("%s exists: give --force to replace it", whole->job->output);
    if (whole->spec.axis_count == 0 && !whole->spec.named)
        return INVALID("there is nothing to search; add --vary KEY=A,B,C");
    return PNSIM_OK;
}

/* Inference is always the cheaper, but it is another job. --best-over says what is to compete. */
static Status check_one_task(const SweepSpec *sample, const PnsimQuery *query) {
    if (query->best_over || !sample->differs[key_named("machine.task")])
        return PNSIM_OK;
    bool has_task[2] = {false, false};
    for (int64_t i = 0; i < sample->variants; i++) {
        Config *config = NULL;
        const Status status = sweep_spec_config(sample, i, &config);
        if (status == PNSIM_OK)
            has_task[machine_learns(&config->machine)] = true;
        config_destroy(config);
        TRY(status);
        if (has_task[false] && has_task[true])
            return INVALID(
                "machine.task: training and inference are different jobs, so they cannot "
                "compete; name the other keys in --best-over for the best design of each");
    }
    return PNSIM_OK;
}

/* Says whether an estimate would leave something out. */
static Status probe(Evaluator *evaluator, Config *config, bool *has_worked, bool *needs_training) {
    *needs_training |= config_targets(config).count > 0;
    Summary *summary;
    TRY(config_assign(config, "a bound", "machine.timing", "bound"));
    const Status status =
        estimate_with(config, (DataLoader){evaluator_load_data, evaluator}, &summary);
    notice_redirect((NoticeHandler){0}); /* The others would repeat the first one's. */
    if (status != PNSIM_OK)
        return status == PNSIM_INVALID && !evaluator->is_refused ? PNSIM_OK : status;
    *has_worked = true;
    *needs_training |= summary_find(summary, "cost.data_dependent_phases") ||
                       summary_find(summary, "cost.winners") ||
                       summary_number(summary_find(summary, "faults.lost_nodes")) > 0;
    summary_destroy(summary);
    return PNSIM_OK;
}

static Status decide_on_training(Optimization *whole, const SweepSpec *sample) {
    const Space *space = &whole->search.space;
    bool *trains = &whole->appraiser.trains, has_worked = false;
    *trains = whole->job->output || whole->asked->space.seeds > 0;
    for (int i = 0; i < space->count; i++)
        *trains |= space->dimensions[i].learns;
    Evaluator evaluator = {sample, .cache = {KEPT_SCHEMAS, .has_no_rows = true}};
    const NoticeHandler callers = notice_redirect((NoticeHandler){0});
    notice_redirect(callers);
    Status status = PNSIM_OK;
    for (int64_t i = 0;
         status == PNSIM_OK && !*trains && i < (has_worked ? PROBES : sample->variants / 8); i++) {
        Config *config = NULL;
        status = sweep_spec_config(sample, i, &config);
        if (status == PNSIM_OK)
            status = probe(&evaluator, config, &has_worked, trains);
        config_destroy(config);
    }
    notice_redirect(callers);
    data_cache_close(&evaluator.cache);
    return status;
}

static Status set_budget(Optimization *whole) {
    SpaceSearch *search = &whole->search;
    const int64_t combinations = search->space.combinations, each = search->space.points_each;
    if (combinations > MOST_COMBINATIONS)
        return INVALID("%" PRId64
                       " combinations of learning keys, and of keys outside --best-over, "
                       "would each need a search, but the limit is 1,000",
                       combinations);
    const int64_t most = (whole->appraiser.trains ? MOST_TRAINED : MOST_ESTIMATED) / combinations;
    const int64_t usual =
        min64(max64(min64(each / 20, most), LEAST_BUDGET), MOST_VARIANTS / combinations);
    search->budget = min64(whole->asked->budget > 0 ? whole->asked->budget : usual, each);
    if (search->budget > MOST_VARIANTS / combinations)
        return INVALID("--budget: a search may make up to 100,000 estimates in all");
    if (whole->spec.seeds > MOST_RUNS / MOST_COMBINATIONS)
        return INVALID("a search may have up to 1,000 seeds");
    whole->appraiser.combinations = combinations;
    return PNSIM_OK;
}

static Status prepare(Optimization *whole) {
    SpaceSearch *search = &whole->search;
    TRY(check_request(whole));
    TRY(where_split(whole->query.where, &search->arena, &whole->query.where));
    TRY(space_open(&search->space, &whole->spec, search->query));
    int64_t *points;
    Draws draws = {0};
    TRY(ARENA_NEW(&search->arena, points, SAMPLE));
    for (int64_t i = 0; i < SAMPLE; i++)
        points[i] = draw_below(&draws, whole->spec.space);
    const SweepSpec sample = sweep_spec_of_points(whole->spec, points, SAMPLE);
    TRY(sweep_spec_check_idle_keys(&sample, false));
    TRY(check_one_task(&sample, search->query));
    TRY(decide_on_training(whole, &sample));
    TRY(set_budget(whole));
    return whole->job->output ? sweep_spec_list_inputs(&sample, &whole->inputs) : PNSIM_OK;
}

/* ---- After it, on rank 0 ---- */

static Status copy_rows(const Frame *table, RowList rows, Frame *copy) {
    for (int64_t i = 0; i < table->count; i++) {
        Column *column;
        TRY(frame_borrow(copy, table->columns[i], &column));
        TRY(ARENA_NEW(&copy->arena, column->cells, rows.count));
        for (int64_t row = 0; row < rows.count; row++)
            column->cells[row] = table->columns[i]->cells[rows.items[row]];
    }
    return PNSIM_OK;
}

static Status list_best_of_each(SpaceSearch *search, RowList winners, RowList *best) {
    bool *is_listed;
    *best = (RowList){0};
    TRY(ARENA_NEW(&search->arena, is_listed, search->space.combinations));
    TRY(ARENA_NEW(&search->arena, best->items, search->space.combinations));
    for (int64_t i = 0; i < winners.count; i++) {
        bool *listed = &is_listed[search->tried[winners.items[i]].combination];
        if (!*listed)
            best->items[best->count++] = winners.items[i];
        *listed = true;
    }
    return PNSIM_OK;
}

/* Unless the query says more, it shows the best few, or the best machine of each combination. */
static Status choose_shown(Optimization *whole, PnsimQuery *query, RowList *rows) {
    SpaceSearch *search = &whole->search;
    *rows = whole->outcomes.winners;
    if (query->pareto || query->best_over || query->top != 0)
        return PNSIM_OK;
    if (search->space.combinations > 1)
        return list_best_of_each(search, *rows, rows);
    query->top = ROWS_SHOWN;
    return PNSIM_OK;
}

/* Of all the designs that were tried, some nearly always fail. Only those in the answer matter. */
static void show_any_failures(Frame *designs) {
    Column *failed = frame_find(designs, "failed");
    for (int64_t row = 0; failed && row < designs->rows; row++)
        failed->is_headline |= column_number(failed, row) > 0;
}

/* Gives the answer, and after training also its rows in the search's table. */
static Status answer(Optimization *whole, RowList *shown) {
    SpaceSearch *search = &whole->search;
    PnsimQuery query = *search->query;
    RowList rows;
    TRY(choose_shown(whole, &query, &rows));
    *shown = (RowList){0};
    TRY(ARENA_NEW(&search->arena, shown->items, rows.count + search->space.combinations + 2));
    Frame candidates = {.rows = rows.count, .is_sample = true}, *plain = NULL;
    Status status = copy_rows(&search->table, rows, &candidates);
    show_any_failures(&candidates);
    if (status == PNSIM_OK)
        status = pnsim_table_query(&candidates, rows.count > 0 ? &query : &(PnsimQuery){0},
                                   &whole->answer);
    query.columns = "index";
    const NoticeHandler callers = notice_redirect((NoticeHandler){0});
    if (status == PNSIM_OK && rows.count > 0 && whole->appraiser.trains)
        status = pnsim_table_query(&candidates, &query, &plain);
    notice_redirect(callers);
    for (int64_t row = 0; plain && row < plain->rows; row++)
        for (int64_t i = 0; i < rows.count; i++)
            if (search->tried[rows.items[i]].point == frame_find(plain, "index")->cells[row].count)
                shown->items[shown->count++] = rows.items[i];
    pnsim_table_destroy(plain);
    arena_free(&candidates.arena);
    return status;
}

/* The study has what is shown, the runner-up, and a machine of every combination that was trained.
 */
static Status list_studied(Optimization *whole, RowList *rows) {
    SpaceSearch *search = &whole->search;
    const RowList winners = whole->outcomes.winners;
    RowList all;
    bool *has_one;
    TRY(ARENA_NEW(&search->arena, has_one, search->space.combinations));
    for (int i = 0; i < 2 && winners.count > 0; i++)
        rows_add_once(rows, i == 0 ? *winners.items : search_runner_up(search, winners));
    for (int64_t i = 0; i < rows->count; i++)
        has_one[search->tried[rows->items[i]].combination] = true;
    TRY(rows_of_table(&search->table, &search->arena, &all));
    TRY(rows_sort(search->standings.view, search->standings.goals, all, &search->arena));
    for (int64_t i = 0; i < winners.count + all.count; i++) {
        const int64_t row = i < winners.count ? winners.items[i] : all.items[i - winners.count];
        if (!has_one[search->tried[row].combination])
            rows->items[rows->count++] = row;
        has_one[search->tried[row].combination] = true;
    }
    return PNSIM_OK;
}

/* A report ranks by its own query, and so may name a design that this one turned down. */
static Status note_query(const PnsimQuery *query, Study *study) {
    Arena *arena = &study->arena;
    const char *const options[][2] = {
        {"best-over", query->best_over}, {"pareto", query->pareto}, {"sort", query->sort}};
    const char *text = "to rank these designs as their search did, give";
    for (const char *const *where = query->where; text && where && *where; where++)
        text = arena_format(arena, "%s --where '%s'", text, *where);
    for (int i = 0; text && i < COUNT_OF(options); i++)
        if (options[i][1])
            text = arena_format(arena, "%s --%s '%s'", text, options[i][0], options[i][1]);
    TextList notices = {.count = study->notices.count + 1};
    TRY(ARENA_NEW(arena, notices.items, notices.count));
    for (int64_t i = 0; i < notices.count; i++)
        notices.items[i] = i < study->notices.count ? study->notices.items[i] : text;
    study->notices = notices;
    return arena_status(arena);
}

static Status make_study(Optimization *whole) {
    SpaceSearch *search = &whole->search;
    RowList *rows = &whole->outcomes.studied;
    int64_t *points;
    Member *members;
    Digests *digests;
    TRY(list_studied(whole, rows));
    TRY(ARENA_NEW(&search->arena, points, rows->count));
    TRY(ARENA_NEW(&search->arena, members, rows->count));
    TRY(ARENA_NEW(&search->arena, digests, rows->count));
    for (int64_t i = 0; i < rows->count; i++)
        points[i] = search->tried[rows->items[i]].point;
    const SweepSpec spec = sweep_spec_of_points(whole->spec, points, rows->count);
    TRY(study_create(&whole->outcomes.study));
    TRY(variants_check(&spec, whole->outcomes.study, members, digests));
    const Commission commission = {points, rows->count, .done = search->estimates,
                                   .most = search->estimates, .must_finish = true};
    TRY(appraiser_fill_study(&whole->appraiser, commission, whole->outcomes.study));
    if (!whole->job->output)
        return PNSIM_OK;
    TRY(note_query(&whole->asked->query, whole->outcomes.study));
    return study_save(whole->outcomes.study, &whole->inputs, whole->job->output);
}

/* Only now is every figure known, and a misspelt column must not cost the trainings. */
static Status answer_and_save(Optimization *whole) {
    const Status answered = answer(whole, &whole->outcomes.studied);
    const bool has_study = whole->appraiser.trains && whole->search.table.rows > 0;
    if (answered != PNSIM_INVALID || !has_study || !whole->job->output) {
        TRY(answered);
        return has_study ? make_study(whole) : PNSIM_OK;
    }
    char refusal[MESSAGE_BYTES];
    snprintf(refusal, sizeof refusal, "%s", pnsim_error());
    TRY(make_study(whole));
    return INVALID("%s (the best designs are in %s)", refusal, whole->job->output);
}

static Status check_some_work(const SpaceSearch *search) {
    const Frame *table = &search->table;
    if (table->rows == 0 || frame_find(table, "cost.cycles"))
        return PNSIM_OK;
    return INVALID("all %" PRId64 " designs that were tried %s (in the variant %s)", table->rows,
                   column_text(frame_find(table, "problem"), 0),
                   column_text(frame_find(table, "variant"), 0));
}

static Status lead(Optimization *whole) {
    SpaceSearch *search = &whole->search;
    Outcomes *outcomes = &whole->outcomes;
    Status status = search_run(search);
    if (status == PNSIM_INTERRUPTED && !frame_find(&search->table, "cost.cycles")) {
        error_set("stopped before any design was priced");
        return status;
    }
    if (status != PNSIM_INTERRUPTED)
        TRY(status);
    outcomes->has_finished = status == PNSIM_OK;
    TRY(check_some_work(search));
    TRY(search_list_winners(search, &outcomes->winners));
    TRY(answer_and_save(whole));
    if (!(whole->findings = summary_create()))
        return PNSIM_FAILED;
    status = search_judge(search, outcomes, whole->findings);
    if (status != PNSIM_INTERRUPTED && (status != PNSIM_OK || outcomes->has_finished))
        return status;
    error_set("stopped early; these are the best designs so far");
    return PNSIM_INTERRUPTED;
}

/* ---- On every rank ---- */

static Status run(Optimization *whole) {
    Transport *world = &whole->world;
    Appraiser *appraiser = &whole->appraiser;
    TRY(transport_agree(world, sweep_spec_read_space(&whole->asked->space, &whole->spec)));
    TRY(transport_agree(world, world->rank == 0 ? prepare(whole) : PNSIM_OK));
    if (whole->job->output)
        TRY(output_claim(world, &whole->inputs, whole->job, &whole->journal, &(bool){0}));
    transport_broadcast(world, 0, &appraiser->trains, sizeof appraiser->trains);
    transport_broadcast(world, 0, &appraiser->combinations, sizeof appraiser->combinations);
    /* A training keeps its rows, so none may leave the cache. */
    appraiser->evaluator.cache =
        appraiser->trains ? (DataCache){.most = 2 * appraiser->combinations * whole->spec.seeds}
                          : (DataCache){KEPT_SCHEMAS, .has_no_rows = true};
    if (world->rank > 0) {
        appraiser_serve(appraiser);
        return transport_agree(world, PNSIM_OK);
    }
    const Status status = lead(whole);
    appraiser_dismiss(appraiser);
    return transport_agree(world, status);
}

PnsimStatus pnsim_optimize(const PnsimSearch *search, const PnsimJob *job, MPI_Comm comm,
                           PnsimTable **designs, PnsimSummary **findings) {
    Optimization whole = {.asked = search, .job = job, .query = search->query};
    *designs = NULL;
    *findings = NULL;
    TRY(transport_open(&comm, &whole.world));
    whole.appraiser = (Appraiser){&whole.world, job->watcher, .evaluator.spec = &whole.spec};
    whole.search =
        (SpaceSearch){&whole.query, .appraiser = &whole.appraiser, .table.is_sample = true};
    const Status status = run(&whole);
    if (whole.findings && (status == PNSIM_OK || status == PNSIM_INTERRUPTED)) {
        *designs = whole.answer;
        *findings = whole.findings;
    } else {
        pnsim_table_destroy(whole.answer);
        summary_destroy(whole.findings);
    }
    pnsim_study_destroy(whole.outcomes.study);
    standings_close(&whole.search.standings);
    space_close(&whole.search.space);
    arena_free(&whole.search.table.arena);
    arena_free(&whole.search.arena);
    arena_free(&whole.inputs.arena);
    appraiser_close(&whole.appraiser);
    journal_close(&whole.journal);
    sweep_spec_close(&whole.spec);
    transport_close(&whole.world);
    return status;
}
