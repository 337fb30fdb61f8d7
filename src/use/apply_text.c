#include "use/apply_text.h"

#include "data/csv_text.h"

static void write_cell(const OutputTable *table, int64_t column, double value, FILE *out) {
    char text[REAL_TEXT_BYTES];
    const char *word = output_word(&table->outputs, table->classes, column, value);
    if (word)
        csv_write_text(out, word);
    else if (fabs(value) < 1e15 && value == (double)(int64_t)value) /* the quick, common case */
        fprintf(out, "%ld", (int64_t)value);
    else if (!isnan(value))
        fputs(real_to_text(value, text), out);
}

/* Without values, the row is blank. */
static void write_row(const OutputTable *table, const double *values, FILE *out) {
    const int64_t columns = table->outputs.names.count;
    if (!values && columns == 1)
        fputs("\"\"", out); /* readers skip an empty line */
    for (int64_t column = 0; column < columns; column++) {
        if (values)
            write_cell(table, column, values[column], out);
        fputc(column + 1 < columns ? ',' : '\n', out);
    }
}

/* How many dropped rows come before the kept row of this number. */
static int64_t blanks_before(const OutputTable *table, int64_t row) {
    int64_t low = 0, high = table->dropped_count;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (table->dropped[middle] - middle <= row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void write_blanks_after(const OutputTable *table, int64_t row, FILE *out) {
    for (int64_t left = blanks_before(table, row + 1) - blanks_before(table, row); left > 0; left--)
        write_row(table, NULL, out);
}

void output_table_write_head(const OutputTable *table, FILE *out) {
    const TextList names = table->outputs.names;
    for (int64_t column = 0; column < names.count; column++) {
        csv_write_text(out, names.items[column]);
        fputc(column + 1 < names.count ? ',' : '\n', out);
    }
    write_blanks_after(table, -1, out);
}

void output_table_write_rows(const OutputTable *table, Range rows, const double *values,
                             FILE *out) {
    for (int64_t i = 0; i < rows.count; i++) {
        write_row(table, values + i * table->outputs.names.count, out);
        write_blanks_after(table, rows.first + i, out);
    }
}
