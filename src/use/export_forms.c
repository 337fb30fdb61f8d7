#include <inttypes.h>
#include <string.h>

#include "data/cells.h"
#include "data/csv_text.h"
#include "data/scaling.h"
#include "use/export.h"

/* In the user's units, a prototype has no constant input. */
static int64_t width_of(const ExportFile *part) {
    return part->inputs ? part->inputs->count : max64(part->table.columns, 1);
}

/* A constant input was 1 before its row was normalized, so dividing by it gives the row back. */
static double user_value(const ExportFile *part, const double *raw, int64_t column) {
    const bool has_constant = part->table.columns > width_of(part);
    const double one = has_constant ? raw[width_of(part)] : (double)(INT64_C(1) << part->fraction);
    const double real = raw[column] / one;
    return part->inputs ? scale_to_user(part->inputs, column, real) : real;
}

static void write_values(const ExportFile *part, const double *raw, char separator) {
    char text[REAL_TEXT_BYTES];
    for (int64_t i = 0; i < width_of(part); i++) {
        fputs(real_to_text(user_value(part, raw, i), text), part->file);
        fputc(i + 1 < width_of(part) ? separator : '\n', part->file);
    }
}

static void write_csv_head(const ExportFile *part) {
    for (int64_t i = 0; part->inputs && part->inputs->names && i < width_of(part); i++) {
        csv_write_text(part->file, part->inputs->names[i]);
        fputc(i + 1 < width_of(part) ? ',' : '\n', part->file);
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
        snprintf(columns, sizeof columns, " %ld", width_of(part));
    snprintf(dictionary, sizeof dictionary,
             "{'descr': '%cf8', 'fortran_order': False, 'shape': (%ld,%s)}",
             HOST_IS_BIG_ENDIAN ? '>' : '<', part->table.rows, columns);
    fprintf(part->file, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, DICTIONARY_BYTES, 0, DICTIONARY_BYTES - 1,
            dictionary);
}

static void write_npy_row(const ExportFile *part, const double *raw) {
    for (int64_t i = 0; i < width_of(part); i++) {
        const double value = user_value(part, raw, i);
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

/* A word a line: two's complement, or a float's bits. */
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
