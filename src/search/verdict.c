#include "search/verdict.h"

#include <stdarg.h>

#include "record/print.h"

const char *verdict_label(const Verdict *verdict, int64_t row) {
    return column_text(frame_find(&verdict->search->table, "variant"), row);
}

void verdict_say(Verdict *verdict, const char *format, ...) {
    char text[4 * MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    print_padded(verdict->out, text, 0);
    fputc('\n', verdict->out);
}

const char *verdict_difference(Verdict *verdict, int64_t row, int64_t other) {
    const SpaceSearch *search = verdict->search;
    const char *text = "";
    for (int i = 0; text && i < search->space.count; i++) {
        const Dimension *dimension = &search->space.dimensions[i];
        const int64_t value = coordinate(dimension, search->tried[row].point);
        const char *word = column_text(dimension->values, value);
        char number[REAL_TEXT_BYTES];
        if (value != coordinate(dimension, search->tried[other].point))
            text = arena_format(
                &verdict->arena, "%s%s%s=%s", text, *text ? ", " : "",
                column_name(dimension->values),
                word ? word : real_to_text(column_number(dimension->values, value), number));
    }
    return text ? text : "";
}
