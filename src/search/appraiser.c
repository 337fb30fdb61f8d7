#include "search/appraiser.h"

#include "base/hash.h"
#include "config/value.h"
#include "run/estimate.h"
#include "study/variants.h"
#include "transport/cancel.h"

enum { SPARE_TRAININGS = 1024, DISMISSED = -1 };

/* The rows that one rank has made, end to end, and on rank 0 those of all. */
typedef struct {
    char *own;
    int64_t bytes, room;
    const Row **runs; /* point by point, and seed by seed */
    Arena arena;
} MadeRows;

static int64_t seeds_of(const Appraiser *appraiser) {
    return appraiser->trains ? appraiser->evaluator.spec->seeds : 1;
}

static int64_t aligned_bytes(const Row *row) {
    return round_up(row->bytes, sizeof(int64_t));
}

/* ---- One rank's share ---- */

/* The preset and the technology may give the constant its value. */
static Status scale_constant(const Commission *commission, Config *config) {
    const Key *key = key_at(commission->constant);
    Design design = {0};
    Status status = design_begin(&design, config);
    const double value = status == PNSIM_OK ? *(const double *)value_field(design.config, key) : 0;
    char text[REAL_TEXT_BYTES];
    if (value > 0 && config_uses(design.config, key))
        status = config_assign(config, "a test of the constants", key->name,
                               real_to_text(value * commission->factor, text));
    design_destroy(&design);
    return status;
}

static Status apply_commission(const Commission *commission, Config *config) {
    config->record.winners = false;
    if (commission->is_bound)
        TRY(config_assign(config, "a bound", "machine.timing", "bound"));
    return commission->factor > 0 ? scale_constant(commission, config) : PNSIM_OK;
}

static bool is_told_to_stop(int64_t done, int64_t most, void *context) {
    (void)done, (void)most;
    const Appraiser *appraiser = context;
    const PnsimWatcher *watcher = &appraiser->watcher;
    return watcher->call && !appraiser->commission.must_finish &&
           watcher->call(appraiser->commission.done, appraiser->commission.most, watcher->context);
}

/* The spare places are for machines that change the weights, and so need trainings of their own. */
static int64_t training_room(const Appraiser *appraiser) {
    return appraiser->combinations * seeds_of(appraiser) + SPARE_TRAININGS;
}

static Status find_training(Appraiser *appraiser, uint64_t identity, KeptTraining **training) {
    const int64_t room = training_room(appraiser);
    if (!appraiser->trainings)
        TRY(ARENA_NEW(&appraiser->arena, appraiser->trainings, room));
    for (int64_t i = 0; i < min64(appraiser->trained, room); i++)
        if ((*training = &appraiser->trainings[i])->identity == identity)
            return PNSIM_OK;
    *training = &appraiser->trainings[appraiser->trained++ % room];
    training_close(*training);
    (*training)->identity = identity;
    return PNSIM_OK;
}

static Status make_row(Appraiser *appraiser, const Config *config, uint64_t identity, Row *row) {
    Evaluator *evaluator = &appraiser->evaluator;
    if (appraiser->trains) {
        KeptTraining *training;
        TRY(find_training(appraiser, identity, &training));
        return training_price(training, evaluator, config,
                              &(PnsimWatcher){is_told_to_stop, appraiser}, row);
    }
    Summary *summary;
    TRY(estimate_with(config, (DataLoader){evaluator_load_data, evaluator}, &summary));
    row_of_estimate(row, row->run, summary);
    summary_destroy(summary);
    return PNSIM_OK;
}

static Status add_row(Appraiser *appraiser, const Config *config, uint64_t identity, int64_t run,
                      MadeRows *rows) {
    TRY(cancel_check());
    if (is_told_to_stop(0, 0, appraiser))
        return PNSIM_INTERRUPTED;
    TRY(ARENA_RESERVE(&rows->arena, rows->own, rows->room, rows->bytes + (int64_t)sizeof(Row)));
    Row *row = (Row *)(rows->own + rows->bytes);
    row->run = run;
    const Status status = make_row(appraiser, config, identity, row);
    if (status == PNSIM_INVALID && !appraiser->evaluator.is_refused)
        row_of_failure(row, run);
    else
        TRY(status);
    rows->bytes += aligned_bytes(row);
    return PNSIM_OK;
}

/* A design that cannot even begin fails again in its turn, which gives it its row. */
static Status number_learning(Appraiser *appraiser, const Config *config, int32_t *number) {
    Design design = {0};
    char text[HASH_TEXT_BYTES];
    const bool begins = design_begin(&design, config) == PNSIM_OK;
    hash_to_text(begins ? variant_learning(appraiser->evaluator.spec, design.config) : 1, text);
    design_destroy(&design);
    return dictionary_add(&appraiser->learnings, span_of(text), &appraiser->arena, number);
}

/* Each training stays with one rank. Ranks that are left over repeat it, to share its machines. */
static Status add_runs(Appraiser *appraiser, int64_t place, Config *config, MadeRows *rows) {
    const Transport *world = appraiser->world;
    const int64_t seeds = seeds_of(appraiser);
    const int64_t copies = max64(1, world->ranks / (appraiser->combinations * seeds));
    int32_t learning = 0;
    TRY(apply_commission(&appraiser->commission, config));
    if (!appraiser->trains)
        return add_row(appraiser, config, 0, place, rows);
    TRY(number_learning(appraiser, config, &learning));
    for (int64_t seed = 0; seed < seeds; seed++, config->seed++) {
        const int64_t training = learning * seeds + seed;
        if ((training * copies + place % copies) % world->ranks == world->rank)
            TRY(add_row(appraiser, config, (uint64_t)training, place * seeds + seed, rows));
    }
    return PNSIM_OK;
}

static Status make_own_rows(Appraiser *appraiser, MadeRows *rows) {
    const Transport *world = appraiser->world;
    Commission *commission = &appraiser->commission;
    const NoticeHandler callers = notice_redirect((NoticeHandler){0});
    Status status = PNSIM_OK;
    for (int64_t place = 0; status == PNSIM_OK && place < commission->count; place++) {
        Config *config = NULL;
        commission->done += commission->done < commission->most;
        if (!appraiser->trains && place % world->ranks != world->rank)
            continue;
        status = sweep_spec_config(appraiser->evaluator.spec, commission->points[place], &config);
        if (status == PNSIM_OK)
            status = add_runs(appraiser, place, config, rows);
        config_destroy(config);
    }
    notice_redirect(callers);
    return status;
}

/* ---- All ranks ---- */

static Status gather(Appraiser *appraiser, MadeRows *rows) {
    Transport *world = appraiser->world;
    const int64_t runs = appraiser->commission.count * seeds_of(appraiser);
    int64_t *offsets;
    char *all = NULL;
    TRY(transport_agree(world, ARENA_NEW(&rows->arena, offsets, world->ranks + 1)));
    offsets[world->rank + 1] = rows->bytes;
    transport_share_equal(world, offsets + 1, sizeof *offsets);
    for (int rank = 0; rank < world->ranks; rank++)
        offsets[rank + 1] += offsets[rank];
    if (offsets[world->ranks] > INT32_MAX)
        return INVALID(
            "one round of this search has over 2 GiB of figures; use fewer seeds or combinations");
    if (world->rank == 0) {
        all = arena_alloc(&rows->arena, offsets[world->ranks] + (int64_t)sizeof(Row), 1);
        rows->runs = arena_alloc(&rows->arena, runs, sizeof(Row *));
    }
    TRY(transport_agree(world, arena_status(&rows->arena)));
    transport_gather(world, rows->own, all, offsets);
    for (int64_t at = 0; all && at < offsets[world->ranks];) {
        const Row *row = (const Row *)(all + at);
        rows->runs[row->run] = row;
        at += aligned_bytes(row);
    }
    return PNSIM_OK;
}

/* Collective, once every rank has the commission without its points. */
static Status work(Appraiser *appraiser, MadeRows *rows) {
    Transport *world = appraiser->world;
    Commission *commission = &appraiser->commission;
    int64_t *points;
    TRY(transport_agree(world, ARENA_NEW(&rows->arena, points, commission->count)));
    if (world->rank == 0)
        memcpy(points, commission->points, (size_t)commission->count * sizeof *points);
    transport_broadcast(world, 0, points, commission->count * (int64_t)sizeof *points);
    commission->points = points;
    TRY(transport_agree(world, make_own_rows(appraiser, rows)));
    return gather(appraiser, rows);
}

static void share_commission(Appraiser *appraiser, Commission commission) {
    appraiser->commission = commission;
    transport_broadcast(appraiser->world, 0, &appraiser->commission, sizeof commission);
}

void appraiser_serve(Appraiser *appraiser) {
    for (share_commission(appraiser, (Commission){0}); appraiser->commission.count != DISMISSED;
         share_commission(appraiser, (Commission){0})) {
        MadeRows rows = {0};
        work(appraiser, &rows); /* Rank 0 has the same status, and decides what follows. */
        arena_free(&rows.arena);
    }
}

void appraiser_dismiss(Appraiser *appraiser) {
    share_commission(appraiser, (Commission){.count = DISMISSED});
}

void appraiser_close(Appraiser *appraiser) {
    for (int64_t i = 0; i < min64(appraiser->trained, training_room(appraiser)); i++)
        training_close(&appraiser->trainings[i]);
    data_cache_close(&appraiser->evaluator.cache);
    arena_free(&appraiser->arena);
}

/* ---- Rank 0 ---- */

Status appraiser_fill_study(Appraiser *appraiser, Commission commission, Study *study) {
    MadeRows rows = {0};
    share_commission(appraiser, commission);
    Status status = work(appraiser, &rows);
    for (int64_t run = 0; status == PNSIM_OK && run < study->runs.rows; run++)
        status = row_enter(rows.runs[run], study);
    arena_free(&rows.arena);
    return status;
}

/* A table that grows gets its rows only once they are priced. */
static Status begin_row(const SweepSpec *spec, int64_t point, Frame *table, int64_t row) {
    if (row == table->rows)
        TRY(frame_add_row(table));
    for (int64_t i = 0; i < table->count; i++)
        table->columns[i]->cells[row] = (Cell){0};
    Config *config = NULL;
    Status status = sweep_spec_config(spec, point, &config);
    if (status == PNSIM_OK)
        status = variant_name_row(spec, point, config, table, row);
    config_destroy(config);
    TRY(status);
    return frame_put(table, row, "index", count_cell(point));
}

static Status enter_estimates(Appraiser *appraiser, Commission commission, const int64_t *places,
                              Frame *table, MadeRows *rows) {
    share_commission(appraiser, commission);
    TRY(work(appraiser, rows));
    for (int64_t i = 0; i < commission.count; i++) {
        const char *failure = row_failure(rows->runs[i]);
        TRY(begin_row(appraiser->evaluator.spec, commission.points[i], table, places[i]));
        TRY(failure ? table_put_problem(table, places[i], "failed", failure)
                    : row_enter_estimate(rows->runs[i], table, places[i]));
        const char *phases =
            column_text(frame_find(table, "cost.data_dependent_phases"), places[i]);
        if (phases)
            TRY(table_put_problem(table, places[i], "leaves out what depends on the data", phases));
        if (column_number(frame_find(table, "faults.lost_nodes"), places[i]) > 0)
            TRY(table_put_problem(table, places[i], "loses nodes, so its quality is unknown",
                                  NULL));
    }
    return table_finish(table, IN_PRICES);
}

static Status enter_medians(Appraiser *appraiser, Commission commission, const int64_t *places,
                            Frame *table, Study *study, Frame **medians) {
    TRY(study_size(study, commission.count, seeds_of(appraiser)));
    TRY(appraiser_fill_study(appraiser, commission, study));
    TRY(pnsim_study_table(study, medians));
    for (int64_t i = 0; i < commission.count; i++)
        TRY(begin_row(appraiser->evaluator.spec, commission.points[i], table, places[i]));
    for (int64_t index = 0; index < (*medians)->count; index++) {
        const Column *from = (*medians)->columns[index];
        if (strcmp(from->path, "variant") == 0 || strcmp(from->path, "index") == 0)
            continue;
        Column *to;
        TRY(frame_column(table, from->path, &to));
        to->figure = from->figure;
        to->is_headline |= from->is_headline && strcmp(from->path, "failed") != 0;
        for (int64_t i = 0; i < commission.count; i++)
            TRY(frame_set(table, to, places[i], from->cells[i]));
    }
    return table_finish(table, IN_STUDIES);
}

Status appraiser_fill_table(Appraiser *appraiser, Commission commission, const int64_t *rows,
                            Frame *table) {
    MadeRows made = {0};
    Study *study = NULL;
    Frame *medians = NULL;
    Status status = study_create(&study);
    if (status == PNSIM_OK && commission.count > 0)
        status = appraiser->trains
                     ? enter_medians(appraiser, commission, rows, table, study, &medians)
                     : enter_estimates(appraiser, commission, rows, table, &made);
    pnsim_table_destroy(medians);
    pnsim_study_destroy(study);
    arena_free(&made.arena);
    return status;
}
