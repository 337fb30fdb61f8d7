#include "search/space.h"

#include <math.h>

#include "table/order.h"

enum { LONG_AXIS = 32 };

/* Numbers that span a wide range matter by their ratios, and others by their order. */
static Status place_values(Space *space, Dimension *dimension) {
    const Column *values = dimension->values;
    const int64_t length = dimension->length;
    int64_t ordered = 0, rising = 0;
    for (int64_t i = 0; i < length; i++) {
        ordered += !column_text(values, i) || *column_text(values, i) == '[';
        rising += column_number(values, i) > (i ? column_number(values, i - 1) : 0);
    }
    if (2 * ordered <= length)
        return PNSIM_OK;
    TRY(ARENA_NEW(&space->arena, dimension->places, length));
    const double first = column_number(values, 0), last = column_number(values, length - 1);
    dimension->log_span = rising == length ? log(last / first) : 0;
    for (int64_t i = 0; i < length; i++)
        dimension->places[i] = rising == length
                                   ? log(column_number(values, i) / first) / log(last / first)
                                   : (double)i / (double)(length - 1);
    return PNSIM_OK;
}

static Status add_dimension(Space *space, Column *values, int64_t length, int64_t stride,
                            bool learns) {
    values->is_axis = true;
    for (int64_t row = length; row < space->catalogue->rows; row++)
        values->cells[row] = values->cells[row % length];
    if (length == 1)
        return PNSIM_OK;
    Dimension *dimension = &space->dimensions[space->count++];
    *dimension = (Dimension){values, length, stride, .learns = learns, .is_free = !learns};
    return place_values(space, dimension);
}

static Status add_names(Space *space) {
    const SweepSpec *spec = space->spec;
    const int64_t length = max64(pair_count(spec->named), 1), stride = spec->space / length;
    Column *names;
    bool learns = false;
    TRY(frame_column(space->catalogue, "name", &names));
    for (int64_t i = 0; i < length; i++)
        TRY(frame_set(space->catalogue, names, i, text_cell(sweep_spec_name(spec, i * stride))));
    for (int key = 0; key < key_count(); key++)
        learns |= spec->differs[key] && !sweep_spec_axis(spec, key) &&
                  key_at(key)->effect == CHANGES_LEARNING;
    return add_dimension(space, names, length, stride, learns);
}

static Status add_axes(Space *space, Config *config) {
    const SweepSpec *spec = space->spec;
    int64_t stride = spec->space / max64(pair_count(spec->named), 1);
    for (const Axis *axis = spec->axes; axis < spec->axes + spec->axis_count; axis++) {
        Column *values;
        TRY(frame_column_as(space->catalogue, ROLE_KEY, axis->name, &values));
        for (int64_t i = 0; i < axis->length; i++) {
            TRY(axis_apply(axis, i, config));
            TRY(frame_set(space->catalogue, values, i,
                          key_cell(sweep_spec_key_text(spec, config, axis->key, &config->arena))));
        }
        stride /= axis->length;
        TRY(add_dimension(space, values, axis->length, stride,
                          key_at(axis->key)->effect == CHANGES_LEARNING));
    }
    return arena_status(&config->arena);
}

/* --best-over asks for an answer at each value of the other keys. */
static Status divide(Space *space, const char *best_over) {
    GoalList over = {0};
    if (best_over && table_read_axes(space->catalogue, best_over, &space->arena, &over) != PNSIM_OK)
        return INVALID("--best-over: %s", pnsim_error());
    space->combinations = space->points_each = 1;
    for (Dimension *each = space->dimensions; each < space->dimensions + space->count; each++) {
        bool is_over = !best_over;
        for (int64_t i = 0; i < over.count; i++)
            is_over |= over.items[i].column == each->values;
        each->is_free &= is_over;
        *(each->is_free ? &space->points_each : &space->combinations) *= each->length;
    }
    return PNSIM_OK;
}

/* The figure `presentations` counts those that a run used, which is not the key. */
static Status find_key_conditions(Space *space, const char *const *where) {
    int64_t count = 0, found = 0;
    while (where && where[count])
        count++;
    TRY(ARENA_NEW(&space->arena, space->key_conditions, count + 1));
    for (int64_t i = 0; i < count; i++)
        if ((!strstr(where[i], "presentations") || strstr(where[i], "keys.presentations")) &&
            where_apply(space->catalogue, (const char *[]){where[i], NULL}, &space->arena,
                        &(Fit *){0}) == PNSIM_OK)
            space->key_conditions[found++] = where[i];
    return PNSIM_OK;
}

Status space_open(Space *space, const SweepSpec *spec, const PnsimQuery *query) {
    *space = (Space){.spec = spec};
    int64_t longest = max64(pair_count(spec->named), 1);
    for (int axis = 0; axis < spec->axis_count; axis++)
        longest = max64(longest, spec->axes[axis].length);
    TRY(frame_create(longest, &space->catalogue));
    if (spec->named)
        TRY(add_names(space));
    Config *config = NULL;
    Status status = sweep_spec_config(spec, 0, &config);
    if (status == PNSIM_OK)
        status = add_axes(space, config);
    config_destroy(config);
    TRY(status);
    TRY(divide(space, query->best_over));
    return find_key_conditions(space, query->where);
}

void space_close(Space *space) {
    pnsim_table_destroy(space->catalogue);
    arena_free(&space->arena);
}

int64_t space_point(const Space *space, int64_t combination, int64_t number) {
    int64_t point = 0;
    for (int i = space->count; i-- > 0;) {
        const Dimension *dimension = &space->dimensions[i];
        int64_t *rest = dimension->is_free ? &number : &combination;
        point += *rest % dimension->length * dimension->stride;
        *rest /= dimension->length;
    }
    return point;
}

static Status fill_keys(const Space *space, const int64_t *points, Frame *keys) {
    for (int64_t i = 0; i < space->catalogue->count; i++) {
        const Column *values = space->catalogue->columns[i];
        const Dimension *dimension = NULL;
        for (int j = 0; j < space->count; j++)
            if (space->dimensions[j].values == values)
                dimension = &space->dimensions[j];
        if (!values->is_axis)
            continue;
        Column *column;
        TRY(frame_borrow(keys, values, &column));
        TRY(ARENA_NEW(&keys->arena, column->cells, keys->rows));
        for (int64_t row = 0; row < keys->rows; row++)
            column->cells[row] = values->cells[dimension ? coordinate(dimension, points[row]) : 0];
    }
    return PNSIM_OK;
}

Status space_match(const Space *space, const char *const *conditions, const int64_t *points,
                   int64_t count, Arena *arena, Fit **matches) {
    Frame keys = {.rows = count, .is_sample = true};
    Status status = *conditions ? fill_keys(space, points, &keys) : PNSIM_OK;
    if (status == PNSIM_OK)
        status = where_apply(&keys, conditions, arena, matches);
    arena_free(&keys.arena);
    return status;
}

/* The last value that is not beyond a place, or else the first. */
static int64_t value_at_place(const Dimension *dimension, double place) {
    int64_t value = 0;
    for (int64_t count = dimension->length; count > 1; count -= count / 2)
        if (dimension->places[value + count / 2] <= place)
            value += count / 2;
    return value;
}

static int64_t draw_value(const Dimension *dimension, Draws *draws) {
    return dimension->places && dimension->length >= LONG_AXIS
               ? value_at_place(dimension, draw_unit(draws))
               : draw_below(draws, dimension->length);
}

int64_t space_draw(const Space *space, int64_t point, Draws *draws) {
    for (const Dimension *each = space->dimensions; each < space->dimensions + space->count; each++)
        if (each->is_free)
            point = moved_to(each, point, draw_value(each, draws));
    return point;
}

int64_t space_step(const Space *space, int64_t point, Draws *draws) {
    const Dimension *dimension = NULL;
    while (space->points_each > 1 && (!dimension || !dimension->is_free))
        dimension = &space->dimensions[draw_below(draws, space->count)];
    if (!dimension)
        return point;
    const int64_t length = dimension->length, now = coordinate(dimension, point);
    if (!dimension->places)
        return moved_to(dimension, point, (now + 1 + draw_below(draws, length - 1)) % length);
    const int64_t step = (int64_t)pow((double)length, draw_unit(draws) * draw_unit(draws));
    const bool rises = now == 0 || (now < length - 1 && draw_below(draws, 2));
    return moved_to(dimension, point, clamp64(rises ? now + step : now - step, 0, length - 1));
}

/* Longer axes are drawn more often. */
static const Dimension *draw_scale(const Space *space, const Dimension *other, Draws *draws) {
    const Dimension *drawn = NULL;
    int64_t total = 0;
    for (const Dimension *each = space->dimensions; each < space->dimensions + space->count; each++)
        if (each->is_free && each->log_span > 0 && each != other &&
            draw_below(draws, total += each->length) < each->length)
            drawn = each;
    return drawn;
}

int64_t space_trade(const Space *space, int64_t point, Draws *draws) {
    const Dimension *first = draw_scale(space, NULL, draws),
                    *second = draw_scale(space, first, draws);
    if (!second)
        return space_step(space, point, draws);
    const double from = first->places[coordinate(first, point)];
    const int64_t value = value_at_place(first, from + (4 * draw_unit(draws) - 2) *
                                                           draw_unit(draws) / first->log_span);
    const double change =
        (first->places[value] - from) * first->log_span + 0.1 * (draw_unit(draws) - 0.6);
    return moved_to(second, moved_to(first, point, value),
                    value_at_place(second, second->places[coordinate(second, point)] -
                                               change / second->log_span));
}
