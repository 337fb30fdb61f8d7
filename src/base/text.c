#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/decimal.h"
#include "base/integer.h"

/* Returns the locale to put back. */
static locale_t use_c_locale(void) {
    static _Thread_local locale_t c_locale;
    if (!c_locale)
        c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return uselocale(c_locale);
}

bool text_to_real(const char *text, double *real) {
    if (text[strspn(text, "0123456789+-.eE")] != '\0')
        return false;
    char *end;
    locale_t callers = use_c_locale();
    *real = strtod(text, &end);
    uselocale(callers);
    return end != text && *end == '\0' && isfinite(*real);
}

const char *real_to_text(double real, char text[REAL_TEXT_BYTES]) {
    if (decimal_write(real, text))
        return text;
    locale_t callers = use_c_locale();
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, REAL_TEXT_BYTES, "%.*g", digits, real);
        if (strtod(text, NULL) == real)
            break;
    }
    uselocale(callers);
    return text;
}

enum { NO_CHARACTER = 0x110000, REPLACEMENT_CHARACTER = 0xfffd };

/* Steps over one character of UTF-8, or over a byte that begins none. */
static uint32_t take_character(const char **at, const char *end) {
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const uint32_t lead = (unsigned char)*(*at)++;
    if (lead < 0x80)
        return lead;
    const int tail = (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
    uint32_t code = lead & 0x3f >> tail;
    for (int i = 0; i < tail; i++) {
        if (*at + i == end || ((*at)[i] & 0xc0) != 0x80)
            return NO_CHARACTER;
        code = code << 6 | ((*at)[i] & 0x3f);
    }
    const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    if (tail == 0 || lead >= 0xf8 || code < least[tail] || code > 0x10ffff || is_surrogate)
        return NO_CHARACTER;
    *at += tail;
    return code;
}

bool text_is_utf8(const char *text, int64_t length) {
    for (const char *at = text; at - text < length;)
        if (take_character(&at, text + length) == NO_CHARACTER)
            return false;
    return true;
}

/* A folder's name may be any bytes, and YAML and JSON both refuse some. */
void text_write_quoted(FILE *out, const char *text) {
    fputc('"', out);
    for (const char *at = text, *from = at, *end = at + strlen(at); at < end; from = at) {
        const uint32_t taken = take_character(&at, end);
        const uint32_t code = taken == NO_CHARACTER ? REPLACEMENT_CHARACTER : taken;
        if (code < ' ' || (code >= 0x7f && code < 0xa0) || code == 0x2028 || code == 0x2029 ||
            code == 0xfeff || (code >= 0xfffd && code <= 0xffff))
            fprintf(out, "\\u%04" PRIx32, code);
        else
            fprintf(out, "%s%.*s", code == '"' || code == '\\' ? "\\" : "", (int)(at - from), from);
    }
    fputc('"', out);
}

bool text_is_among(const char *text, const char *const *words) {
    while (*words && strcmp(*words, text) != 0)
        words++;
    return *words != NULL;
}

bool text_ends_with(const char *text, const char *ending) {
    const size_t length = strlen(text), tail = strlen(ending);
    return length >= tail && strcasecmp(text + length - tail, ending) == 0;
}

int text_distance(const char *a, const char *b) {
    enum { LONGEST = 64 };
    const int rows = (int)strnlen(a, LONGEST), columns = (int)strnlen(b, LONGEST);
    int64_t edits[LONGEST + 1];
    for (int j = 0; j <= LONGEST; j++)
        edits[j] = j;
    for (int i = 0; i < rows; i++) {
        int64_t diagonal = edits[0]++;
        for (int j = 0; j < columns; j++) {
            const bool differ = tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]);
            const int64_t best = min64(diagonal + differ, min64(edits[j], edits[j + 1]) + 1);
            diagonal = edits[j + 1];
            edits[j + 1] = best;
        }
    }
    return (int)edits[columns];
}

const char *text_nearer(const char *text, const char *best, const char *name) {
    return !best || text_distance(text, name) < text_distance(text, best) ? name : best;
}

const char *text_nearest(const char *text, const char *const *names) {
    const char *nearest = NULL;
    for (; *names; names++)
        nearest = text_nearer(text, nearest, *names);
    return nearest;
}
