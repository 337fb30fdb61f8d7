/* Writes a table as text, JSON or CSV. */
#include <math.h>
#include <string.h>

#include "base/integer.h"
#include "data/csv_text.h"
#include "record/print.h"
#include "table/names.h"

enum { WIDEST_LABEL = 200 };

/* Gives three digits, with an SI prefix for a cost other than area. */
static const char *rounded(const Column *column, double value, char text[FIGURE_BYTES]) {
    static const char *const prefixes[] = {"p", "n", "u", "m", "", "k", "M", "G", "T", "P", "E"};
    const bool has_prefix = column_is(column, IS_COST) && strcmp(column->figure->unit, "mm2") != 0;
    int prefix = 4;
    for (; has_prefix && value >= 999.5 && prefix < COUNT_OF(prefixes) - 1; prefix++)
        value /= 1000;
    for (; has_prefix && value > 0 && value < 0.9995 && prefix > 0; prefix--)
        value *= 1000;
    const bool is_whole = value >= 999.5 && value < 1e6;
    snprintf(text, FIGURE_BYTES, is_whole ? "%.0f%s" : "%.3g%s", value, prefixes[prefix]);
    return text;
}

/* A figure that is missing reads "-", and the cost of a run that never converged "never". */
static const char *cell_text(const Column *column, int64_t row, bool is_brief,
                             char text[FIGURE_BYTES]) {
    const Summary figure = cell_figure(column->cells[row]);
    if (figure.kind == SUMMARY_GROUP || !isfinite(figure.real))
        return isinf(figure.real) ? "never" : "-";
    if (is_brief && !figure.text)
        return rounded(column, summary_number(&figure), text);
    if (figure.real > 1000 && fmod(figure.real, 1) == 0.5) {
        /* The median of an even number of counts may lie halfway between two. */
        print_figure(&(Summary){.kind = SUMMARY_COUNT, .count = (int64_t)figure.real}, text);
        snprintf(text + strlen(text), FIGURE_BYTES - strlen(text), ".5");
        return text;
    }
    return print_figure(&figure, text);
}

typedef enum { LINE_HEADINGS, LINE_VALUES, LINE_INTERVALS } Line;

typedef struct {
    const Column *column, *low, *high; /* Only brief text has the ends of the intervals. */
    const char *heading;
    bool is_brief;
    int width; /* It is negative for text that starts at the left. */
    char text[2 * FIGURE_BYTES + 2];
} TextColumn;

static const char *text_at(TextColumn *shown, Line line, int64_t row) {
    if (line == LINE_HEADINGS)
        return shown->heading;
    if (line == LINE_VALUES)
        return cell_text(shown->column, row, shown->is_brief, shown->text);
    if (!(column_number(shown->low, row) < column_number(shown->high, row)))
        return "";
    char low[FIGURE_BYTES], high[FIGURE_BYTES];
    snprintf(shown->text, sizeof shown->text, "%s..%s", cell_text(shown->low, row, true, low),
             cell_text(shown->high, row, true, high));
    return shown->text;
}

static TextColumn measure(const Frame *table, const Column *column, const char *heading,
                          bool is_brief) {
    TextColumn shown = {column, .heading = heading, .is_brief = is_brief};
    if (is_brief) {
        shown.low = frame_find_as(table, ROLE_LOW, column->path);
        shown.high = frame_find_as(table, ROLE_HIGH, column->path);
    }
    int64_t width = print_width(shown.heading);
    for (int64_t row = 0; row < table->rows; row++)
        for (Line line = LINE_VALUES; line <= LINE_INTERVALS; line++)
            width = max64(width, print_width(text_at(&shown, line, row)));
    const bool is_label = (column->is_axis || strcmp(column->path, "variant") == 0) &&
                          !column_has_numbers(table, column);
    shown.width = (int)(is_label ? -min64(width, WIDEST_LABEL) : width);
    return shown;
}

/* Such a figure, as machine.pns usually is, would only repeat a varied key. */
static bool repeats_axis(const Frame *table, const Column *column) {
    const Column *key = frame_find_as(table, ROLE_KEY, column->path);
    bool repeats = key && key->is_axis;
    for (int64_t row = 0; repeats && row < table->rows; row++)
        repeats = column->cells[row].kind == CELL_EMPTY ||
                  table_cell_is(key, row, column_text(column, row) ? column_text(column, row) : "",
                                column_number(column, row));
    return repeats;
}

static bool is_shown_figure(const Frame *table, const Column *column) {
    return column->is_headline && !column->is_axis && strcmp(column->path, "problem") != 0 &&
           strcmp(column->path, "variant") != 0 && !repeats_axis(table, column);
}

/* The shortest ending that no other axis has, and that no figure is shown under. */
static const char *axis_heading(const Frame *table, const Column *axis) {
    for (const char *ending = axis->path + strlen(axis->path); --ending > axis->path;) {
        bool is_clear = column_answers_to(axis, ending);
        for (int64_t i = 0; is_clear && i < table->count; i++) {
            const Column *other = table->columns[i];
            is_clear = other->is_axis ? other == axis || !column_answers_to(other, ending)
                                      : !is_shown_figure(table, other) ||
                                            strcmp(table_short_name(table, other), ending) != 0;
        }
        if (is_clear)
            return ending;
    }
    return axis->path;
}

/* The axes come first. Only a table without any shows its label. */
static int64_t list_shown(const Frame *table, bool is_brief, TextColumn *shown) {
    const Column *labels = frame_find(table, "variant");
    int64_t count = 0;
    for (int64_t i = 0; i < table->count; i++)
        if (table->columns[i]->is_axis)
            shown[count++] =
                measure(table, table->columns[i], axis_heading(table, table->columns[i]), false);
    if (count == 0 && labels)
        shown[count++] = measure(table, labels, labels->path, false);
    for (int64_t i = 0; i < table->count; i++)
        if (is_shown_figure(table, table->columns[i]))
            shown[count++] = measure(table, table->columns[i],
                                     table_short_name(table, table->columns[i]), is_brief);
    return count;
}

/* An empty line is left out. A problem can be long, so it ends its line. */
static void write_line(TextColumn *columns, int64_t count, Line line, int64_t row,
                       const char *problem, FILE *out) {
    while (count > 0 && !*text_at(&columns[count - 1], line, row))
        count--;
    for (int64_t i = 0; i < count; i++) {
        fputs(i ? "  " : "", out);
        print_padded(out, text_at(&columns[i], line, row), columns[i].width);
    }
    if (problem) {
        fputs("  ! ", out);
        print_padded(out, problem, 0);
    }
    fputs(count > 0 || problem ? "\n" : "", out);
}

static Status write_text(const Frame *table, bool is_brief, FILE *out) {
    if (table->rows == 0) {
        fputs("No variant matches this query.\n", out);
        return PNSIM_OK;
    }
    Arena scratch = {0};
    TextColumn *columns;
    TRY(ARENA_NEW(&scratch, columns, table->count));
    const Column *problems = frame_find(table, "problem");
    const int64_t count = list_shown(table, is_brief, columns);
    write_line(columns, count, LINE_HEADINGS, 0, NULL, out);
    for (int64_t row = 0; row < table->rows; row++) {
        write_line(columns, count, LINE_VALUES, row, column_text(problems, row), out);
        write_line(columns, count, LINE_INTERVALS, row, NULL, out);
    }
    arena_free(&scratch);
    return PNSIM_OK;
}

static void write_csv(const Frame *table, FILE *out) {
    for (int64_t row = -1; row < table->rows; row++)
        for (int64_t i = 0; i < table->count; i++) {
            const Column *column = table->columns[i];
            if (row < 0) {
                csv_write_text(out, column_heading(table, column));
            } else if (column->cells[row].kind != CELL_EMPTY) {
                const Summary figure = cell_figure(column->cells[row]);
                print_csv_cell(out, &figure);
            }
            fputc(i + 1 < table->count ? ',' : '\n', out);
        }
}

static Status write_json(const Frame *table, FILE *out) {
    fputc('[', out);
    for (int64_t row = 0; row < table->rows; row++) {
        Summary *summary;
        TRY(frame_summarise(table, row, &summary));
        fputs(row ? ",\n  " : "\n  ", out);
        print_json_within(out, summary, 2);
        summary_destroy(summary);
    }
    fputs("\n]\n", out);
    return PNSIM_OK;
}

void table_write_columns(const Frame *table, FILE *out) {
    fputc('{', out);
    for (int64_t i = 0; i < table->count; i++) {
        fputs(i ? ",\n" : "", out);
        text_write_quoted(out, table->columns[i]->path);
        fputs(":[", out);
        for (int64_t row = 0; row < table->rows; row++) {
            const Summary figure = cell_figure(table->columns[i]->cells[row]);
            fputs(row ? "," : "", out);
            if (figure.kind == SUMMARY_GROUP || isinf(figure.real))
                fputs(isinf(figure.real) ? "1e999" : "null", out);
            else
                print_json_within(out, &figure, 0);
        }
        fputc(']', out);
    }
    fputs("}\n", out);
}

PnsimStatus pnsim_table_write(const PnsimTable *table, PnsimStyle style, FILE *out) {
    if (style != PNSIM_CSV)
        return style == PNSIM_JSON ? write_json(table, out)
                                   : write_text(table, style == PNSIM_BRIEF, out);
    write_csv(table, out);
    return PNSIM_OK;
}
