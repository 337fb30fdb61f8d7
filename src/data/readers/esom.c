/*
 * This reads Databionic ESOM's .lrn: four lines that start with %, for the rows, the columns, their
 * types and their names; then one row per line.
 */
#include "data/fill.h"
#include "data/number.h"
#include "data/readers/fields.h"
#include "data/readers/reader.h"
#include "data/readers/splitter.h"

enum { TYPE_LEFT_OUT = 0, TYPE_DATA = 1, TYPE_CLASS = 3, TYPE_KEY = 9 };

/* What follows the % of the next line; its text is NULL where the line has none. */
static Status next_entry(Input *input, Span *entry) {
    TRY(input_line(input, entry));
    const bool is_entry = entry->text && *entry->text == '%';
    *entry = is_entry ? span_trim((Span){entry->text + 1, entry->length - 1}) : (Span){0};
    return PNSIM_OK;
}

/* Below 0 where the line holds no count. */
static Status next_count(Input *input, int64_t *count) {
    Span entry;
    TRY(next_entry(input, &entry));
    *count = span_to_count(entry);
    return PNSIM_OK;
}

static Status recognise(Input *input, const Request *request, bool *recognised) {
    int64_t rows = -1, columns = -1;
    if (request->keys->format == TEXT_AUTO || !request_is_training(request))
        TRY(next_count(input, &rows));
    if (rows >= 0)
        TRY(next_count(input, &columns));
    Span types = {0};
    if (columns > 0)
        TRY(next_entry(input, &types));
    *recognised = types.text != NULL;
    return PNSIM_OK;
}

/* Tabs are the rule, and let a name hold spaces. */
static Status split(Splitter *splitter, Span line) {
    splitter->separator = memchr(line.text, '\t', (size_t)line.length) ? '\t' : ' ';
    return splitter_split(splitter, line);
}

static Status check_width(const RawTable *table, const Record *record, int64_t columns) {
    if (record->count < columns || record->used > columns)
        return TABLE_INVALID(table, record->line, NO_COLUMN,
                             "has %ld cells, but the ESOM header promises %ld columns",
                             record->used, columns);
    return PNSIM_OK;
}

static Status split_entry(Splitter *splitter, const RawTable *table, const char *what) {
    Span entry;
    TRY(next_entry(splitter->input, &entry));
    if (!entry.text)
        return TABLE_INVALID(table, splitter->input->line, NO_COLUMN,
                             "expected an ESOM header line with %% and the columns' %s", what);
    return split(splitter, entry);
}

static Status read_types(Splitter *splitter, RawTable *table, Heading *heading) {
    const Record *types = &splitter->record;
    TRY(split_entry(splitter, table, "types"));
    /* somoclu's count of columns leaves out the key. */
    if (types->used - 1 == heading->count && span_to_count(types->cells[0]) == TYPE_KEY)
        heading->count++;
    TRY(check_width(table, types, heading->count));
    TRY(ARENA_NEW(&table->arena, heading->kinds, heading->count));
    for (int64_t column = 0; column < heading->count; column++) {
        const Span cell = splitter->record.cells[column];
        const int64_t type = span_to_count(cell);
        if (type != TYPE_LEFT_OUT && type != TYPE_DATA && type != TYPE_CLASS && type != TYPE_KEY)
            return TABLE_INVALID(
                table, splitter->record.line, column,
                "the type is \"%.*s\", not 1 (data), 3 (class), 9 (key) or 0 (left "
                "out)",
                SPAN_SHOWN(cell));
        heading->kinds[column] = type == TYPE_DATA ? COLUMN_NUMBERS : COLUMN_LEFT_OUT;
        if (type == TYPE_CLASS && !heading->label)
            heading->label = column + 1;
    }
    return PNSIM_OK;
}

static Status read_names(Splitter *splitter, RawTable *table, Heading *heading) {
    TRY(split_entry(splitter, table, "names"));
    TRY(check_width(table, &splitter->record, heading->count));
    Dictionary names = {0};
    for (int64_t column = 0; column < heading->count; column++)
        TRY(name_column(table, splitter->record.cells[column].text, splitter->record.line, &names));
    heading->names = names.texts.items;
    return PNSIM_OK;
}

static Status add_record(RawTable *table, const Record *record, double *values) {
    for (int64_t i = 0; i < raw_table_width(table); i++) {
        const int64_t column = table->columns[i];
        TRY(read_field(table, record->cells[column], record->line, column, values));
    }
    const int64_t label = table->label_column;
    return raw_table_add(table, values, label == NO_COLUMN ? (Span){0} : record->cells[label],
                         record->line);
}

static Status parse(Splitter *splitter, RawTable *table) {
    Input *input = splitter->input;
    Heading heading = {0};
    int64_t promised, rows = 0;
    input_release(input);
    TRY(next_count(input, &promised));
    TRY(next_count(input, &heading.count));
    TRY(read_types(splitter, table, &heading));
    TRY(read_names(splitter, table, &heading));
    TRY(raw_table_begin(table, heading));
    double *values;
    TRY(ARENA_NEW(&table->arena, values, heading.count));
    for (;; rows++) {
        Span line;
        TRY(input_line(input, &line));
        if (!line.text)
            break;
        TRY(split(splitter, line));
        TRY(check_width(table, &splitter->record, heading.count));
        TRY(add_record(table, &splitter->record, values));
    }
    return rows == promised ? PNSIM_OK
                            : INVALID("%s: has %ld rows, but its ESOM header promises %ld",
                                      input->name, rows, promised);
}

static Status read_esom(Input *input, RawTable *table) {
    Splitter splitter = {.input = input};
    const Status status = parse(&splitter, table);
    arena_free(&splitter.arena);
    return status;
}

const Reader esom_reader = {recognise, read_esom};
