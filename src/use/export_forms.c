#include <inttypes.h>
#include <string.h>

#include "data/cells.h"
#include "data/csv_text.h"
#include "use/export.h"

static void write_values(const ExportFile *part, const double *raw, char separator) {
    enum { AT_ONCE = 64 };
    const int64_t width = user_width(&part->units);
    for (int64_t first = 0; first < width; first += AT_ONCE) {
        /* Each stage has a loop of its own, so that no value waits for the one before. */
        const int64_t count = min64(AT_ONCE, width - first);
        double values[AT_ONCE];
        char texts[AT_ONCE][REAL_TEXT_BYTES], line[AT_ONCE * REAL_TEXT_BYTES], *end = line;
        for (int64_t i = 0; i < count; i++)
            values[i] = user_value(&part->units, raw, first + i);
        for (int64_t i = 0; i < count; i++)
            real_to_text(values[i], texts[i]);
        for (int64_t i = 0; i < count; i++) {
            memcpy(end, texts[i], REAL_TEXT_BYTES);
            end += strlen(texts[i]);
            *end++ = (char)(first + i + 1 < width ? separator : '\n');
        }
        fwrite_unlocked(line, 1, (size_t)(end - line), part->file);
    }
}

static void write_csv_head(const ExportFile *part) {
    for (int64_t i = 0;
         part->units.inputs && part->units.inputs->names && i < user_width(&part->units); i++) {
        csv_write_text(part->file, part->units.inputs->names[i]);
        fputc(i + 1 < user_width(&part->units) ? ',' : '\n', part->file);
    }
}

static void write_csv_row(const ExportFile *part, const double *raw) {
    const TextList classes = part->stored->schema.classes;
    const char *class_array = part->layout->class_array;
    if (class_array && strcmp(part->array, class_array) == 0 && *raw >= 0 &&
        *raw < (double)classes.count) {
        csv_write_text(part->file, classes.items[(int64_t)*raw]);
        fputc('\n', part->file);
    } else {
        write_values(part, raw, ',');
    }
}

/* Version 1.0: magic, the dictionary's length, and the dictionary, padded to 128 bytes in all. */
static void write_npy_head(const ExportFile *part) {
    enum { DICTIONARY_BYTES = 118 };
    char columns[REAL_TEXT_BYTES] = "", dictionary[2 * DICTIONARY_BYTES];
    if (part->table.columns > 0)
        snprintf(columns, sizeof columns, " %ld", user_width(&part->units));
    snprintf(dictionary, sizeof dictionary,
             "{'descr': '%cf8', 'fortran_order': False, 'shape': (%ld,%s)}",
             HOST_IS_BIG_ENDIAN ? '>' : '<', part->table.rows, columns);
    fprintf(part->file, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, DICTIONARY_BYTES, 0, DICTIONARY_BYTES - 1,
            dictionary);
}

static void write_npy_row(const ExportFile *part, const double *raw) {
    for (int64_t i = 0; i < user_width(&part->units); i++) {
        const double value = user_value(&part->units, raw, i);
        fwrite_unlocked(&value, sizeof value, 1, part->file);
    }
}

/* SOM_PAK's x runs fastest, as the map's last axis does. */
static void write_codebook_head(const ExportFile *part) {
    const WeightShape shape = part->layout->shape;
    const int64_t across = shape.sizes.items[shape.sizes.count - 1];
    fprintf(part->file, "%ld %s %ld %ld %s\n", part->table.columns,
            shape.is_hexagonal ? "hexa" : "rect", across, part->table.rows / across,
            part->layout->neighbourhood);
}

static void write_codebook_row(const ExportFile *part, const double *raw) {
    write_values(part, raw, ' ');
}

/* One word per line: two's complement, or a float's bits. */
static void write_hex_row(const ExportFile *part, const double *raw) {
    for (int64_t i = 0; i < max64(part->table.columns, 1); i++) {
        const int64_t word = part->is_float    ? (Word){.real = (float)raw[i]}.raw
                             : part->bits == 1 ? raw[i] > 0
                                               : quantize(raw[i], 0);
        fprintf(part->file, "%0*" PRIx64 "\n", (part->bits + 3) / 4,
                (uint64_t)word & UINT64_MAX >> (64 - part->bits));
    }
}

const ExportForm export_forms[] = {
    {".csv", write_csv_head, write_csv_row},
    {".npy", write_npy_head, write_npy_row},
    {".cod", write_codebook_head, write_codebook_row},
    {".hex", NULL, write_hex_row},
    {0},
};
