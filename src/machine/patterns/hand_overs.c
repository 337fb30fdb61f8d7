#include "machine/patterns/pattern.h"

typedef struct {
    const Exchange *exchange;
    bool outward, is_tiled;
    int32_t members, first_pn, stride;
    int32_t columns; /* of a grid; a line is one row */
    TakeHandOver *take;
    void *context;
    HandOver hand_over;
} Relay;

static int32_t grid_columns(const Exchange *exchange, int32_t members) {
    const Layout *layout = &exchange->fabric->levels[exchange->level].layout;
    if (exchange->transfer->pattern < SEND_ALONG_ROWS)
        return members;
    if (!exchange->transfer->per_level)
        return exchange->fabric->grid_columns;
    return members == layout->stations ? layout_columns(layout) : squarest_columns(members);
}

/* Each group holds a patch of the grid, and its stations lie in it as they do on its mesh. */
static int32_t pn_in_tiles(const Fabric *fabric, int32_t row, int32_t column) {
    int32_t pn = 0;
    for (const Level *level = fabric->levels; level < fabric->levels + fabric->count; level++) {
        const int32_t columns = level->columns, rows = level->layout.stations / columns;
        pn += snake_station(columns, row % rows, column % columns) * level->span;
        row /= rows;
        column /= columns;
    }
    return pn;
}

static int32_t pn_at(const Relay *relay, int32_t line, int32_t place) {
    const bool is_column = relay->exchange->transfer->pattern == SEND_ALONG_COLUMNS;
    if (relay->is_tiled)
        return pn_in_tiles(relay->exchange->fabric, is_column ? place : line,
                           is_column ? line : place);
    const int32_t member =
        is_column ? snake_station(relay->columns, place, line) : line * relay->columns + place;
    return relay->first_pn + member * relay->stride;
}

/* The places of a line fall into runs of so many, each along one row or column of a chip. */
static int32_t run_length(const Relay *relay) {
    const Layout *chip = &relay->exchange->fabric->levels[0].layout;
    const Pattern pattern = relay->exchange->transfer->pattern;
    if (!chip->topology->has_sides || chip->topology->is_closed || chip->shape[2] > 1 ||
        relay->stride > 1 || relay->first_pn % chip->shape[0] != 0)
        return 1;
    if (relay->is_tiled)
        return chip->topology->has_shape ? chip->shape[pattern == SEND_ALONG_COLUMNS] : 1;
    const bool is_straight = pattern == SEND_ALONG_LINE ||
                             (pattern == SEND_ALONG_ROWS && relay->columns % chip->shape[0] == 0);
    return is_straight ? chip->shape[0] : 1;
}

/* `rippled` counts the hand-overs before these since the value was last in a register. */
static Status visit(Relay *relay, int32_t source, int32_t destination, int64_t rippled) {
    const Fabric *fabric = relay->exchange->fabric;
    HandOver *hand_over = &relay->hand_over;
    hand_over->source = source;
    hand_over->destination = destination;
    route_hand_over(fabric, source, destination, &hand_over->route);
    hand_over->crosses = hand_over->route.stretches[0].level > 0;
    hand_over->delay = hand_over->crosses ? 0
                                          : (int32_t)cycles_passed(fabric->compare_ripple, rippled,
                                                                   hand_over->count);
    return relay->take(relay->context, hand_over);
}

static Status visit_line(Relay *relay, int32_t line, int32_t length, int32_t run) {
    HandOver *hand_over = &relay->hand_over;
    int32_t place = relay->outward ? 0 : length - 1, source = pn_at(relay, line, place);
    int64_t rippled = 0;
    for (hand_over->starts_line = true; place != (relay->outward ? length - 1 : 0);
         hand_over->starts_line = false) {
        const int32_t left = relay->outward ? run - 1 - place % run : place % run;
        hand_over->count = (int32_t)clamp64(left, 1, relay->outward ? length - 1 - place : place);
        place += relay->outward ? hand_over->count : -hand_over->count;
        const int32_t destination = pn_at(relay, line, place);
        TRY(visit(relay, source, destination, rippled));
        rippled = hand_over->crosses ? 0 : rippled + hand_over->count;
        source = destination;
    }
    return PNSIM_OK;
}

static Status visit_tree(Relay *relay) {
    HandOver *hand_over = &relay->hand_over;
    for (int32_t turn = 1; turn < relay->members; turn++) {
        const int32_t child = relay->outward ? turn : relay->members - turn;
        hand_over->from = relay->outward ? tree_parent(child) : child;
        hand_over->to = relay->outward ? child : tree_parent(child);
        TRY(visit(relay, pn_at(relay, 0, hand_over->from), pn_at(relay, 0, hand_over->to),
                  bits_for(child + 1) - 2));
    }
    return PNSIM_OK;
}

Status hand_overs_visit(const Exchange *exchange, bool outward, bool may_join, TakeHandOver *take,
                        void *context) {
    const Transfer *transfer = exchange->transfer;
    if (!(outward ? transfer->outward : transfer->inward))
        return PNSIM_OK;
    const int32_t members = (int32_t)exchange->members.nodes.count;
    const bool is_flat_grid = transfer->pattern >= SEND_ALONG_ROWS && !transfer->per_level;
    Relay relay = {exchange,
                   outward,
                   is_flat_grid && exchange->fabric->grid_is_tiled,
                   members,
                   party_pn(exchange->members, 0),
                   (int32_t)exchange->members.stride,
                   grid_columns(exchange, members),
                   take,
                   context,
                   .hand_over.count = 1};
    if (transfer->pattern == SEND_ALONG_TREE)
        return visit_tree(&relay);
    const int32_t rows = members / relay.columns, run = may_join ? run_length(&relay) : 1;
    const bool is_column = transfer->pattern == SEND_ALONG_COLUMNS;
    for (int32_t line = 0; line < (is_column ? relay.columns : rows); line++)
        TRY(visit_line(&relay, line, is_column ? rows : relay.columns, run));
    return PNSIM_OK;
}
