/*
 * This reads MNIST's IDX: two zero bytes, a type, a count of axes, their lengths, the array.
 * Big-endian.
 */
#include "data/readers/array.h"
#include "data/readers/reader.h"

enum { MAGIC_BYTES = 4 };

/* Of no bytes where the magic number is not IDX's. */
static CellType type_of(Span magic) {
    static const CellType types[] = {
        [0x08] = {'u', .bytes = 1}, [0x09] = {'i', .bytes = 1}, [0x0B] = {'i', .bytes = 2},
        [0x0C] = {'i', .bytes = 4}, [0x0D] = {'f', .bytes = 4}, [0x0E] = {'f', .bytes = 8},
    };
    const unsigned char *bytes = (const unsigned char *)magic.text;
    if (magic.length < MAGIC_BYTES || bytes[0] || bytes[1] || bytes[2] >= COUNT_OF(types) ||
        bytes[3] > AXES_MOST)
        return (CellType){0};
    return (CellType){types[bytes[2]].kind, types[bytes[2]].bytes, !HOST_IS_BIG_ENDIAN};
}

static Status recognise(Input *input, const Request *request, bool *recognised) {
    (void)request;
    Span magic;
    TRY(input_peek(input, MAGIC_BYTES, &magic));
    *recognised = type_of(magic).bytes > 0;
    return PNSIM_OK;
}

static Status read_idx(Input *input, RawTable *table) {
    Span bytes;
    TRY(input_take(input, MAGIC_BYTES, &bytes));
    Array array = {.type = type_of(bytes), .axes = (unsigned char)bytes.text[3]};
    for (int axis = 0; axis < array.axes; axis++) {
        double length;
        TRY(input_take(input, 4, &bytes));
        cells_widen((CellType){'u', 4, !HOST_IS_BIG_ENDIAN}, bytes.text, 1, &length);
        array.shape[axis] = (int64_t)length;
    }
    return array_read(&array, input, table);
}

const Reader idx_reader = {recognise, read_idx};
