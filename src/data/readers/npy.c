/*
 * This reads NumPy's .npy, versions 1 to 3: a Python dictionary of type, order and shape, then the
 * array.
 */
#include <string.h>

#include "data/number.h"
#include "data/readers/array.h"
#include "data/readers/reader.h"

enum { MAGIC_BYTES = 6, HEADER_MOST_BYTES = 1 << 20, LABEL_MOST_LETTERS = 1 << 20 };

static Status recognise(Input *input, const Request *request, bool *recognised) {
    (void)request;
    return input_starts_with(input, (Span){"\x93NUMPY", MAGIC_BYTES}, recognised);
}

static Status read_header(Input *input, Arena *arena, const char **header) {
    Span bytes;
    TRY(input_take(input, MAGIC_BYTES + 2, &bytes));
    const int version = (unsigned char)bytes.text[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return INVALID("%s: is a .npy file of version %d; versions 1 to 3 can be read", input->name,
                       version);
    const CellType little_endian = {'u', version == 1 ? 2 : 4, HOST_IS_BIG_ENDIAN};
    double length;
    TRY(input_take(input, little_endian.bytes, &bytes));
    cells_widen(little_endian, bytes.text, 1, &length);
    if (length > HEADER_MOST_BYTES)
        return INVALID("%s: its .npy header is longer than the limit of 1 MiB", input->name);
    TRY(input_take(input, (int64_t)length, &bytes));
    *header = arena_format(arena, "%.*s", (int)length, bytes.text);
    return arena_status(arena);
}

/* The text from a key's value on; empty where there is no such key. */
static const char *value_of(const char *header, const char *key) {
    const char *at = strstr(header, key), *colon = at ? strchr(at, ':') : NULL;
    return colon ? colon + 1 + strspn(colon + 1, " ") : "";
}

static Status read_type(const char *name, const char *value, Array *array) {
    if (*value == '[')
        return INVALID("%s: holds a structured array; save a plain array of numbers, as "
                       "numpy.lib.recfunctions.structured_to_unstructured makes",
                       name);
    if (strlen(value) < 4 || !strchr("<>|=", value[1]))
        return INVALID("%s: its .npy header names no type", name);
    const Span code = {value + 1, (int64_t)strcspn(value + 1, "'\"")};
    const char kind = value[2];
    const int64_t size = span_to_count((Span){value + 3, code.length - 2});
    if (kind == 'O')
        return INVALID("%s: holds an object array; save array.astype(float), or array.astype(str) "
                       "for labels",
                       name);
    array->is_text = (kind == 'S' || kind == 'U') && size > 0;
    if (array->is_text && size > LABEL_MOST_LETTERS)
        return INVALID("%s: its texts are longer than the limit of %d characters", name,
                       LABEL_MOST_LETTERS);
    const bool is_number =
        strchr("buif", kind) && (size == 2 || size == 4 || size == 8 || (size == 1 && kind != 'f'));
    if (!is_number && !array->is_text)
        return INVALID("%s: holds values of type %.*s; only booleans, integers and floats of up to "
                       "64 bits can be read, and text as labels",
                       name, SPAN_SHOWN(code));
    array->type = (CellType){(char)(kind == 'b' ? 'u' : kind), (int)(kind == 'U' ? 4 * size : size),
                             value[1] == (HOST_IS_BIG_ENDIAN ? '<' : '>')};
    return PNSIM_OK;
}

/* "(60000, 28, 28)"; Python 2 wrote an L after each number. */
static bool read_shape(const char *at, Array *array) {
    if (*at++ != '(')
        return false;
    while (*(at += strspn(at, " ,L")) != ')') {
        const Span digits = {at, (int64_t)strspn(at, "0123456789")};
        if (array->axes == AXES_MOST || span_to_count(digits) < 0)
            return false;
        array->shape[array->axes++] = span_to_count(digits);
        at += digits.length;
    }
    return true;
}

static Status read_npy(Input *input, RawTable *table) {
    const char *header;
    TRY(read_header(input, &table->arena, &header));
    const char order = *value_of(header, "fortran_order");
    Array array = {.first_axis_fastest = order == 'T'};
    TRY(read_type(input->name, value_of(header, "descr"), &array));
    if (!read_shape(value_of(header, "shape"), &array) || (order != 'T' && order != 'F'))
        return INVALID("%s: its .npy header gives no shape or no order", input->name);
    return array_read(&array, input, table);
}

const Reader npy_reader = {recognise, read_npy};
