#include "data/readers/array.h"

#include "data/fill.h"
#include <iconv.h>
#include <string.h>

enum { GATHERED_VALUES = 1 << 16 };

Status array_begin(const Array *array, RawTable *table) {
    const char *name = table->request.name;
    if (array->is_text && table->request.want != WANT_ONLY_LABELS)
        return INVALID("%s: holds text, not numbers; give a file of labels in data.label_file",
                       name);
    if (array->axes == 0)
        return INVALID("%s: holds a single value, not rows of them", name);
    if (array->shape[0] > ROWS_MOST)
        return INVALID("%s: has more than %d rows, which is the limit", name, ROWS_MOST);
    int64_t columns = 1;
    for (int axis = 1; axis < array->axes; axis++)
        columns = min64(columns * min64(array->shape[axis], COLUMNS_MOST + 1), COLUMNS_MOST + 1);
    if (columns == 0)
        return INVALID("%s: has no columns", name);
    return raw_table_begin(table, (Heading){.count = columns, .binary = true});
}

static Status read_by_rows(const Array *array, Input *input, RawTable *table) {
    const int64_t columns = table->heading.count;
    double *values;
    TRY(ARENA_NEW(&table->arena, values, columns));
    input_release(input);
    for (int64_t row = 0; row < array->shape[0]; row++) {
        Span bytes;
        TRY(input_take(input, columns * array->type.bytes, &bytes));
        cells_widen(array->type, bytes.text, columns, values);
        TRY(raw_table_add(table, values, (Span){0}, row + 1));
    }
    return PNSIM_OK;
}

int64_t array_stored_column(const Array *array, int64_t column) {
    int64_t stored = 0;
    for (int axis = array->axes - 1; axis > 0; column /= array->shape[axis--])
        stored = stored * array->shape[axis] + column % array->shape[axis];
    return stored;
}

/* Turns a few rows at a time, so that each column is read in runs. */
static Status read_by_columns(const Array *array, Input *input, RawTable *table) {
    const int64_t rows = array->shape[0], columns = table->heading.count, size = array->type.bytes;
    const int64_t most = divide_up(GATHERED_VALUES, columns);
    Span bytes;
    double *run, *values;
    TRY(input_take(input, rows * columns * size, &bytes));
    TRY(ARENA_NEW(&table->arena, run, most));
    TRY(ARENA_NEW(&table->arena, values, most * columns));
    for (int64_t first = 0; first < rows; first += most) {
        const int64_t count = min64(most, rows - first);
        for (int64_t column = 0; column < columns; column++) {
            const int64_t at = array_stored_column(array, column) * rows + first;
            cells_widen(array->type, bytes.text + at * size, count, run);
            for (int64_t i = 0; i < count; i++)
                values[i * columns + column] = run[i];
        }
        for (int64_t i = 0; i < count; i++)
            TRY(raw_table_add(table, values + i * columns, (Span){0}, first + i + 1));
    }
    return PNSIM_OK;
}

Status array_add_text(RawTable *table, const char *text, int64_t row) {
    return raw_table_add(table, &(double){NAN}, span_trim(span_of(text)), row + 1);
}

/* No character is longer in UTF-8 than in UCS-4. */
static Status add_texts(const Array *array, Input *input, RawTable *table, iconv_t converter) {
    char *text;
    TRY(ARENA_NEW(&table->arena, text, array->type.bytes + 1));
    input_release(input);
    for (int64_t row = 0; row < array->shape[0]; row++) {
        Span cell;
        TRY(input_take(input, array->type.bytes, &cell));
        char *from = (char *)cell.text, *to = text;
        size_t unread = (size_t)cell.length, room = unread;
        if (iconv(converter, &from, &unread, &to, &room) == (size_t)-1)
            return TABLE_INVALID(table, row + 1, NO_COLUMN, "the label is not Unicode text");
        *to = '\0';
        TRY(array_add_text(table, text, row));
    }
    return PNSIM_OK;
}

static Status read_texts(const Array *array, Input *input, RawTable *table) {
    const bool is_big_endian = array->type.swapped != HOST_IS_BIG_ENDIAN;
    const char *encoding = array->type.kind == 'S' ? "UTF-8"
                           : is_big_endian         ? "UCS-4BE"
                                                   : "UCS-4LE";
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return FAILED("%s: this system cannot convert %s text", input->name, encoding);
    const Status status = add_texts(array, input, table, converter);
    iconv_close(converter);
    return status;
}

Status array_read(const Array *array, Input *input, RawTable *table) {
    TRY(array_begin(array, table));
    TRY((array->is_text              ? read_texts
         : array->first_axis_fastest ? read_by_columns
                                     : read_by_rows)(array, input, table));
    Span rest;
    TRY(input_peek(input, 1, &rest));
    if (rest.length > 0)
        return INVALID("%s: has more data after the %ld rows that its header promises", input->name,
                       array->shape[0]);
    return PNSIM_OK;
}
