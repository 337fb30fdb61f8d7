#include "study/progression.h"

#include <math.h>
#include <string.h>

#include "config/key.h"

enum { DIGITS = 14 };

/* Blanks around the number do not count. */
static bool read_number(const char *start, const char *end, double *number) {
    char text[2 * REAL_TEXT_BYTES];
    start += strspn(start, " ");
    while (end > start && end[-1] == ' ')
        end--;
    return end > start &&
           snprintf(text, sizeof text, "%.*s", (int)(end - start), start) < (int)sizeof text &&
           text_to_share(text, number);
}

bool is_progression(const char *text) {
    const char *dots = strstr(text, "..");
    return dots && read_number(text, dots, &(double){0});
}

/* A sign may also belong to a number or its exponent, so each place is tried as the operator. */
static bool read_parts(const char *text, Progression *range, bool *has_step) {
    const char *dots = strstr(text, ".."), *rest = dots + 2, *end = rest + strlen(rest);
    *range = (Progression){.step = 1};
    if (!read_number(text, dots, &range->first) || *rest == '.')
        return false;
    *has_step = !read_number(rest, end, &range->last);
    if (!*has_step)
        return true;
    for (const char *sign = rest; (sign = strpbrk(sign, "+-*/")); sign++)
        if (read_number(rest, sign, &range->last) && read_number(sign + 1, end, &range->step)) {
            range->is_geometric = *sign == '*' || *sign == '/';
            range->step = *sign == '-'   ? -range->step
                          : *sign == '/' ? 1 / range->step
                                         : range->step;
            return true;
        }
    return false;
}

Status progression_parse(const char *text, int64_t most, Progression *range) {
    bool has_step = false;
    if (!read_parts(text, range, &has_step))
        return INVALID("expected a range such as 1..10, 0..1+0.25 or 1..4096*2, not '%.80s'", text);
    const double steps = range->is_geometric ? log(range->last / range->first) / log(range->step)
                                             : (range->last - range->first) / range->step;
    if (!isfinite(steps) || steps < 0 || (range->is_geometric && !isnormal(range->step)))
        return INVALID("the range %.80s never reaches its end; ranges go up as in 1..10+2 and "
                       "1..64*2, or down as in 10..1-2 and 64..1/2",
                       text);
    const double count = floor(steps + 1e-9) + 1; /* a rounding error must not lose the end */
    if (!has_step && steps + 1 - count > 1e-9)
        return INVALID(
            "the range %.80s needs a step, as in 0.6..1.1+0.1, since steps of 1 miss its "
            "end",
            text);
    if (count > (double)most)
        return INVALID("the range %.80s has %.15g values, but the limit is %lld", text, count,
                       (long long)most);
    range->count = (int64_t)count;
    return PNSIM_OK;
}

double progression_value(const Progression *range, int64_t index) {
    double value = range->is_geometric ? range->first * pow(range->step, (double)index)
                                       : range->first + range->step * (double)index;
    if (index == 0 || value == floor(value))
        return value;
    /* A sum that should be 0 is left with an error on the scale of its terms. */
    const double scale = range->is_geometric ? fabs(value) : fmax(fabs(value), fabs(range->first));
    const int exponent = (int)floor(log10(scale)) + 1 - DIGITS;
    char text[2 * REAL_TEXT_BYTES];
    snprintf(text, sizeof text, "%.0fe%d", value / pow(10, exponent), exponent);
    return text_to_real(text, &value) ? value + 0.0 : range->last; /* adding 0 makes -0 plain 0 */
}
