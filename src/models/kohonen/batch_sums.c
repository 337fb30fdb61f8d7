#include "models/kohonen/batch_sums.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/draw.h"

enum {
    SUBTOTAL_VALUES = 1 << 20,
    FEWEST_SUBTOTALS = 256,
    RUN_NODES = 256,
    KNOWN_SHARES = 1 << 14,
    MOST_STEPS = (1 << (FLOAT_TERM_BITS - 1)) - 1, /* an endless source may outgrow its sample */
};

static int64_t capacity_of(const KohonenConfig *config, int64_t width) {
    return min64(min64(config->batch, lattice_of(config).nodes),
                 max64(SUBTOTAL_VALUES / width, FEWEST_SUBTOTALS));
}

static int64_t edge_rows(const CodebookShape *shape) {
    return min64(RUN_NODES, min64(shape->count, shape->columns));
}

double batch_sums_bytes(const KohonenConfig *config, const CodebookShape *shape) {
    const int64_t width = shape->inputs + 1, capacity = capacity_of(config, width);
    return (double)(shape->count + capacity + edge_rows(shape)) * (double)width * sizeof(int64_t) +
           (double)capacity * (sizeof(Subtotal) + 4 * sizeof(int32_t));
}

static Status find_steps(BatchSums *sums, const Rows *rows, Arena *arena) {
    const int64_t inputs = sums->shape.inputs;
    TRY(ARENA_NEW(arena, sums->steps, inputs));
    for (int64_t row = 0; row < rows->count; row++)
        for (int64_t i = 0; i < inputs; i++)
            sums->steps[i] = fmax(sums->steps[i], fabsf(rows->inputs[row * inputs + i].real));
    for (int64_t i = 0; i < inputs; i++) {
        int exponent;
        frexp(sums->steps[i], &exponent);
        sums->steps[i] = ldexp(1, exponent - FLOAT_STEP_BITS);
    }
    return PNSIM_OK;
}

Status batch_sums_create(const Config *config, const CodebookShape *shape, const Rows *rows,
                         Arena *arena, BatchSums *sums) {
    const int64_t width = shape->inputs + 1, capacity = capacity_of(&config->kohonen, width);
    *sums = (BatchSums){.config = config,
                        .shape = *shape,
                        .lattice = lattice_of(&config->kohonen),
                        .kernels = sums_for(shape->isa),
                        .width = width,
                        .capacity = capacity,
                        .place_bits = bits_for(capacity) + 1};
    sums->totals = arena_alloc(arena, shape->count, (size_t)width * sizeof *sums->totals);
    TRY(arena_status(arena));
    TRY(ARENA_NEW(arena, sums->shares, KNOWN_SHARES));
    TRY(ARENA_NEW(arena, sums->subtotals, capacity));
    TRY(ARENA_NEW(arena, sums->subtotal_sums, capacity * width));
    TRY(ARENA_NEW(arena, sums->places, INT64_C(1) << sums->place_bits));
    TRY(ARENA_NEW(arena, sums->edges, edge_rows(shape) * width));
    TRY(ARENA_NEW(arena, sums->node, shape->inputs));
    return shape->format.is_float ? find_steps(sums, rows, arena) : PNSIM_OK;
}

/* ---- Rows, by winner ---- */

static int64_t *subtotal_of(BatchSums *sums, int64_t winner) {
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15, last = (UINT64_C(1) << sums->place_bits) - 1;
    uint64_t slot = (uint64_t)winner * golden_ratio >> (64 - sums->place_bits);
    for (; sums->places[slot] > 0; slot = (slot + 1) & last)
        if (sums->subtotals[sums->places[slot] - 1].winner == winner)
            return sums->subtotals[sums->places[slot] - 1].sums;
    if (sums->waiting == sums->capacity) {
        batch_sums_settle(sums);
        return subtotal_of(sums, winner);
    }
    int64_t *fresh = sums->subtotal_sums + sums->waiting * sums->width;
    sums->subtotals[sums->waiting++] = (Subtotal){winner, fresh};
    sums->places[slot] = (int32_t)sums->waiting;
    return memset(fresh, 0, (size_t)sums->width * sizeof *fresh);
}

void batch_sums_add(BatchSums *sums, int64_t winner, const Word *input) {
    const int64_t inputs = sums->shape.inputs;
    int64_t *subtotal = subtotal_of(sums, winner);
    if (sums->steps)
        for (int64_t i = 0; i < inputs; i++)
            subtotal[i] +=
                clamp64(quantize(input[i].real / sums->steps[i], 0), -MOST_STEPS, MOST_STEPS);
    else
        sums->kernels->add_words(subtotal, input, inputs);
    subtotal[inputs]++;
}

/* ---- Subtotals, to the nodes in reach ---- */

/* Some of this rank's nodes, within one line of the map. */
typedef struct {
    Range local;
    Range nodes; /* of the whole map, from the first of them to the last */
    int64_t line_start;
    bool has_edges;
} Run;

static void add_row(const BatchSums *sums, int64_t *rows, int64_t row, const int64_t *terms,
                    int32_t factor) {
    sums->kernels->add_multiple(rows + row * sums->width, terms, factor, sums->width);
}

static void add_to_span(BatchSums *sums, Run *run, Range span, const Subtotal *subtotal,
                        int64_t across) {
    const KohonenConfig *config = &sums->config->kohonen;
    const Range nodes = range_overlap(run->nodes, span);
    const Range local = nodes.count > 0 ? share_local_rows(sums->shape.share, nodes) : nodes;
    if (local.count == 0)
        return;
    if (rule_of(config)->even) {
        run->has_edges = true;
        add_row(sums, sums->edges, local.first - run->local.first, subtotal->sums, 1);
        if (range_end(local) < range_end(run->local))
            add_row(sums, sums->edges, range_end(local) - run->local.first, subtotal->sums, -1);
        return;
    }
    for (int64_t i = local.first; i < range_end(local); i++) {
        const int64_t along =
            lattice_along(&sums->lattice, subtotal->winner, share_row(sums->shape.share, i));
        const int64_t measure = measure_of(sums->lattice.geometry, across, along);
        add_row(sums, sums->totals, i, subtotal->sums,
                measure < KNOWN_SHARES
                    ? sums->shares[measure]
                    : batch_share(config, &sums->lattice, &sums->setting, measure));
    }
}

/* The winners from `subtotal` to `end` lie in one line. */
static void add_line(BatchSums *sums, Run *run, const Subtotal *subtotal, const Subtotal *end) {
    const Lattice *lattice = &sums->lattice;
    const Geometry geometry = lattice->geometry;
    const int64_t across = lattice_across(lattice, subtotal->winner, run->line_start);
    if (measure_of(geometry, across, 0) > sums->limit)
        return;
    const int64_t along = reach_along(geometry, across, sums->limit), columns = lattice->columns;
    const int64_t origin = subtotal->winner - subtotal->winner % columns;
    const int64_t stagger =
        lattice_place(lattice, origin) - lattice_place(lattice, run->line_start);
    const int halves = geometry.hexagonal;
    for (; subtotal < end; subtotal++) {
        const int64_t middle = ((subtotal->winner - origin) << halves) + stagger;
        const int64_t first = (middle - along + halves) >> halves;
        Range span = {run->line_start + first, ((middle + along) >> halves) - first + 1};
        if (geometry.wrap && span.count >= columns)
            span = run->nodes;
        else if (geometry.wrap)
            add_to_span(sums, run,
                        (Range){span.first + (first < 0 ? columns : -columns), span.count},
                        subtotal, across);
        add_to_span(sums, run, span, subtotal, across);
    }
}

static void add_up_edges(BatchSums *sums, Range local) {
    const int64_t *edge = sums->edges;
    for (int64_t i = 0; i < local.count; i++, edge += sums->width) {
        add_row(sums, sums->totals, local.first + i, edge, 1);
        if (i + 1 < local.count)
            add_row(sums, sums->edges, i + 1, edge, 1);
    }
    memset(sums->edges, 0, (size_t)(local.count * sums->width) * sizeof *sums->edges);
}

static Run run_from(const BatchSums *sums, int64_t local) {
    const Share share = sums->shape.share;
    const int64_t first = share_row(share, local), columns = sums->lattice.columns;
    const Range line = {first - first % columns, columns};
    const Range held = range_overlap(share_local_rows(share, line), (Range){local, RUN_NODES});
    return (Run){
        held, {first, share_row(share, range_end(held) - 1) - first + 1}, line.first, false};
}

static int by_winner(const void *one, const void *other) {
    const int64_t a = ((const Subtotal *)one)->winner, b = ((const Subtotal *)other)->winner;
    return (a > b) - (a < b);
}

static const Subtotal *next_line(const Subtotal *subtotal, const Subtotal *end, int64_t columns) {
    const int64_t line_end = (subtotal->winner / columns + 1) * columns;
    while (subtotal < end && subtotal->winner < line_end)
        subtotal++;
    return subtotal;
}

void batch_sums_settle(BatchSums *sums) {
    if (sums->waiting == 0)
        return;
    const KohonenConfig *config = &sums->config->kohonen;
    sums->limit = batch_limit(config, &sums->lattice, &sums->setting);
    for (int64_t measure = 0; measure <= min64(sums->limit, KNOWN_SHARES - 1); measure++)
        sums->shares[measure] = batch_share(config, &sums->lattice, &sums->setting, measure);
    qsort(sums->subtotals, (size_t)sums->waiting, sizeof *sums->subtotals, by_winner);
    const Subtotal *end = sums->subtotals + sums->waiting;
    for (int64_t local = 0; local < sums->shape.count;) {
        Run run = run_from(sums, local);
        for (const Subtotal *line = sums->subtotals, *next; line < end; line = next) {
            next = next_line(line, end, sums->lattice.columns);
            add_line(sums, &run, line, next);
        }
        if (run.has_edges)
            add_up_edges(sums, run.local);
        local = range_end(run.local);
    }
    sums->waiting = 0;
    memset(sums->places, 0, sizeof *sums->places << sums->place_bits);
}

/* ---- Means ---- */

bool batch_sums_are_possible(const BatchSums *sums, int64_t rows) {
    const Format format = sums->shape.format;
    const int64_t inputs = sums->shape.inputs;
    const int64_t least = format.is_float ? -MOST_STEPS : format_min(format);
    const int64_t most = format.is_float ? MOST_STEPS : format_max(format);
    for (int64_t local = 0; local < sums->shape.count; local++) {
        const int64_t *totals = sums->totals + local * sums->width, shares = totals[inputs];
        if (shares < 0 || shares > rows << share_bits(&sums->config->kohonen))
            return false;
        for (int64_t i = 0; i < inputs; i++)
            if (totals[i] < least * shares || totals[i] > most * shares)
                return false;
    }
    return true;
}

/*
 * A sum plus 1/2 lies at least 1/2 from any multiple of the shares. For a sum below 2^EXACT_BITS,
 * two roundings in double move it by less, so its quotient needs no correction.
 */
enum { EXACT_BITS = 49 };

/* The quotient is below 2^25, so the estimate in double is off by one at most. */
static inline int32_t floor_quotient(int64_t sum, int64_t shares, double inverse) {
    const int64_t estimate = (int64_t)((double)sum * inverse + 0x1p26) - (1 << 26);
    const int64_t rest = sum - estimate * shares;
    return (int32_t)(estimate + (rest >= shares) - (rest < 0));
}

static inline int64_t rounding_bias(Rounding rounding, int64_t sum, int64_t shares) {
    return rounding == ROUND_NEAREST               ? shares / 2
           : rounding == ROUND_TRUNCATE && sum < 0 ? shares - 1
                                                   : 0;
}

const Word *batch_sums_take_mean(BatchSums *sums, int64_t local, uint64_t rounding_key) {
    const int64_t inputs = sums->shape.inputs;
    int64_t *totals = sums->totals + local * sums->width;
    const int64_t shares = totals[inputs];
    if (shares <= 0)
        return NULL;
    const Rounding rounding = sums->shape.rounding;
    const Format format = sums->shape.format;
    const double inverse = 1 / (double)shares;
    Word *mean = sums->node;
    if (sums->steps) {
        for (int64_t i = 0; i < inputs; i++)
            mean[i].real = (float)((double)totals[i] / (double)shares * sums->steps[i]);
    } else if (rounding == ROUND_STOCHASTIC) {
        const int64_t node = share_row(sums->shape.share, local);
        for (int64_t i = 0; i < inputs; i++) {
            const int64_t bias = (int64_t)((Wide)weight_draw(rounding_key, node, i) * shares >> 32);
            mean[i].raw = floor_quotient(totals[i] + bias, shares, inverse);
        }
    } else if (rounding != ROUND_TRUNCATE && shares >> (EXACT_BITS - format_bits(format)) == 0) {
        const int32_t least = format_min(format);
        const double offset = (double)(rounding_bias(rounding, 0, shares) - least * shares) + 0.5;
        for (int64_t i = 0; i < inputs; i++)
            mean[i].raw = (int32_t)(((double)totals[i] + offset) * inverse) + least;
    } else {
        for (int64_t i = 0; i < inputs; i++)
            mean[i].raw = floor_quotient(totals[i] + rounding_bias(rounding, totals[i], shares),
                                         shares, inverse);
    }
    memset(totals, 0, (size_t)sums->width * sizeof *totals);
    return mean;
}
