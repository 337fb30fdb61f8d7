/* Prints JSON and CSV, with every digit. */
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "data/csv_text.h"
#include "record/print.h"

static void put_number(FILE *out, const Summary *figure, const char *undefined) {
    char text[REAL_TEXT_BYTES];
    if (figure->kind == SUMMARY_COUNT)
        fprintf(out, "%" PRId64, figure->count);
    else
        fputs(isfinite(figure->real) ? real_to_text(figure->real, text) : undefined, out);
}

void print_json_within(FILE *out, const Summary *summary, int indent) {
    if (summary->kind == SUMMARY_TEXT) {
        text_write_quoted(out, summary->text);
    } else if (summary->kind != SUMMARY_GROUP) {
        put_number(out, summary, "null");
    } else {
        fputc('{', out);
        for (const Summary *child = summary->first; child; child = child->next) {
            fprintf(out, "%s\n%*s", child == summary->first ? "" : ",", indent + 2, "");
            text_write_quoted(out, child->name);
            fputs(": ", out);
            print_json_within(out, child, indent + 2);
        }
        fprintf(out, "\n%*s}", indent, "");
    }
}

void print_json(FILE *out, const Summary *summary) {
    print_json_within(out, summary, 0);
    fputc('\n', out);
}

void print_csv_cell(FILE *out, const Summary *figure) {
    if (figure->kind == SUMMARY_TEXT)
        csv_write_text(out, figure->text);
    else
        put_number(out, figure, "");
}

/* Puts the figures' names where `path` is given, else their values. */
static void put_csv(FILE *out, const Summary *summary, const char *path, bool *is_first) {
    for (const Summary *child = summary->first; child; child = child->next) {
        char name[MESSAGE_BYTES];
        if (path)
            snprintf(name, sizeof name, "%s%s%s", path, *path ? "." : "", child->name);
        put_csv(out, child, path ? name : NULL, is_first);
    }
    if (summary->kind == SUMMARY_GROUP)
        return;
    fputs(*is_first ? "" : ",", out);
    *is_first = false;
    if (path)
        csv_write_text(out, path);
    else
        print_csv_cell(out, summary);
}

void print_csv(FILE *out, const Summary *summary) {
    put_csv(out, summary, summary->name, &(bool){true});
    fputc('\n', out);
    put_csv(out, summary, NULL, &(bool){true});
    fputc('\n', out);
}
