#include "data/text_inputs.h"

#include <string.h>

#include "data/lookalikes.h"
#include "data/text_column.h"

/* The table's inputs become the first `inputs` of `expansion`, and its targets follow them. */
static Status expand(RawTable *table, Expansion *expansion, int64_t inputs) {
    const int64_t width = inputs + table->targets;
    int64_t *columns;
    TRY(ARENA_NEW(&table->arena, columns, width));
    TRY(ARENA_NEW(&table->arena, table->expanded_row, width));
    for (int64_t i = 0; i < table->targets; i++)
        expansion[inputs + i] = (Expansion){table->inputs + i, NO_VALUE};
    for (int64_t i = 0; i < width; i++)
        columns[i] = table->columns[expansion[i].stored];
    table->columns = columns;
    table->inputs = inputs;
    table->expansion = expansion;
    return PNSIM_OK;
}

/* The values of a column of text, among the rows of a table that may be part of its file. */
typedef struct {
    int64_t *rows;  /* per value */
    int32_t *order; /* of first appearance */
    int64_t count;
} Tally;

static Status tally_values(RawTable *table, Tally *tallies) {
    for (int64_t i = 0; i < table->inputs; i++) {
        const TextColumn *text = text_column(table, i);
        if (text && !text->is_left_out) {
            TRY(ARENA_NEW(&table->arena, tallies[i].rows, text->values.texts.count));
            TRY(ARENA_NEW(&table->arena, tallies[i].order, text->values.texts.count));
        }
    }
    for (int64_t row = 0; row < table->rows; row++) {
        const double *cells = raw_table_row(table, row);
        for (int64_t i = 0; i < table->inputs; i++)
            if (tallies[i].rows && !isnan(cells[i]) && tallies[i].rows[(int32_t)cells[i]]++ == 0)
                tallies[i].order[tallies[i].count++] = (int32_t)cells[i];
    }
    return PNSIM_OK;
}

static Status notice_inputs(const RawTable *table, const Tally *tallies) {
    char list[MESSAGE_BYTES / 2] = "", place[PLACE_BYTES];
    for (int64_t i = 0; i < table->inputs; i++) {
        if (tallies[i].count == 0)
            continue;
        const size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%ld for %s", used ? ", " : "",
                 tallies[i].count, raw_table_place(table, table->columns[i], place));
        TRY(notice_lookalikes(table->request.name, text_column(table, i)->values.texts, "values",
                              "inputs"));
    }
    if (*list)
        notice("%s: text becomes one input per value: %s", table->request.name, list);
    return PNSIM_OK;
}

static Status expand_by_tallies(RawTable *table, const Tally *tallies, int64_t inputs) {
    Expansion *expansion;
    Statistics *statistics;
    TRY(ARENA_NEW(&table->arena, expansion, inputs + table->targets));
    TRY(ARENA_NEW(&table->arena, statistics, inputs + table->targets));
    int64_t next = 0;
    for (int64_t i = 0; i < raw_table_width(table); i++) {
        if (!text_column(table, i)) {
            statistics[next] = table->statistics[i];
            expansion[next++] = (Expansion){i, NO_VALUE};
            continue;
        }
        for (const int32_t *value = tallies[i].order; value < tallies[i].order + tallies[i].count;
             value++) {
            statistics[next] = (Statistics){.most = 1,
                                            .sum = (double)tallies[i].rows[*value],
                                            .missing = table->statistics[i].missing};
            expansion[next++] = (Expansion){i, *value};
        }
    }
    table->statistics = statistics;
    return expand(table, expansion, inputs);
}

Status text_inputs_fit(RawTable *table) {
    if (!table->text_columns)
        return PNSIM_OK;
    Tally *tallies;
    TRY(ARENA_NEW(&table->arena, tallies, table->inputs));
    TRY(tally_values(table, tallies));
    int64_t inputs = 0;
    for (int64_t i = 0; i < table->inputs; i++)
        inputs += text_column(table, i) ? tallies[i].count : 1;
    if (inputs == 0)
        return INVALID("%s: has no column left for inputs", table->request.name);
    if (inputs > COLUMNS_MOST)
        return INVALID("%s: its text gives more than %d inputs, which is the limit",
                       table->request.name, COLUMNS_MOST);
    TRY(notice_inputs(table, tallies));
    return expand_by_tallies(table, tallies, inputs);
}

Status text_inputs_describe(const RawTable *table, Arena *arena, Columns *inputs) {
    if (!raw_table_has_text_inputs(table))
        return PNSIM_OK;
    Origins *origins = &inputs->origins;
    TRY(ARENA_NEW(arena, origins->columns, inputs->count));
    TRY(ARENA_NEW(arena, origins->values, inputs->count));
    origins->names = inputs->names;
    if (origins->names)
        TRY(ARENA_NEW(arena, inputs->names, inputs->count));
    for (int64_t i = 0; i < inputs->count; i++) {
        const TextColumn *text = text_column(table, i);
        const char *value = text ? text->values.texts.items[table->expansion[i].value] : "";
        origins->columns[i] = table->columns[i];
        origins->values[i] = arena_format(arena, "%s", value);
        if (origins->names)
            inputs->names[i] =
                arena_format(arena, "%s%s%s", origins->names[i], text ? "=" : "", value);
    }
    return arena_status(arena);
}

/* Of the rows whose text sets none of a column's inputs. */
typedef struct {
    bool *is_known; /* per value */
    int64_t rows;
    int32_t example;
} Unseen;

static void notice_unseen(RawTable *table, Unseen *unseen) {
    for (int64_t row = 0; row < table->rows; row++) {
        const double *cells = raw_table_row(table, row);
        for (int64_t i = 0; i < table->inputs; i++)
            if (unseen[i].is_known && !isnan(cells[i]) && !unseen[i].is_known[(int32_t)cells[i]] &&
                unseen[i].rows++ == 0)
                unseen[i].example = (int32_t)cells[i];
    }
    char place[PLACE_BYTES];
    for (int64_t i = 0; i < table->inputs; i++)
        if (unseen[i].rows > 0)
            notice("%s: training never saw the value of %s in %ld row%s, such as \"%.60s\"; it "
                   "sets none of that column's inputs",
                   table->request.name, raw_table_place(table, table->columns[i], place),
                   unseen[i].rows, unseen[i].rows == 1 ? "" : "s",
                   text_column(table, i)->values.texts.items[unseen[i].example]);
}

/* Only rows that were held out of the training file have columns that are left out. */
static bool is_left_out(const RawTable *table, int64_t input) {
    return text_column(table, input) && text_column(table, input)->is_left_out;
}

Status text_inputs_match(RawTable *table, const Columns *inputs) {
    if (!table->text_columns || table->expansion)
        return PNSIM_OK;
    Expansion *expansion;
    Unseen *unseen;
    TRY(ARENA_NEW(&table->arena, expansion, inputs->count + table->targets));
    TRY(ARENA_NEW(&table->arena, unseen, table->inputs));
    for (int64_t stored = 0, input = 0; stored < table->inputs; stored++) {
        if (is_left_out(table, stored))
            continue;
        const TextColumn *text = text_column(table, stored);
        if (text)
            TRY(ARENA_NEW(&table->arena, unseen[stored].is_known, text->values.texts.count));
        for (const int64_t end = range_end(inputs_of_column(inputs, input)); input < end; input++) {
            expansion[input] = (Expansion){stored, NO_VALUE};
            if (!text)
                continue;
            expansion[input].value =
                dictionary_find(&text->values, span_of(inputs->origins.values[input]));
            unseen[stored].is_known[expansion[input].value] = true;
        }
    }
    notice_unseen(table, unseen);
    return expand(table, expansion, inputs->count);
}
