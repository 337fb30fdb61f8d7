/* A table as text, JSON and CSV. */
#include <math.h>
#include <string.h>

#include "base/integer.h"
#include "data/csv_text.h"
#include "record/print.h"
#include "table/names.h"

enum { WIDEST_LABEL = 200 };

/* A figure that is missing reads "-", and the cost of a run that never converged "never". */
static const char *cell_text(const TableColumn *column, int64_t row, char text[FIGURE_BYTES]) {
    const Summary figure = table_cell_figure(column->cells[row]);
    if (figure.kind == SUMMARY_GROUP || isnan(figure.real))
        return "-";
    if (figure.kind == SUMMARY_REAL && figure.real > 1000 && fmod(figure.real, 1) == 0.5) {
        /* The median of an even number of counts may lie halfway between two. */
        print_figure(&(Summary){.kind = SUMMARY_COUNT, .count = (int64_t)figure.real}, text);
        snprintf(text + strlen(text), FIGURE_BYTES - strlen(text), ".5");
        return text;
    }
    return isinf(figure.real) ? "never" : print_figure(&figure, text);
}

typedef struct {
    const TableColumn *column;
    const char *heading;
    int width; /* negative for text that starts at the left */
} TextColumn;

static TextColumn measure(const VariantTable *table, const TableColumn *column) {
    const char *heading = table_short_name(table, column);
    char text[FIGURE_BYTES];
    int64_t width = print_width(heading);
    for (int64_t row = 0; row < table->rows; row++)
        width = max64(width, print_width(cell_text(column, row, text)));
    const bool is_label = strcmp(column->path, "variant") == 0;
    return (TextColumn){column, heading, (int)(is_label ? -min64(width, WIDEST_LABEL) : width)};
}

/* Row -1 holds the headings. A problem can be long, so it ends its line. */
static void write_line(const TextColumn *columns, int64_t count, const TableColumn *problems,
                       int64_t row, FILE *out) {
    char text[FIGURE_BYTES];
    for (int64_t i = 0; i < count; i++) {
        fputs(i ? "  " : "", out);
        print_padded(out, row < 0 ? columns[i].heading : cell_text(columns[i].column, row, text),
                     columns[i].width);
    }
    const char *problem = row >= 0 ? table_column_text(problems, row) : NULL;
    if (problem) {
        fputs("  ! ", out);
        print_padded(out, problem, 0);
    }
    fputc('\n', out);
}

static Status write_text(const VariantTable *table, FILE *out) {
    if (table->rows == 0) {
        fputs("No variant matches this query.\n", out);
        return PNSIM_OK;
    }
    Arena scratch = {0};
    TextColumn *columns;
    int64_t count = 0;
    TRY(ARENA_NEW(&scratch, columns, table->count));
    const TableColumn *problems = variant_table_find(table, "problem");
    for (int64_t i = 0; i < table->count; i++) {
        const TableColumn *column = table->columns[i];
        if (column != problems && (column->is_headline || strcmp(column->path, "variant") == 0))
            columns[count++] = measure(table, column);
    }
    for (int64_t row = -1; row < table->rows; row++)
        write_line(columns, count, problems, row, out);
    arena_free(&scratch);
    return PNSIM_OK;
}

static void write_csv(const VariantTable *table, FILE *out) {
    for (int64_t row = -1; row < table->rows; row++)
        for (int64_t i = 0; i < table->count; i++) {
            const TableColumn *column = table->columns[i];
            if (row < 0) {
                csv_write_text(out, table_column_heading(table, column));
            } else if (column->cells[row].kind != SUMMARY_GROUP) {
                const Summary figure = table_cell_figure(column->cells[row]);
                print_csv_cell(out, &figure);
            }
            fputc(i + 1 < table->count ? ',' : '\n', out);
        }
}

static Status write_json(const VariantTable *table, FILE *out) {
    fputc('[', out);
    for (int64_t row = 0; row < table->rows; row++) {
        Summary *summary;
        TRY(variant_table_summarise(table, row, &summary));
        fputs(row ? ",\n  " : "\n  ", out);
        print_json_within(out, summary, 2);
        summary_destroy(summary);
    }
    fputs("\n]\n", out);
    return PNSIM_OK;
}

PnsimStatus pnsim_table_write(const PnsimTable *table, PnsimStyle style, FILE *out) {
    if (style != PNSIM_CSV)
        return (style == PNSIM_JSON ? write_json : write_text)(table, out);
    write_csv(table, out);
    return PNSIM_OK;
}
