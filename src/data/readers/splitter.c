#include "data/readers/splitter.h"

#include <csv.h>
#include <string.h>

#include "data/raw_table.h"

static Status add_cell(Splitter *splitter, Span cell) {
    Record *record = &splitter->record;
    if (record->count > COLUMNS_MOST)
        return INVALID("%s, line %ld: has more than %d columns, which is the limit",
                       splitter->input->name, record->line, COLUMNS_MOST);
    cell = span_trim(cell);
    if (record->count == splitter->cell_capacity) {
        splitter->cell_capacity = 2 * record->count + 16;
        TRY(ARENA_RESIZE(&splitter->arena, record->cells, splitter->cell_capacity));
    }
    if (splitter->bytes + cell.length >= splitter->text_capacity) {
        splitter->text_capacity = 2 * splitter->bytes + cell.length + 256;
        TRY(ARENA_RESIZE(&splitter->arena, splitter->text, splitter->text_capacity));
    }
    memcpy(splitter->text + splitter->bytes, cell.text, (size_t)cell.length);
    splitter->bytes += cell.length;
    splitter->text[splitter->bytes++] = '\0';
    record->cells[record->count++].length = cell.length; /* the text may still move */
    record->used = cell.length > 0 ? record->count : record->used;
    return PNSIM_OK;
}

static Status split_plain(Splitter *splitter, Span line) {
    if (splitter->separator == ' ') {
        for (Span word; (word = span_next_word(&line)).length > 0;)
            TRY(add_cell(splitter, word));
        return PNSIM_OK;
    }
    for (int64_t first = 0, end = 0; end <= line.length; end++)
        if (end == line.length || line.text[end] == splitter->separator) {
            TRY(add_cell(splitter, (Span){line.text + first, end - first}));
            first = end + 1;
        }
    return PNSIM_OK;
}

/* libcsv gives NULL for an empty cell without quotes, as between the spaces of a run. */
static void on_cell(void *text, size_t length, void *context) {
    Splitter *splitter = context;
    if (splitter->status == PNSIM_OK && (text || splitter->separator != ' '))
        splitter->status = add_cell(splitter, (Span){text ? text : "", (int64_t)length});
}

static void on_record(int ending, void *context) {
    (void)ending;
    ((Splitter *)context)->complete = true;
}

static Status feed(Splitter *splitter, struct csv_parser *parser, Span text) {
    const size_t length = (size_t)text.length;
    csv_set_blk_size(parser, csv_get_buffer_size(parser) + length + 1); /* grows geometrically */
    if (csv_parse(parser, text.text, length, on_cell, on_record, splitter) != length)
        return FAILED("%s: %s", splitter->input->name, csv_strerror(csv_error(parser)));
    return splitter->status;
}

static Status split_quoted(Splitter *splitter, struct csv_parser *parser, Span line) {
    csv_set_delim(parser, (unsigned char)splitter->separator);
    splitter->complete = false;
    splitter->status = PNSIM_OK;
    for (int64_t bytes = 0; line.text && bytes <= (int64_t)LINE_MOST_MIB << 20;) {
        TRY(feed(splitter, parser, line));
        TRY(feed(splitter, parser, span_of("\n")));
        if (splitter->complete)
            return PNSIM_OK;
        bytes += line.length + 1;
        TRY(input_any_line(splitter->input, &line));
    }
    return INVALID("%s, line %ld: a quote is opened and never closed", splitter->input->name,
                   splitter->record.line);
}

Status splitter_split(Splitter *splitter, Span line) {
    Record *record = &splitter->record;
    record->count = record->used = splitter->bytes = 0;
    record->line = splitter->input->line;
    if (memchr(line.text, '"', (size_t)line.length)) {
        struct csv_parser parser;
        csv_init(&parser, CSV_EMPTY_IS_NULL);
        const Status status = split_quoted(splitter, &parser, line);
        csv_free(&parser);
        TRY(status);
    } else {
        TRY(split_plain(splitter, line));
    }
    record->last_line = splitter->input->line;
    const char *text = splitter->text;
    for (int64_t i = 0; i < record->count; text += record->cells[i++].length + 1)
        record->cells[i].text = text;
    return PNSIM_OK;
}
