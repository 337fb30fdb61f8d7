#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/integer.h"
#include "record/figures.h"
#include "record/print.h"

enum { INDENT = 2, MOST_COLUMNS = 12 };

static const char *grouped(int64_t count, char text[FIGURE_BYTES]) {
    char digits[FIGURE_BYTES];
    const int length = snprintf(digits, sizeof digits, "%" PRId64, count);
    char *at = text;
    for (int i = 0; i < length; i++) {
        if (i > (count < 0) && (length - i) % 3 == 0)
            *at++ = ',';
        *at++ = digits[i];
    }
    *at = '\0';
    return text;
}

const char *print_figure(const Summary *figure, char text[FIGURE_BYTES]) {
    if (figure->kind == SUMMARY_TEXT)
        return figure->text;
    if (figure->kind == SUMMARY_COUNT)
        return grouped(figure->count, text);
    if (isnan(figure->real))
        return "undefined";
    snprintf(text, FIGURE_BYTES, "%.6g", figure->real);
    return text;
}

int print_width(const char *text) {
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

void print_padded(FILE *out, const char *text, int width) {
    const int padding = (int)max64(0, (width < 0 ? -width : width) - print_width(text));
    fprintf(out, "%*s", width > 0 ? padding : 0, "");
    for (; *text; text++)
        fputc((unsigned char)*text < ' ' ? ' ' : *text, out);
    fprintf(out, "%*s", width < 0 ? padding : 0, "");
}

static bool same_figures(const Summary *a, const Summary *b) {
    int columns = 0;
    for (a = a->first, b = b->first; a && b; a = a->next, b = b->next, columns++)
        if (a->kind == SUMMARY_GROUP || b->kind == SUMMARY_GROUP || strcmp(a->name, b->name) != 0)
            return false;
    return !a && !b && columns > 0 && columns <= MOST_COLUMNS;
}

/* Two or more groups that hold the same figures read best as rows. */
static bool is_table(const Summary *group) {
    for (const Summary *row = group->first; row; row = row->next)
        if (!same_figures(row, group->first))
            return false;
    return group->first->next;
}

static void print_table(FILE *out, const Summary *group, const Summary *first_row, int indent) {
    int first_width = print_width(group->name) - INDENT, widths[MOST_COLUMNS] = {0};
    char text[FIGURE_BYTES];
    for (const Summary *row = first_row; row; row = row->next) {
        first_width = (int)max64(first_width, print_width(row->name));
        int *width = widths;
        for (const Summary *figure = row->first; figure; figure = figure->next, width++)
            *width = (int)max64(
                *width, max64(print_width(figure->name), print_width(print_figure(figure, text))));
    }
    fprintf(out, "%*s%-*s", indent, "", first_width + INDENT, group->name);
    const int *width = widths;
    for (const Summary *figure = first_row->first; figure; figure = figure->next)
        print_padded(out, figure->name, 2 + *width++);
    for (const Summary *row = first_row; row; row = row->next) {
        fprintf(out, "\n%*s%-*s", indent + INDENT, "", first_width, row->name);
        width = widths;
        for (const Summary *figure = row->first; figure; figure = figure->next)
            print_padded(out, print_figure(figure, text), 2 + *width++);
    }
    fputc('\n', out);
}

/* `within` is the path of the part's group, or NULL where all figures are shown. */
static const char *path_of(const Summary *part, const char *within, char path[MESSAGE_BYTES]) {
    if (within)
        snprintf(path, MESSAGE_BYTES, "%s%s%s", within, *within ? "." : "", part->name);
    return within ? path : NULL;
}

static bool is_shown(const Summary *part, const char *within) {
    char text[MESSAGE_BYTES];
    const char *path = path_of(part, within, text);
    if (part->kind != SUMMARY_GROUP)
        return !path || figure_named(path)->traits & IN_BRIEF;
    for (const Summary *child = part->first; child; child = child->next)
        if (is_shown(child, path))
            return true;
    return false;
}

static void print_group(FILE *out, const Summary *group, int indent, const char *path) {
    if (group->first && is_table(group)) {
        print_table(out, group, group->first, (int)max64(indent, 0));
        return;
    }
    if (*group->name)
        fprintf(out, "%*s%s\n", indent, "", group->name);
    int width = 0;
    char text[FIGURE_BYTES];
    for (const Summary *child = group->first; child; child = child->next)
        if (child->kind != SUMMARY_GROUP && is_shown(child, path))
            width = (int)max64(width, print_width(child->name));
    for (const Summary *child = group->first; child; child = child->next)
        if (child->kind != SUMMARY_GROUP && is_shown(child, path)) {
            fprintf(out, "%*s", indent + INDENT, "");
            print_padded(out, child->name, -width - 2);
            print_padded(out, print_figure(child, text), 0);
            fputc('\n', out);
        }
    for (const Summary *child = group->first; child; child = child->next)
        if (child->kind == SUMMARY_GROUP && is_shown(child, path))
            print_group(out, child, indent + INDENT,
                        path_of(child, path, (char[MESSAGE_BYTES]){0}));
}

void print_text(FILE *out, const Summary *summary, bool brief) {
    char text[FIGURE_BYTES];
    if (summary->kind == SUMMARY_GROUP) {
        print_group(out, summary, *summary->name ? 0 : -INDENT,
                    brief && !*summary->name ? "" : NULL);
    } else {
        print_padded(out, print_figure(summary, text), 0);
        fputc('\n', out);
    }
}
