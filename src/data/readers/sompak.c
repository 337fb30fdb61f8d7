/*
 * This reads SOM_PAK's and LVQ_PAK's data and codebooks: "DIM [lvq | hexa|rect XDIM YDIM ...]",
 * then numbers and a label per line.
 */
#include "data/fill.h"
#include "data/number.h"
#include "data/readers/fields.h"
#include "data/readers/reader.h"

typedef struct {
    int64_t dims; /* below 1 where the line is not SOM_PAK's */
    Grid grid;
    bool has_topology, is_codebook;
} Preamble;

static Preamble preamble_of(Span line) {
    Preamble preamble = {.dims = line.text ? span_to_count(span_next_word(&line)) : 0};
    if (preamble.dims < 1)
        return preamble;
    const Span topology = span_next_word(&line);
    const bool is_map = span_is(topology, "hexa") || span_is(topology, "rect");
    preamble.is_codebook = span_is(topology, "lvq");
    preamble.has_topology = is_map || preamble.is_codebook;
    if (topology.length > 0 && !preamble.has_topology)
        return (Preamble){0};
    const int64_t columns = span_to_count(span_next_word(&line)); /* x runs fastest */
    const int64_t rows = span_to_count(span_next_word(&line));
    if (is_map && rows > 0 && columns > 0) {
        preamble.grid = (Grid){rows, columns, span_is(topology, "hexa")};
        preamble.is_codebook = true;
    }
    return preamble;
}

Grid codebook_grid(const char *path) {
    Input input;
    Span line;
    Grid grid = {0};
    if (input_open(path, &input) == PNSIM_OK && input_line(&input, &line) == PNSIM_OK)
        grid = preamble_of(line).grid;
    input_close(&input);
    return grid;
}

static Status recognise(Input *input, const Request *request, bool *recognised) {
    const TextFormat format = request->keys->format;
    *recognised = format == TEXT_SOMPAK;
    if (format != TEXT_AUTO && request_is_training(request))
        return PNSIM_OK;
    Span line;
    TRY(input_line(input, &line));
    const Preamble preamble = preamble_of(line);
    const bool is_named = input_has_extension(input, ".dat") || input_has_extension(input, ".cod");
    if (preamble.dims < 1 || !(preamble.is_codebook || is_named || format == TEXT_SOMPAK)) {
        *recognised = false;
        return PNSIM_OK;
    }
    /* A table of one column also starts with a lone number, but goes on that way. */
    TRY(input_line(input, &line));
    if (line.text)
        span_next_word(&line);
    if (preamble.has_topology || span_trim(line).length > 0)
        *recognised = true;
    else if (preamble.dims > 1)
        *recognised = false;
    else if (format == TEXT_AUTO)
        return INVALID("%s: its first 1 could be SOM_PAK's count of inputs, or a row; set "
                       "data.format to sompak or table",
                       input->name);
    return PNSIM_OK;
}

static bool is_qualifier(Span word) {
    return strncmp(word.text, "weight=", strlen("weight=")) == 0 ||
           strncmp(word.text, "fixed=", strlen("fixed=")) == 0;
}

/* The first word that is no qualifier. Qualifiers steer training, and mean nothing elsewhere. */
static Status find_label(const RawTable *table, Span rest, int64_t line, Span *label) {
    *label = span_of("");
    for (Span word; (word = span_next_word(&rest)).length > 0;) {
        if (!is_qualifier(word))
            *label = label->length > 0 ? *label : word;
        else if (request_is_training(&table->request))
            return TABLE_INVALID(
                table, line, NO_COLUMN,
                "SOM_PAK's \"%.*s\" is not supported; to train without weights "
                "and fixed points, remove them: sed -E 's/\\s(weight|fixed)=\\S*//g'",
                SPAN_SHOWN(word));
    }
    return PNSIM_OK;
}

static Status read_row(RawTable *table, Span rest, int64_t line, double *values) {
    const int64_t dims = table->heading.count - 1;
    for (int64_t column = 0; column < dims; column++) {
        const Span word = span_next_word(&rest);
        if (word.length == 0)
            return TABLE_INVALID(table, line, column,
                                 "the line ends, but the first line promises %ld numbers", dims);
        TRY(word_to_value(table, span_is(word, "x") ? span_of("") : word, line, column,
                          &values[column]));
    }
    Span label;
    TRY(find_label(table, rest, line, &label));
    return raw_table_add(table, values, table->label_column == dims ? label : (Span){0}, line);
}

static Status read_sompak(Input *input, RawTable *table) {
    Span line;
    input_release(input);
    TRY(input_line(input, &line));
    const Preamble preamble = preamble_of(line);
    if (preamble.dims < 1 || preamble.dims >= COLUMNS_MOST)
        return INVALID(
            "%s, line %ld: SOM_PAK's first line must be the count of inputs, and below %d",
            input->name, input->line, COLUMNS_MOST);
    table->grid = preamble.grid;

    Heading heading = {.count = preamble.dims + 1, .label = preamble.dims + 1};
    double *values;
    TRY(ARENA_NEW(&table->arena, values, heading.count));
    TRY(ARENA_NEW(&table->arena, heading.kinds, heading.count));
    heading.kinds[preamble.dims] = COLUMN_TEXT;
    TRY(raw_table_begin(table, heading));
    for (;;) {
        TRY(input_line(input, &line));
        if (!line.text)
            return PNSIM_OK;
        TRY(read_row(table, line, input->line, values));
    }
}

const Reader sompak_reader = {recognise, read_sompak};
