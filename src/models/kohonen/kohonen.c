/* This builds a rank's share of a map. */
#include "base/random.h"
#include "config/targets.h"
#include "models/kohonen/map.h"
#include "models/kohonen/plan.h"

static CodebookShape shape_of(const ModelSetup *setup) {
    const KohonenConfig *config = &setup->config->kohonen;
    const Lattice lattice = lattice_of(config);
    const Share share = owned_nodes(setup);
    return (CodebookShape){.share = share,
                           .count = share_local_rows(share, (Range){0, lattice.nodes}).count,
                           .columns = lattice.columns,
                           .inputs = setup->schema->inputs.count,
                           .format = config->format,
                           .metric = config->metric,
                           .rounding = config->rounding,
                           .pull_bits = pull_bits(config),
                           .isa = setup->isa,
                           .may_lose_nodes = may_lose_nodes(setup->config)};
}

static int64_t kept_presentations(const ModelSetup *setup) {
    return setup->rows && setup->config->record.winners ? setup->config->presentations : 0;
}

static bool needs_trainer(const ModelSetup *setup) {
    return setup->rows && trains_in_batches(&setup->config->kohonen);
}

static double host_bytes(const ModelSetup *setup) {
    const KohonenConfig *config = &setup->config->kohonen;
    const CodebookShape shape = shape_of(setup);
    const Lattice lattice = lattice_of(config);
    const double presentation = (double)shape.inputs * sizeof(Word) + sizeof(int64_t);
    const double waiting = presentation + sizeof(Setting) + 5 * sizeof(Ranked);
    const double per_node = (setup->schema->classes.count > 0 ? 2 : 1) * (double)sizeof(int64_t);
    const bool keeps_weights = config->delay > 0 && config_makes_checks(setup->config);
    return codebook_bytes(&shape) + shortlist_bytes(config, &shape) +
           (double)shape.count * per_node +
           (keeps_weights ? (double)shape.count * (double)shape.inputs * sizeof(Word) : 0) +
           (needs_trainer(setup) ? batch_bytes(setup, &shape) : 0) +
           (rule_of(config)->even ? 0 : profiles_bytes(&lattice)) +
           (double)(config->delay + 1) * waiting + (double)kept_presentations(setup) * presentation;
}

static Status create_pipeline(Map *map, Arena *arena) {
    Pipeline *pipeline = &map->pipeline;
    pipeline->length = map->config->delay + 1;
    TRY(ARENA_NEW(arena, pipeline->inputs, pipeline->length * map->shape.inputs));
    TRY(ARENA_NEW(arena, pipeline->settings, pipeline->length));
    TRY(ARENA_NEW(arena, pipeline->winners, pipeline->length));
    TRY(ARENA_NEW(arena, pipeline->candidates, pipeline->length));
    /* The ranks follow the outermost search. A wired minimum is a reduction already. */
    const ChoiceList *searches = &map->config->winner;
    const bool is_faithful = map->setup.partition.is_faithful && !map->shortlist;
    const SearchKind kind = is_faithful ? searches->items[searches->count - 1] : SEARCH_BUS;
    return winner_search_create(kind, map->setup.transport, pipeline->length, arena, &map->search);
}

static Status create_record(Map *map, Arena *arena) {
    const int64_t capacity = map->presented.capacity = kept_presentations(&map->setup);
    map->presented.inputs = arena_alloc(arena, capacity, (size_t)map->shape.inputs * sizeof(Word));
    TRY(arena_status(arena));
    return ARENA_NEW(arena, map->presented.winners, capacity);
}

static Status find_units(Map *map, Arena *arena) {
    const Columns *columns = &map->setup.schema->inputs;
    TRY(ARENA_NEW(arena, map->stretches, columns->count));
    double least = INFINITY;
    for (int64_t i = 0; i < columns->count; i++)
        least = fmin(least, columns->factor[i]);
    for (int64_t i = 0; i < columns->count; i++)
        map->stretches[i] = least / columns->factor[i];
    map->unit = 1 / least;
    return PNSIM_OK;
}

static Status create(const ModelSetup *setup, Model **model) {
    Arena *arena = setup->arena;
    Map *map;
    TRY(transport_agree(setup->transport, ARENA_NEW(arena, map, 1)));
    *map = (Map){.setup = *setup, .config = &setup->config->kohonen, .shape = shape_of(setup)};
    *model = (Model *)map;
    if (needs_trainer(setup)) {
        TRY(transport_agree(setup->transport, ARENA_NEW(arena, map->trainer, 1)));
        TRY(batch_open(setup, map->trainer));
    }
    map->distances = short_distance_of(map->config, map->shape.inputs);
    TRY(codebook_create(&map->shape, arena, &map->codebook));
    TRY(shortlist_create(map->config, &map->shape, map->codebook, setup->transport, arena,
                         &map->shortlist));
    TRY(neighbourhood_create(setup->config, &map->shape, map->codebook, map->shortlist, arena,
                             &map->neighbourhood));
    TRY(ARENA_NEW(arena, map->wins, map->shape.count));
    if (setup->schema->classes.count > 0)
        TRY(ARENA_NEW(arena, map->classes, map->shape.count));
    TRY(ARENA_NEW(arena, map->node, 3 * map->shape.inputs));
    TRY(create_pipeline(map, arena));
    TRY(create_record(map, arena));
    if (map->trainer)
        TRY(batch_create(setup, &map->shape, map->codebook, map->shortlist, map->search.kind,
                         map->trainer));
    return find_units(map, arena);
}

static void destroy(Model *model) {
    Map *map = (Map *)model;
    if (map->trainer)
        teams_close(&map->trainer->teams);
}

static void collect(Model *model) {
    Map *map = (Map *)model;
    if (map->trainer && map->counts.updated < map->counts.presented)
        batch_collect(map->trainer);
}

static void find_range(const Map *map, Word *lows, Word *highs) {
    const Rows *rows = map->setup.rows;
    const Word *value = rows->inputs;
    const bool is_float = map->shape.format.is_float;
    for (int64_t row = 0; row < rows->count; row++)
        for (int64_t i = 0; i < map->shape.inputs; i++, value++) {
            if (row == 0 || (is_float ? value->real < lows[i].real : value->raw < lows[i].raw))
                lows[i] = *value;
            if (row == 0 || (is_float ? value->real > highs[i].real : value->raw > highs[i].raw))
                highs[i] = *value;
        }
}

static Word between(Word low, Word high, uint32_t chance, bool is_float) {
    if (is_float)
        return (Word){.real =
                          (float)(low.real + ((double)high.real - low.real) * (chance * 0x1p-32))};
    return (Word){.raw = low.raw + (int32_t)((int64_t)(high.raw - low.raw + 1) * chance >> 32)};
}

/* Each weight is uniform over its column's range. */
static void randomise(Model *model) {
    Map *map = (Map *)model;
    const CodebookShape *shape = &map->shape;
    Word *weights = map->node, *lows = weights + shape->inputs, *highs = lows + shape->inputs;
    find_range(map, lows, highs);
    for (int64_t local = 0; local < shape->count; local++) {
        const int64_t node = share_row(shape->share, local);
        for (int64_t first = 0; first < shape->inputs; first += 4) {
            const RandomBlock draws =
                random_block(map->setup.config->seed, RANDOM_INIT, node, first / 4);
            for (int64_t i = first; i < min64(first + 4, shape->inputs); i++)
                weights[i] = between(lows[i], highs[i], draws.v[i - first], shape->format.is_float);
        }
        codebook_put(map->codebook, (Range){local, 1}, weights);
    }
}

static Status start(Model *model) {
    Map *map = (Map *)model;
    map->has_begun = true;
    if (map->trainer)
        map->trainer->is_copied = false;
    return winner_search_reset(&map->search, partition_pns(map->setup.partition));
}

static Status lose_nodes(Model *model) {
    Map *map = (Map *)model;
    const Config *config = map->setup.config;
    NodeSet nodes;
    TRY(transport_agree(map->setup.transport, map_placement(config, map->setup.arena, &nodes)));
    for (int64_t local = 0; local < map->shape.count; local++)
        if (node_is_lost(config->drawn_faults, nodes, share_row(map->shape.share, local)))
            codebook_lose(map->codebook, local);
    map->has_classes = false;
    return PNSIM_OK;
}

static Status add_metrics(Map *map, const Rows *rows, Arena *scratch, Summary *metrics,
                          Confusion *confusion) {
    Transport *transport = map->setup.transport;
    int64_t *winners = NULL;
    if (rows->labels && (rows == map->setup.rows || map->has_classes))
        TRY(transport_agree(transport, ARENA_NEW(scratch, winners, rows->count)));
    MapErrors errors;
    TRY(kohonen_errors(map, rows, &errors, winners));
    summary_real(metrics, "quantization_error", errors.quantization);
    summary_real(metrics, "topographic_error", errors.topographic);
    if (!winners)
        return PNSIM_OK;
    if (rows == map->setup.rows)
        TRY(kohonen_label_nodes(map, winners));
    kohonen_count_answers(map, rows, winners, confusion);
    confusion_report(confusion, rows, metrics);
    return PNSIM_OK;
}

static Status evaluate(Model *model, const Rows *rows, Summary *metrics, Confusion *confusion) {
    Arena scratch = {0};
    const Status status = add_metrics((Map *)model, rows, &scratch, metrics, confusion);
    arena_free(&scratch);
    return status;
}

const ModelKind kohonen_model = {
    .encoding = kohonen_encoding,
    .resolve = kohonen_resolve,
    .plan = kohonen_plan,
    .host_bytes = host_bytes,
    .layout = kohonen_layout,
    .learns_classes_in_evaluation = true,
    .name = kohonen_name,
    .take_shape = kohonen_take_shape,
    .rescale = kohonen_rescale,
    .drawing = kohonen_drawing,
    .create = create,
    .randomise = randomise,
    .lay_on_principal_axes = kohonen_lay_on_principal_axes,
    .list = kohonen_list,
    .destroy = destroy,
    .collect = collect,
    .start = start,
    .resume = kohonen_resume,
    .lose_nodes = lose_nodes,
    .train = kohonen_train,
    .settle = kohonen_settle,
    .unsettle = kohonen_unsettle,
    .probe = kohonen_probe,
    .evaluate = evaluate,
    .inspect = kohonen_inspect,
    .outputs = kohonen_outputs,
    .apply = kohonen_apply,
};
