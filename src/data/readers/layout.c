#include "data/readers/layout.h"

#include <string.h>

#include "data/number.h"
#include "data/readers/fields.h"
#include "data/readers/reader.h"
#include "data/roles.h"

enum { NO_ROW = -1, FEW_ROWS = 4, FIRST_YEAR = 1000 };

typedef enum { UNLIKELY, POSSIBLE, CERTAIN } Likelihood;

typedef struct {
    const Sample *sample;
    RawTable *table;
    int64_t width;
    ColumnKind *kinds;
    int header, first; /* rows of the sample */
    int64_t unnamed;   /* 1 where the header has no cell above R's row names */
} TableLayout;

/* What a row holds: `filled` counts all cells, the others only those in columns of numbers. */
typedef struct {
    int64_t filled, numbers, texts, gaps;
} CellCounts;

static bool fits(const TableLayout *layout, int row) {
    const Record *record = &layout->sample->rows[row].record;
    return record->count >= layout->width && record->used <= layout->width;
}

/* The commonest count of cells among rows with numbers, less the columns that stay empty. */
static int64_t find_width(const Sample *sample) {
    int64_t common = 0, most_votes = -1, width = 1;
    for (int i = 0; i < sample->count; i++) {
        int64_t votes = 0;
        for (int j = 0; j < sample->count; j++)
            if (sample->rows[j].record.count == sample->rows[i].record.count)
                votes += 1 + 2 * sample->rows[j].numbers;
        if (votes > most_votes) {
            common = sample->rows[i].record.count;
            most_votes = votes;
        }
    }
    for (int i = 0; i < sample->count; i++)
        if (sample->rows[i].record.count == common)
            width = max64(width, sample->rows[i].record.used);
    return width;
}

/* One number makes a column of numbers, so that a stray word is refused, not made a label. */
static void find_kinds(TableLayout *layout, int first_row) {
    for (int64_t column = 0; column < layout->width; column++) {
        unsigned seen = 0;
        for (int row = first_row; row < layout->sample->count; row++)
            if (fits(layout, row))
                seen |= 1U << layout->sample->rows[row].kinds[column];
        layout->kinds[column] = seen & 1U << CELL_NUMBER  ? COLUMN_NUMBERS
                                : seen & 1U << CELL_TEXT  ? COLUMN_TEXT
                                : seen > 1U << CELL_EMPTY ? COLUMN_NUMBERS
                                                          : COLUMN_EMPTY;
    }
}

static CellCounts tally(const TableLayout *layout, int row) {
    CellCounts found = {0};
    for (int64_t column = 0; column < layout->width; column++) {
        const CellKind cell = layout->sample->rows[row].kinds[column];
        found.filled += cell != CELL_EMPTY;
        if (layout->kinds[column] == COLUMN_NUMBERS) {
            found.numbers += cell == CELL_NUMBER || cell == CELL_FIGURE;
            found.texts += cell == CELL_TEXT;
            found.gaps += cell == CELL_EMPTY;
        }
    }
    return found;
}

/* The first row that can only be data, or the count of rows. */
static int first_plain_row(const TableLayout *layout) {
    for (int row = 0; row < layout->sample->count; row++)
        if (fits(layout, row)) {
            const CellCounts found = tally(layout, row);
            if (found.numbers > 0 && found.texts + found.gaps == 0)
                return row;
        }
    return layout->sample->count;
}

/* The fullest row above the data that has words where numbers belong. */
static int wordy_row(const TableLayout *layout, int plain) {
    int64_t used = 0;
    for (int64_t column = 0; column < layout->width; column++)
        used += layout->kinds[column] != COLUMN_EMPTY;
    int best = NO_ROW;
    int64_t most_filled = (used - 1) / 2;
    for (int row = 0; row < plain; row++) {
        const CellCounts found = fits(layout, row) ? tally(layout, row) : (CellCounts){0};
        const bool is_title = found.filled == 1 && used > 1 && layout->sample->rows[row].kinds[0];
        if (found.texts > 0 && found.filled > most_filled && !is_title) {
            best = row;
            most_filled = found.filled;
        }
    }
    return best;
}

/* A title is a short row that is mostly words; any other short row is data, and is refused. */
static int first_row_past_titles(const TableLayout *layout, int plain) {
    int row = 0;
    for (; row < plain && plain < layout->sample->count; row++) {
        const Sampled *sampled = &layout->sample->rows[row];
        const int64_t used = sampled->record.used;
        if ((fits(layout, row) && used > 1) || 2 * sampled->numbers >= used ||
            sampled->kinds[0] == CELL_MISSING)
            break;
    }
    return row;
}

/* A row's numbers, if they count up by one: in plain digits, or in any spelling such as 2.0. */
static Range counted_in(const TableLayout *layout, int row, bool any_spelling) {
    const Sampled *sampled = &layout->sample->rows[row];
    Range counted = {0};
    for (int64_t column = 0; column < layout->width; column++) {
        if (sampled->kinds[column] != CELL_NUMBER)
            continue;
        const Span cell = sampled->record.cells[column];
        int64_t number = span_to_count(cell);
        double real;
        if (any_spelling &&
            (span_to_number(cell, '.', &real) || span_to_number(cell, ',', &real)) &&
            fabs(real) < INT32_MAX && real == floor(real))
            number = (int64_t)real;
        if (number < 0 || (counted.count > 0 && number != range_end(counted)))
            return (Range){0};
        counted = (Range){number - counted.count, counted.count + 1};
    }
    return counted;
}

/* How many of a row's numbers stand above one with a decimal mark in the row `lower`. */
static int64_t fractions_below(const TableLayout *layout, int row, int lower) {
    const Sampled *rows = layout->sample->rows;
    int64_t count = 0;
    for (int64_t column = 0; fits(layout, lower) && column < layout->width; column++)
        count += rows[row].kinds[column] == CELL_NUMBER &&
                 strpbrk(rows[lower].record.cells[column].text, ".,");
    return count;
}

/* Whether a row has words, and none of them comes again in its column, as a label would. */
static bool has_own_words(const TableLayout *layout, int row) {
    const Sampled *rows = layout->sample->rows;
    bool has_word = false;
    for (int64_t column = 0; column < layout->width; column++) {
        if (rows[row].kinds[column] != CELL_TEXT)
            continue;
        has_word = true;
        for (int lower = row + 1; lower < layout->sample->count; lower++)
            if (fits(layout, lower) &&
                span_is(rows[lower].record.cells[column], rows[row].record.cells[column].text))
                return false;
    }
    return has_word;
}

/* Years and pandas's 0,1,2 are names that count up. The shorter the count, the more it takes. */
static Likelihood counts_as_names(const TableLayout *layout, int row) {
    const int rows = layout->sample->count;
    if (row + 1 >= rows || !fits(layout, row) || !fits(layout, row + 1))
        return UNLIKELY;
    const Sampled *upper = &layout->sample->rows[row];
    const bool has_words = has_own_words(layout, row);
    const Range counted = counted_in(layout, row, has_words);
    const bool has_corner = upper->kinds[0] == CELL_EMPTY;
    if (counted.count > 0 && has_corner && range_end(counted) == layout->width - 1 &&
        span_is(upper[1].record.cells[0], "0"))
        return CERTAIN;
    if (counted.count == 2 && counted.first == 0) {
        int lower = row + 1;
        while (lower < rows && fractions_below(layout, row, lower) == 2)
            lower++;
        return lower == rows && rows - row > FEW_ROWS ? POSSIBLE : UNLIKELY;
    }
    if (counted.count < 3)
        return UNLIKELY;
    const bool is_alone = counted_in(layout, row + 1, has_words).count < counted.count;
    if (is_alone && counted.first == 0 && counted.count > 3 && has_words)
        return CERTAIN;
    if (fractions_below(layout, row, row + 1) > 0)
        return has_corner ? CERTAIN : POSSIBLE;
    return is_alone && (counted.first == 0 || counted.first >= FIRST_YEAR || counted.count > 3)
               ? POSSIBLE
               : UNLIKELY;
}

static bool has_trained_name(const TableLayout *layout, int row) {
    const Schema *trained = layout->table->request.trained;
    if (!trained || !trained->inputs.names)
        return false;
    const Record *record = &layout->sample->rows[row].record;
    int64_t found = 0;
    for (int64_t i = 0; i < record->count && found < trained->inputs.count; i++)
        if (name_matches(record->cells[i], column_names_of(&trained->inputs)[found]))
            found = range_end(inputs_of_column(&trained->inputs, found));
    return found == trained->inputs.count;
}

/* Row names are words or whole numbers, and no two are the same. */
static bool starts_with_row_name(const TableLayout *layout, int row) {
    const Sampled *rows = layout->sample->rows;
    const Span name = rows[row].record.cells[0];
    if (rows[row].kinds[0] == CELL_NUMBER && span_to_count(name) < 0)
        return false;
    for (int lower = row + 1; lower < layout->sample->count; lower++)
        if (strcmp(rows[lower].record.cells[0].text, name.text) == 0)
            return false;
    return name.length > 0;
}

/* R's write.table leaves the cell above its row names out altogether. */
static bool heads_row_names(const TableLayout *layout, int row) {
    const Sample *sample = layout->sample;
    const Sampled *above = &sample->rows[row];
    if (above->record.count != layout->width - 1 || above->record.used != above->record.count ||
        above->numbers > 0 || row + 1 == sample->count)
        return false;
    /* One word above two columns of numbers is more often a title, or a decimal comma's column. */
    if (layout->width == 2 && above[1].kinds[0] == CELL_NUMBER &&
        (sample->separator == ',' || !span_is(above[1].record.cells[0], "1")))
        return false;
    while (++row < sample->count)
        if (!starts_with_row_name(layout, row))
            return false;
    return true;
}

/* scikit-learn's files start with their rows, inputs and class names. The class's number is last.
 */
static bool starts_with_counts(const TableLayout *layout) {
    const Sampled *rows = layout->sample->rows;
    const Record *first = &rows[0].record;
    const Request *request = &layout->table->request;
    if (layout->sample->count < 2 || first->used < 3 || rows[1].numbers != layout->width ||
        (request->keys->header == HEADER_PRESENT && request_is_training(request)) ||
        span_to_count(first->cells[0]) < 1 || span_to_count(first->cells[1]) != layout->width - 1)
        return false;
    for (int64_t column = 2; column < first->used; column++)
        if (rows[0].kinds[column] != CELL_TEXT)
            return false;
    const int64_t class = span_to_count(rows[1].record.cells[layout->width - 1]);
    return class >= 0 && class < first->used - 2;
}

static Status settle_header(TableLayout *layout, int row, bool is_header, const char *doubt) {
    const Request *request = &layout->table->request;
    const HeaderChoice choice = request->keys->header;
    if (choice != HEADER_AUTO && (doubt || request_is_training(request)))
        is_header = choice == HEADER_PRESENT && fits(layout, row);
    else if (doubt)
        return INVALID("%s, line %ld: could be column names or a row of data%s; set data.header to "
                       "true or false",
                       request->name, layout->sample->rows[row].record.line, doubt);
    layout->unnamed = !is_header && row > 0 && heads_row_names(layout, row - 1);
    layout->header = is_header ? row : layout->unnamed ? row - 1 : NO_ROW;
    layout->first = row + is_header;
    return PNSIM_OK;
}

static Status take_short_header(TableLayout *layout, int row) {
    layout->unnamed = 1;
    layout->header = row;
    layout->first = row + 1;
    return PNSIM_OK;
}

static Status find_header(TableLayout *layout) {
    const int plain = first_plain_row(layout), wordy = wordy_row(layout, plain);
    const int row = wordy != NO_ROW ? wordy : first_row_past_titles(layout, plain);
    const Likelihood counting = counts_as_names(layout, row);
    const char *doubt = wordy != NO_ROW ? " with text among its numbers" : "";
    if (has_trained_name(layout, row))
        return settle_header(layout, row, true, NULL);
    if (counting != UNLIKELY)
        return settle_header(layout, row, true, counting == POSSIBLE ? doubt : NULL);
    if (wordy != NO_ROW && tally(layout, row).numbers < tally(layout, row).texts)
        return settle_header(layout, row, true, NULL);
    if (row > 0 && heads_row_names(layout, row - 1))
        return take_short_header(layout, row - 1);
    return settle_header(layout, row, false, wordy != NO_ROW ? doubt : NULL);
}

/* Where all columns are text, only a name that is known already shows which row is the header. */
static Status find_header_of_text(TableLayout *layout) {
    const Request *request = &layout->table->request;
    const DataConfig *keys = request->keys;
    const char **names = request->trained ? column_names_of(&request->trained->inputs) : NULL;
    const char *name = names ? names[0] : keys->text.count > 0 ? keys->text.items[0] : keys->label;
    for (int row = 0; name && row < layout->sample->count; row++) {
        const Record *record = &layout->sample->rows[row].record;
        for (int64_t i = 0; i < record->count; i++)
            if (name_matches(record->cells[i], name))
                return heads_row_names(layout, row) ? take_short_header(layout, row)
                                                    : settle_header(layout, row, true, NULL);
    }
    return settle_header(layout, 0, false, names ? NULL : "");
}

static bool expects_text_inputs(const Request *request) {
    if (request->trained)
        return request->trained->inputs.origins.values != NULL;
    return request->keys->label || request->labels || request->keys->text.count > 0;
}

static bool has_numbers(const Sample *sample, int first_row) {
    for (int row = first_row; row < sample->count; row++)
        for (int64_t i = 0; i < sample->rows[row].record.count; i++)
            if (sample->rows[row].kinds[i] == CELL_NUMBER ||
                sample->rows[row].kinds[i] == CELL_FIGURE)
                return true;
    return false;
}

static Status read_names(TableLayout *layout, Heading *heading) {
    RawTable *table = layout->table;
    const Record *header = &layout->sample->rows[layout->header].record;
    Dictionary names = {0};
    for (int64_t column = 0; column < layout->width; column++) {
        const int64_t cell = column - layout->unnamed;
        const char *name = cell >= 0 && cell < header->count ? header->cells[cell].text : "";
        if (*name && layout->kinds[column] == COLUMN_EMPTY)
            layout->kinds[column] = COLUMN_NUMBERS;
        if (!*name && column == 0 && layout->width > 1 && layout->kinds[0] != COLUMN_EMPTY)
            layout->kinds[0] = COLUMN_ROW_NAMES;
        TRY(name_column(table, name, header->line, &names));
    }
    heading->names = names.texts.items;
    return PNSIM_OK;
}

/* Under a header of one word, "1,5" is as likely one number as two. */
static bool may_be_one_column(const TableLayout *layout) {
    const Sample *sample = layout->sample;
    if (sample->separator != ',' || layout->width != 2 || layout->header != NO_ROW ||
        layout->first == 0 || sample->rows[layout->first - 1].record.count != 1 ||
        layout->table->request.keys->separator != SEPARATOR_AUTO)
        return false;
    for (int row = layout->first; row < sample->count; row++)
        if (fits(layout, row) && span_to_count(sample->rows[row].record.cells[1]) < 0)
            return false;
    return true;
}

Status layout_find(const Sample *sample, RawTable *table, Heading *heading, int64_t *first_line) {
    const char *name = table->request.name;
    const bool is_label_file = table->request.want == WANT_ONLY_LABELS;
    const bool may_be_text = !is_label_file && expects_text_inputs(&table->request);
    if (sample->count == 0 || !(is_label_file || may_be_text || has_numbers(sample, 0)))
        return INVALID("%s: has no rows of numbers; lines that start with # are comments, and a "
                       "table of text needs data.label",
                       name);
    TableLayout layout = {.sample = sample, .table = table, .width = find_width(sample)};
    TRY(ARENA_NEW(&table->arena, layout.kinds, layout.width));
    int late = sample->count - 1; /* rows from here on are past any title and header */
    for (int row = late; row >= 0 && (row >= sample->count / 2 || !fits(&layout, late)); row--)
        late = fits(&layout, row) ? row : late;
    find_kinds(&layout, late);
    if (starts_with_counts(&layout)) {
        notice("%s: line %ld is taken as scikit-learn's counts and class names, and the last "
               "column as the label",
               name, sample->rows[0].record.line);
        find_kinds(&layout, 1);
        *heading = (Heading){.count = layout.width, .kinds = layout.kinds, .label = layout.width};
        *first_line = sample->rows[1].record.line;
        return PNSIM_OK;
    }
    TRY(may_be_text && !has_numbers(sample, late) ? find_header_of_text(&layout)
                                                  : find_header(&layout));
    if (layout.first == sample->count)
        return INVALID("%s: has no rows of numbers below its header", name);
    if (may_be_one_column(&layout))
        return INVALID("%s, line %ld: could be two columns, or one with a decimal comma; set "
                       "data.separator to comma or semicolon",
                       name, sample->rows[layout.first].record.line);
    find_kinds(&layout, layout.first);

    *heading = (Heading){.count = layout.width, .kinds = layout.kinds};
    *first_line = layout.header != NO_ROW ? sample->rows[layout.header].record.last_line + 1
                                          : sample->rows[layout.first].record.line;
    if (layout.header != NO_ROW)
        TRY(read_names(&layout, heading));
    const int top = layout.header != NO_ROW ? layout.header : layout.first;
    if (top > 0)
        notice("%s: the table starts on line %ld; the text above it is left out", name,
               sample->rows[top].record.line);
    return PNSIM_OK;
}
