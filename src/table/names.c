#include "table/names.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "config/key.h"

enum { CANDIDATES_SHOWN = 6 };

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool has_ending(const char *path, const char *ending) {
    const size_t before = strlen(path) - strlen(ending);
    return text_ends_with(path, ending) && (before == 0 || path[before - 1] == '.');
}

bool column_answers_to(const Column *column, const char *ending) {
    if (!has_ending(column->path, ending))
        return false;
    const Key *key = column_key(column);
    return !key || strchr(ending, '.') || !(key->is_target || key->type == KEY_PARTS);
}

/* An ending leads to a figure, or to a key that has no figure of its name. */
static bool is_candidate(const Frame *table, const Column *column, bool axes_only) {
    if (axes_only)
        return column->is_axis;
    if (column->is_formula)
        return false;
    return column->role == ROLE_FIGURE || column_heading(table, column) != column->path;
}

static const char *name_of(const Column *column) {
    return column->role == ROLE_KEY ? column_name(column) : column->path;
}

/* Of the name from the nearest of the path's endings. */
static int distance_to(const char *name, const char *path) {
    const char *dot = strchr(path, '.');
    const int whole = text_distance(name, path), rest = dot ? distance_to(name, dot + 1) : whole;
    return whole < rest ? whole : rest;
}

/* What people call a figure is often far from its name. */
static const char *usual_meaning(const char *word) {
    static const char *const meanings[][2] = {
        {"energy", "cost.joules"}, {"power", "cost.watts"},         {"time", "cost.seconds"},
        {"delay", "cost.seconds"}, {"area", "cost.area_mm2"},       {"mm2", "cost.area_mm2"},
        {"edp", "energy_delay"},   {"leaked", "cost.static_joules"}};
    for (int i = 0; i < COUNT_OF(meanings); i++)
        if (strcasecmp(word, meanings[i][0]) == 0)
            return meanings[i][1];
    return word;
}

/* NULL where there is no candidate. */
static const char *nearest_name(const Frame *table, const char *name, bool axes_only) {
    const char *nearest = NULL, *meant = axes_only ? name : usual_meaning(name);
    int least = INT_MAX;
    for (int64_t i = 0; i < table->count; i++) {
        const char *known = name_of(table->columns[i]);
        if (!is_candidate(table, table->columns[i], axes_only))
            continue;
        /* Of names that are equally near, a cost is the likeliest. */
        const int distance = 2 * distance_to(meant, known) + !starts_with(known, "cost.");
        if (distance < least) {
            least = distance;
            nearest = known;
        }
    }
    return nearest;
}

static void explain_unknown(const Frame *table, const char *name, bool axes_only) {
    const char *nearest = nearest_name(table, name, axes_only);
    if (!axes_only && (strcmp(name, "speedup") == 0 || strcmp(name, "efficiency") == 0))
        error_set("'%s' needs --baseline, the variant to compare with", name);
    else if (!axes_only && table->is_sample && frame_find(table, "cost.cycles") &&
             !frame_find(table, "runs") && (strstr(name, "accuracy") || strstr(name, "_error")))
        error_set("an estimate has no '%.80s'; add --seeds 1, so that the search trains", name);
    else if (!nearest)
        error_set("'%.80s' is not a varied key, and this table has none", name);
    else
        error_set("'%.80s' is not a %s of this table; did you mean '%s'?", name,
                  axes_only ? "varied key" : "figure or a varied key", nearest);
}

static Status resolve_ending(const Frame *table, const char *name, bool axes_only,
                             Column **column) {
    char candidates[MESSAGE_BYTES] = "";
    Column *axis = NULL;
    *column = NULL;
    int count = 0, axes = 0, length = 0;
    for (int64_t i = 0; i < table->count; i++) {
        if (!is_candidate(table, table->columns[i], axes_only) ||
            !column_answers_to(table->columns[i], name))
            continue;
        *column = table->columns[i];
        if ((*column)->is_axis && axes++ == 0)
            axis = *column;
        if (count++ < CANDIDATES_SHOWN)
            length += snprintf(candidates + length, sizeof candidates - (size_t)length, "%s%.100s",
                               length ? ", " : "", name_of(*column));
    }
    if (axes == 1)
        *column = axis;
    else if (count > 1)
        return INVALID("'%.80s' is ambiguous; it may be %s%s", name, candidates,
                       count > CANDIDATES_SHOWN ? ", and others" : "");
    if (*column)
        return PNSIM_OK;
    explain_unknown(table, name, axes_only);
    return PNSIM_INVALID;
}

static Column *find_within(const Frame *table, const char *group, const char *name) {
    char path[MESSAGE_BYTES];
    snprintf(path, sizeof path, "%s%s", group, name);
    return frame_find(table, path);
}

static Status resolve_figure(const Frame *table, const char *name, Column **column) {
    static const char *const groups[] = {"", "cost.", "keys."};
    for (int i = 0; i < COUNT_OF(groups); i++)
        if ((*column = find_within(table, groups[i], name)))
            return PNSIM_OK;
    return resolve_ending(table, name, false, column);
}

Status table_resolve(const Frame *table, const char *name, Column **column) {
    const ColumnRole role = role_of(name);
    if (role < ROLE_RATIO)
        return resolve_figure(table, name, column);
    Column *figure = NULL;
    TRY(resolve_figure(table, name + strlen(role_prefixes[role]), &figure));
    if ((*column = frame_find_as(table, role, figure->path)))
        return PNSIM_OK;
    if (role != ROLE_RATIO)
        return INVALID("%s has no interval, which only a median of 6 or more seeds has",
                       name_of(figure));
    if (figure->role == ROLE_KEY || !column_has_numbers(table, figure))
        return INVALID("%s has no ratio, since it is a key or a text", name_of(figure));
    return INVALID("'%.80s' needs --baseline, the variant to compare with", name);
}

Status table_resolve_axis(const Frame *table, const char *name, Column **column) {
    *column = frame_find_as(table, ROLE_KEY, name);
    if (*column && !(*column)->is_axis)
        return INVALID("%s is set by the named variants, so use 'name' instead", name);
    return *column ? PNSIM_OK : resolve_ending(table, name, true, column);
}

const char *table_short_name(const Frame *table, const Column *column) {
    const char *heading = column_heading(table, column), *dot = strchr(heading, '.');
    if (!dot || column->role != ROLE_FIGURE || column->is_formula)
        return heading;
    const char *rest = dot + 1;
    if (starts_with(heading, "cost."))
        return frame_find(table, rest) ? heading : rest;
    for (int64_t i = 0; i < table->count; i++)
        if (table->columns[i] != column && is_candidate(table, table->columns[i], false) &&
            has_ending(table->columns[i]->path, rest))
            return heading;
    return rest;
}

/* ---- Values ---- */

bool table_takes_numbers(const Frame *table, const Column *column) {
    const bool has_numbers = column_has_numbers(table, column);
    if (has_numbers || !table->is_sample)
        return has_numbers;
    const Key *key = column_key(column);
    return key ? key->type == KEY_INTEGER || key->type == KEY_REAL
               : column->kind == SUMMARY_COUNT || column->kind == SUMMARY_REAL;
}

static bool same_text(const char *value, const char *typed) {
    if (strcmp(value, "true") == 0 || strcmp(value, "false") == 0)
        return strcasecmp(value, typed) == 0;
    if (*value != '[')
        return strcmp(value, typed) == 0;
    for (;; value++, typed++) {
        value += strspn(value, " ");
        typed += strspn(typed, " ");
        if (*value != *typed || !*value)
            return *value == *typed;
    }
}

bool table_cell_is(const Column *column, int64_t row, const char *text, double number) {
    const char *value = column_text(column, row);
    return value ? same_text(value, text) : column_number(column, row) == number;
}

bool table_has_text(const Frame *table, const Column *column, const char *text) {
    for (int64_t row = 0; row < table->rows; row++)
        if (table_cell_is(column, row, text, NAN))
            return true;
    return false;
}

Status table_check_value(const Frame *table, const Column *axis, const char *text) {
    const char *nearest = NULL;
    if (table->is_sample || table_has_text(table, axis, text))
        return PNSIM_OK;
    for (int64_t row = 0; row < table->rows; row++)
        if (column_text(axis, row))
            nearest = text_nearer(text, nearest, column_text(axis, row));
    if (!nearest)
        return INVALID("%s holds numbers, and '%.80s' is not one", name_of(axis), text);
    return INVALID("no variant has %s=%.80s; did you mean '%.200s'?", name_of(axis), text, nearest);
}

Status split_list(const char *list, Arena *arena, TextList *items) {
    *items = (TextList){0};
    TRY(ARENA_NEW(arena, items->items, (int64_t)strlen(list) / 2 + 1));
    int depth = 0;
    for (const char *start = list, *at = list;; at++) {
        depth += (*at == '[') - (*at == ']');
        if (*at && (*at != ',' || depth > 0))
            continue;
        const Span item = span_trim((Span){start, at - start});
        if (item.length == 0)
            return INVALID("a name is missing in '%.80s'", list);
        items->items[items->count++] = arena_format(arena, "%.*s", (int)item.length, item.text);
        if (!*at)
            return arena_status(arena);
        start = at + 1;
    }
}
