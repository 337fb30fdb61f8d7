#include "machine/patterns/pattern.h"

typedef struct {
    const Exchange *exchange;
    bool outward, is_tiled, may_lag;
    int32_t members, first_pn, stride;
    int32_t rows, columns; /* of a grid; a line is one row */
    TakeHandOver *take;
    void *context;
    HandOver hand_over;
} Relay;

static int32_t grid_columns(const Exchange *exchange, int32_t members) {
    const Layout *layout = &exchange->fabric->levels[exchange->level].layout;
    if (exchange->transfer->pattern == SEND_ALONG_SLICES)
        return exchange->fabric->slices;
    if (exchange->transfer->pattern < SEND_ALONG_ROWS)
        return members;
    if (!exchange->transfer->per_level)
        return exchange->fabric->grid_columns;
    return layout->topology->has_shape && exchange->fills_group ? layout->shape[0]
                                                                : nearly_square_columns(members);
}

/* Each group holds a patch of the grid, and its stations lie in it as they do on its mesh. */
static int32_t pn_in_tiles(const Fabric *fabric, int32_t row, int32_t column) {
    int32_t pn = 0;
    for (const Level *level = fabric->levels; level < fabric->levels + fabric->count; level++) {
        const int32_t columns = level->columns, rows = (level->layout.stations - 1) / columns + 1;
        pn += snake_station(columns, row % rows, column % columns) * level->span;
        row /= rows;
        column /= columns;
    }
    return pn;
}

static bool runs_along_columns(const Relay *relay) {
    return relay->exchange->transfer->pattern >= SEND_ALONG_COLUMNS;
}

static int32_t pn_at(const Relay *relay, int32_t line, int32_t place) {
    const bool is_column = runs_along_columns(relay);
    if (relay->is_tiled)
        return pn_in_tiles(relay->exchange->fabric, is_column ? place : line,
                           is_column ? line : place);
    const int32_t member =
        is_column ? snake_station(relay->columns, place, line) : line * relay->columns + place;
    return relay->first_pn + member * relay->stride;
}

/* Groups fill row by row, so a column's empty places are at its end. */
static int32_t column_height(const Relay *relay, int32_t column) {
    int32_t low = 0, high = relay->rows;
    for (int32_t row = high - 1; low < high; row = low + (high - low) / 2) {
        const int32_t member = relay->is_tiled ? pn_in_tiles(relay->exchange->fabric, row, column)
                                               : snake_station(relay->columns, row, column);
        if (member < relay->members)
            low = row + 1;
        else
            high = row;
    }
    return low;
}

static int32_t working_pn_at(const Relay *relay, int32_t line, int32_t place) {
    const Faults *faults = relay->exchange->fabric->faults;
    const int32_t pn = pn_at(relay, line, place);
    return faults ? first_working_pn(faults, (Range){pn, relay->stride}) : pn;
}

/*
 * A relay passes over a dead member. But every row of a grid needs each column's value, so there
 * the nearest member of that column stands in.
 */
static int32_t member_at(const Relay *relay, int32_t line, int32_t place) {
    int32_t pn = working_pn_at(relay, line, place);
    if (pn != NO_PN || relay->exchange->transfer->pattern != SEND_ALONG_ROWS)
        return pn;
    const int32_t height =
        column_height(relay, relay->is_tiled || line % 2 == 0 ? place : relay->columns - 1 - place);
    for (int32_t gap = 1; pn == NO_PN && gap < height; gap++)
        for (int32_t row = line - gap; pn == NO_PN && row <= line + gap; row += 2 * gap)
            if (row >= 0 && row < height)
                pn = working_pn_at(relay, row,
                                   (row - line) % 2 && !relay->is_tiled ? relay->columns - 1 - place
                                                                        : place);
    return pn;
}

/* The full part of a grid has all columns that hold a PN, and the rows that cross them all. */
typedef struct {
    int32_t rows, columns;
} FullPart;

static FullPart full_part(const Relay *relay) {
    if ((int64_t)relay->rows * relay->columns == relay->members)
        return (FullPart){relay->rows, relay->columns};
    FullPart full = {relay->rows, 0};
    for (; full.columns < relay->columns && column_height(relay, full.columns) > 0; full.columns++)
        full.rows = (int32_t)min64(full.rows, column_height(relay, full.columns));
    return full;
}

/* The places of a line fall into runs of so many, each along one row or column of a chip. */
static int32_t run_length(const Relay *relay) {
    const Layout *chip = &relay->exchange->fabric->levels[0].layout;
    const Pattern pattern = relay->exchange->transfer->pattern;
    if (!chip->topology->has_sides || chip->topology->is_closed || chip->shape[2] > 1 ||
        faulty_group(relay->exchange->fabric->faults, 0, 0) || relay->stride > 1 ||
        relay->first_pn % chip->shape[0] != 0)
        return 1;
    if (relay->is_tiled)
        return chip->topology->has_shape ? chip->shape[runs_along_columns(relay)] : 1;
    const bool is_straight = pattern == SEND_ALONG_LINE ||
                             (pattern == SEND_ALONG_ROWS && relay->columns % chip->shape[0] == 0);
    return is_straight ? chip->shape[0] : 1;
}

/* `rippled` counts the hand-overs before these since the value was last in a register. */
static void aim(Relay *relay, int32_t source, int32_t destination, int64_t rippled, int64_t *lag) {
    const Fabric *fabric = relay->exchange->fabric;
    HandOver *hand_over = &relay->hand_over;
    hand_over->source = source;
    hand_over->destination = destination;
    route_hand_over(fabric, source, destination, &hand_over->route);
    hand_over->crosses = hand_over->route.stretches[0].level > 0;
    hand_over->delay = hand_over->crosses ? 0
                                          : (int32_t)cycles_passed(fabric->compare_ripple, rippled,
                                                                   hand_over->count);
    if (hand_over->crosses)
        *lag = 0;
    else if (relay->may_lag)
        hand_over->delay += route_take_lag(fabric, &hand_over->route, lag);
}

static Status visit_line(Relay *relay, int32_t line, int32_t first, int32_t last, int32_t run) {
    HandOver *hand_over = &relay->hand_over;
    int32_t place = relay->outward ? first : last, source = member_at(relay, line, place);
    int64_t rippled = 0, lag = 0;
    for (hand_over->starts_line = true; place != (relay->outward ? last : first);) {
        const int32_t left = relay->outward ? run - 1 - place % run : place % run;
        hand_over->count = (int32_t)clamp64(left, 1, relay->outward ? last - place : place - first);
        place += relay->outward ? hand_over->count : -hand_over->count;
        const int32_t destination = member_at(relay, line, place);
        if (source != NO_PN && destination != NO_PN) {
            aim(relay, source, destination, rippled, &lag);
            TRY(relay->take(relay->context, hand_over));
            rippled = hand_over->crosses ? 0 : rippled + hand_over->count;
            hand_over->starts_line = false;
        }
        source = destination == NO_PN ? source : destination;
    }
    return PNSIM_OK;
}

/*
 * The children of a dead member turn to its parent, and those of a dead root to the first member.
 * Says whether the child hands over at all. Either way, `lags` add up from the root.
 */
static bool aim_branch(Relay *relay, int32_t root, int32_t child, int64_t *lags) {
    HandOver *hand_over = &relay->hand_over;
    if (child == root || member_at(relay, 0, child) == NO_PN)
        return false;
    int32_t parent = tree_parent(child);
    while (parent > root && member_at(relay, 0, parent) == NO_PN)
        parent = tree_parent(parent);
    parent = (int32_t)max64(parent, root);
    hand_over->from = relay->outward ? parent : child;
    hand_over->to = relay->outward ? child : parent;
    int64_t lag = lags ? lags[parent] : 0;
    aim(relay, member_at(relay, 0, hand_over->from), member_at(relay, 0, hand_over->to),
        bits_for(child + 1) - 2, &lag);
    if (lags)
        lags[child] = lag;
    return true;
}

static Status visit_tree(Relay *relay) {
    int32_t root = 0;
    while (member_at(relay, 0, root) == NO_PN)
        root++;
    Arena scratch = {0};
    int64_t *lags = NULL;
    if (relay->may_lag)
        TRY(ARENA_NEW(&scratch, lags, relay->members));
    for (int32_t child = 1; lags && !relay->outward && child <= (relay->members - 1) / 2; child++)
        aim_branch(relay, root, child, lags);
    Status status = PNSIM_OK;
    for (int32_t turn = 1; status == PNSIM_OK && turn < relay->members; turn++)
        if (aim_branch(relay, root, relay->outward ? turn : relay->members - turn, lags))
            status = relay->take(relay->context, &relay->hand_over);
    arena_free(&scratch);
    return status;
}

/* Counts the values that a row hands over, which are none if nobody in it is left to need them. */
static int64_t values_of_row(const Relay *relay, int32_t row, FullPart full) {
    const Transfer *transfer = relay->exchange->transfer;
    if (transfer->pattern == SEND_ALONG_SLICES)
        return pn_lives(relay->exchange->fabric->faults, pn_at(relay, row, 0))
                   ? nodes_count_on(nodes_whole(transfer->from), full.rows, row)
                   : 0;
    int32_t place = 0;
    while (place < full.columns && working_pn_at(relay, row, place) == NO_PN)
        place++;
    return place < full.columns;
}

/* Rows with empty places get the winner from the last member of the full part. */
static int32_t first_of_column(const Relay *relay, int32_t column, FullPart full) {
    int32_t first = relay->exchange->transfer->pattern == SEND_INTO_SHORT_ROWS ? full.rows - 1 : 0;
    while (first > 0 && member_at(relay, column, first) == NO_PN)
        first--;
    return first;
}

Status hand_overs_visit(const Exchange *exchange, bool outward, bool may_join, TakeHandOver *take,
                        void *context) {
    const Transfer *transfer = exchange->transfer;
    if (!(outward ? transfer->outward : transfer->inward))
        return PNSIM_OK;
    const int32_t members = (int32_t)exchange->members.nodes.count;
    const bool is_flat_grid = transfer->pattern >= SEND_ALONG_ROWS && !transfer->per_level;
    const int32_t columns = grid_columns(exchange, members);
    Relay relay = {exchange,
                   outward,
                   is_flat_grid && exchange->fabric->grid_is_tiled,
                   relay_may_lag(exchange->fabric, transfer),
                   members,
                   party_pn(exchange->members, 0),
                   (int32_t)exchange->members.stride,
                   is_flat_grid ? exchange->fabric->grid_rows : (members - 1) / columns + 1,
                   columns,
                   take,
                   context,
                   .hand_over = {.count = 1, .values = 1}};
    if (transfer->pattern == SEND_ALONG_TREE)
        return visit_tree(&relay);
    const int32_t run = may_join && !relay.may_lag ? run_length(&relay) : 1;
    const FullPart full = full_part(&relay);
    for (int32_t row = 0; !runs_along_columns(&relay) && row < full.rows; row++) {
        relay.hand_over.values = values_of_row(&relay, row, full);
        if (relay.hand_over.values > 0)
            TRY(visit_line(&relay, row, 0, full.columns - 1, run));
    }
    for (int32_t column = 0; runs_along_columns(&relay) && column < full.columns; column++)
        TRY(visit_line(&relay, column, first_of_column(&relay, column, full),
                       column_height(&relay, column) - 1, run));
    return PNSIM_OK;
}
