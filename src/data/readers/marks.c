#include "data/readers/marks.h"

#include "data/number.h"
#include "data/readers/reader.h"

enum { GROUPED_MOST_BYTES = 64 };

/* The value of a number whose thousands are grouped: 1,234 is one; 0,234 and 1234,567 are not. */
static bool read_grouped(Span cell, int separator, double *value) {
    const char *at = cell.text + (*cell.text == '-' || *cell.text == '+');
    const size_t leading = strspn(at, "0123456789");
    if (leading < 1 || leading > 3 || *at == '0' || at[leading] != separator ||
        cell.length >= GROUPED_MOST_BYTES)
        return false;
    char plain[GROUPED_MOST_BYTES];
    at += leading;
    char *end = plain + (at - cell.text);
    memcpy(plain, cell.text, (size_t)(at - cell.text));
    for (; *at == separator && strspn(at + 1, "0123456789") == 3; at += 4, end += 3)
        memcpy(end, at + 1, 3);
    const int decimal = separator == '.' ? ',' : '.';
    if (*at && *at != decimal)
        return false;
    memcpy(end, at, strlen(at) + 1);
    return span_to_number(span_of(plain), decimal, value);
}

bool marks_may_group(Span cell, int mark) {
    return read_grouped(cell, mark, &(double){0});
}

/*
 * A mark is in doubt where it is not the `usual` one. So it is where a column has 1.200 beside 950,
 * since whatever pads its fractions with zeros would have written 950.000.
 */
static bool is_in_doubt(const RawTable *table, const Sample *sample, int64_t first_line, int mark,
                        bool usual) {
    bool in_doubt = !usual;
    for (int64_t i = 0; i < raw_table_width(table); i++) {
        const int64_t column = table->columns[i];
        bool has_whole = false, has_padded = false;
        for (const Sampled *row = sample->rows; row < sample->rows + sample->count; row++) {
            if (row->record.line < first_line || column >= row->record.count ||
                row->kinds[column] != CELL_NUMBER)
                continue;
            const Span cell = row->record.cells[column];
            if (!strchr(cell.text, mark))
                has_whole |= !strpbrk(cell.text, ".,");
            else if (marks_may_group(cell, mark))
                has_padded |= cell.text[cell.length - 1] == '0';
            else
                return false;
        }
        in_doubt |= has_whole && has_padded;
    }
    return in_doubt;
}

Marks marks_begin(const RawTable *table, const Sample *sample, int64_t first_line) {
    static const int marks[] = {
        [DECIMAL_AUTO] = NO_MARK, [DECIMAL_POINT] = '.', [DECIMAL_COMMA] = ','};
    const int stated = marks[table->request.keys->decimal];
    const bool usual_comma = sample->separator == ';' || stated == ',';
    const bool usual_point = !usual_comma || stated == '.';
    const bool commas_split = sample->separator == ',' && table->heading.count > 1;
    return (Marks){
        .decimal = request_is_training(&table->request) ? stated : NO_MARK,
        .stated = stated,
        .doubts_points = !commas_split && is_in_doubt(table, sample, first_line, '.', usual_point),
        .doubts_commas = is_in_doubt(table, sample, first_line, ',', usual_comma),
        .doubted = NO_MARK,
    };
}

/* A number that has one mark, while the file's is unknown. */
static bool read_marked(Marks *marks, Span cell, int mark, int64_t line, double *value) {
    if (marks->doubted != NO_MARK && marks->doubted != mark)
        return false;
    const bool doubts = mark == '.' ? marks->doubts_points : marks->doubts_commas;
    if (!doubts || mark == marks->stated || !marks_may_group(cell, mark)) {
        marks->decimal = mark;
    } else if (marks->stated != NO_MARK) {
        marks->decimal = marks->stated;
        return read_grouped(cell, mark, value);
    } else if (marks->doubted == NO_MARK) {
        marks->doubted = mark;
        marks->doubted_line = line;
    }
    return true;
}

bool marks_read(Marks *marks, Span cell, int64_t line, double *value) {
    if (span_to_number(cell, marks->decimal, value))
        return true;
    for (const char *mark = ".,"; marks->decimal == NO_MARK && *mark; mark++)
        if (span_to_number(cell, *mark, value))
            return read_marked(marks, cell, *mark, line, value);
    const int stated = marks->stated;
    if (stated == NO_MARK || (marks->decimal != NO_MARK && marks->decimal != stated) ||
        !read_grouped(cell, stated == '.' ? ',' : '.', value))
        return false;
    marks->decimal = stated;
    return true;
}

Status marks_finish(const Marks *marks, const RawTable *table) {
    if (marks->doubted == NO_MARK || marks->decimal != NO_MARK)
        return PNSIM_OK;
    const bool is_point = marks->doubted == '.';
    return TABLE_INVALID(table, marks->doubted_line, NO_COLUMN,
                         "its %ss could be decimal marks or thousands separators; set data.decimal "
                         "to %s if 1%c200 is 1.2, or to %s if it is 1200",
                         is_point ? "point" : "comma", is_point ? "point" : "comma", marks->doubted,
                         is_point ? "comma" : "point");
}
