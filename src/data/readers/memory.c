#include "data/readers/memory.h"

#include <inttypes.h>
#include <string.h>

#include "data/fill.h"
#include "data/readers/fields.h"

static _Thread_local struct {
    const PnsimSource *sources;
    int64_t count;
} provided;

void pnsim_provide(const PnsimSource *sources, int64_t count) {
    provided.sources = sources;
    provided.count = count;
}

/* A column of the source. */
typedef struct {
    const PnsimBlock *block;
    int64_t column; /* within the block */
} Place;

static const char *cell_at(Place place, int64_t row) {
    return (const char *)place.block->cells + row * place.block->row_stride +
           place.column * place.block->column_stride;
}

static Place place_of(const PnsimSource *source, int64_t column) {
    const PnsimBlock *block = source->blocks;
    for (; column >= block->columns; block++)
        column -= block->columns;
    return (Place){block, column};
}

static bool has_known_type(const PnsimBlock *block) {
    const bool is_wide = block->bytes == 2 || block->bytes == 4 || block->bytes == 8;
    if (block->kind == PNSIM_CELL_SIGNED || block->kind == PNSIM_CELL_UNSIGNED)
        return is_wide || block->bytes == 1;
    return block->kind == PNSIM_CELL_TEXT || (block->kind == PNSIM_CELL_REAL && is_wide);
}

static Status count_columns(const PnsimSource *source, const char *name, int64_t *count) {
    *count = 0;
    for (const PnsimBlock *block = source->blocks; block < source->blocks + source->block_count;
         block++) {
        if (!has_known_type(block) || block->columns < 0 || (block->columns > 0 && !block->cells))
            return INVALID("%s: block %ld has no cells of a known type", name,
                           block - source->blocks + 1);
        *count += min64(block->columns, COLUMNS_MOST + 1);
    }
    if (source->targets < 0 || *count > COLUMNS_MOST ||
        *count - source->ends_in_label <= source->targets)
        return INVALID("%s: needs from 1 to %d columns", name, COLUMNS_MOST);
    if (source->rows > ROWS_MOST)
        return INVALID("%s: has more than %d rows, which is the limit", name, ROWS_MOST);
    return PNSIM_OK;
}

static Status begin(const PnsimSource *source, RawTable *table) {
    Heading heading = {.binary = true, .keeps_text = true};
    Dictionary names = {0};
    TRY(count_columns(source, table->request.name, &heading.count));
    const int64_t unlabelled = heading.count - source->ends_in_label;
    heading.targets = (Range){unlabelled - source->targets, source->targets};
    heading.label = source->ends_in_label ? heading.count : 0;
    TRY(ARENA_NEW(&table->arena, heading.kinds, heading.count));
    int64_t column = 0;
    for (const PnsimBlock *block = source->blocks; column < unlabelled; block++)
        for (int64_t i = 0; i < block->columns && column < unlabelled; i++)
            heading.kinds[column++] = block->kind == PNSIM_CELL_TEXT ? COLUMN_TEXT : COLUMN_NUMBERS;
    for (column = 0; source->column_names && column < heading.count; column++)
        TRY(name_column(table, source->column_names[column], 0, &names));
    heading.names = names.texts.items;
    TRY(raw_table_begin(table, heading));

    for (int64_t i = 0; i < raw_table_width(table); i++)
        if (heading.kinds[table->columns[i]] == COLUMN_TEXT &&
            !raw_table_takes_text(table, table->columns[i]))
            return TABLE_INVALID(table, 0, table->columns[i], "holds text, not numbers");
    return PNSIM_OK;
}

static void widen_row(const PnsimBlock *block, int64_t row, double *values) {
    const CellType type = {(char)block->kind, block->bytes, false};
    const int64_t run = block->column_stride == block->bytes ? block->columns : 1;
    for (int64_t column = 0; column < block->columns; column += run)
        cells_widen(type, cell_at((Place){block, column}, row), run, values + column);
}

static Span text_at(Place place, int64_t row) {
    const char *text;
    memcpy(&text, cell_at(place, row), sizeof text);
    return span_of(text ? text : "");
}

/* Without text, the label is its value. Integers of 64 bits can differ where doubles do not. */
static Span label_at(Place place, int64_t row, char digits[REAL_TEXT_BYTES]) {
    const PnsimBlock *block = place.block;
    if (block->kind == PNSIM_CELL_TEXT)
        return text_at(place, row);
    if (block->kind == PNSIM_CELL_REAL || block->bytes < 8)
        return (Span){0};
    int64_t number;
    memcpy(&number, cell_at(place, row), sizeof number);
    if (number >= 0 && number <= INT32_MAX)
        return (Span){0};
    snprintf(digits, REAL_TEXT_BYTES, block->kind == PNSIM_CELL_SIGNED ? "%" PRId64 : "%" PRIu64,
             number);
    return span_of(digits);
}

/* `texts` is NULL where no input is text. */
static void read_row(const PnsimSource *source, int64_t row, double *values, Span *texts) {
    for (int64_t i = 0, first = 0; i < source->block_count; first += source->blocks[i++].columns) {
        const PnsimBlock *block = &source->blocks[i];
        if (block->kind != PNSIM_CELL_TEXT)
            widen_row(block, row, values + first);
        else
            for (int64_t column = 0; texts && column < block->columns; column++)
                texts[first + column] = text_at((Place){block, column}, row);
    }
}

Status memory_read(const PnsimSource *source, RawTable *table) {
    double *values;
    TRY(begin(source, table));
    TRY(ARENA_NEW(&table->arena, values, table->heading.count));
    const bool has_label = table->label_column != NO_COLUMN;
    const Place label = place_of(source, has_label ? table->label_column : 0);
    for (int64_t row = 0; row < source->rows; row++) {
        read_row(source, row, values, table->texts);
        char digits[REAL_TEXT_BYTES];
        TRY(raw_table_add(table, values, has_label ? label_at(label, row, digits) : (Span){0},
                          row + 1));
    }
    return raw_table_finish(table);
}

Status memory_read_provided(RawTable *table) {
    for (int64_t i = 0; i < provided.count; i++)
        if (strcmp(provided.sources[i].name, table->request.name) == 0)
            return memory_read(&provided.sources[i], table);
    return INVALID("%s: these rows were in a program's memory, and have not been given again",
                   table->request.name);
}
