/* An input gives the bytes or lines of a file, gzipped or not, or of a block of memory. */
#ifndef DATA_INPUT_H
#define DATA_INPUT_H

#include "base/arena.h"
#include "base/text.h"

enum {
    LINE_MOST_MIB = 64,
    /* Past the first EXPANSION_FREE_MIB, data may be EXPANSION_MOST times its stored size. */
    EXPANSION_FREE_MIB = 64,
    EXPANSION_MOST = 250,
    INPUT_PADDING = 8, /* zero bytes after the last one read, so that text can be read by words */
};

/*
 * A span is text that need not end in a NUL. The byte after it can be read, and continues no
 * number.
 */
typedef struct {
    const char *text;
    int64_t length;
} Span;

/* Gives "%.*s" enough of a user's text to recognise it. */
#define SPAN_SHOWN(span) (int)((span).length < 60 ? (span).length : 60), (span).text

typedef struct Gzip Gzip;

typedef struct {
    const char *name;
    int64_t line; /* the number of the latest one */
    FILE *file;
    Gzip *gzip;   /* NULL unless the file is gzipped */
    char *buffer; /* unread from `at` to `end` */
    int64_t at, end, capacity;
    bool ended, holding;
    Arena arena;
} Input;

/* Close the input whether or not these succeed. */
Status input_open(const char *path, Input *input);
Status input_open_memory(const char *name, const void *bytes, int64_t size, Input *input);
void input_close(Input *input);

/* Gives the next `count` bytes, or fewer at the end. Like a line, they last until the next call. */
Status input_peek(Input *input, int64_t count, Span *bytes);

Status input_starts_with(Input *input, Span magic, bool *starts);

/* Tells whether the name ends so, or so and then ".gz". */
bool input_has_extension(const Input *input, const char *extension);

/* Refuses a file that ends first. */
Status input_take(Input *input, int64_t count, Span *bytes);

/* Gives the next line with content, or of any kind; its text is NULL at the end. */
Status input_line(Input *input, Span *line);
Status input_any_line(Input *input, Span *line);

/* Goes back to the first byte, which an input holds on to until it is released. */
void input_rewind(Input *input);
void input_release(Input *input);

Status expansion_check(const char *name, double stored_bytes, double bytes);

static inline bool is_blank(char letter) {
    return letter == ' ' || letter == '\t';
}

/* Gives false for a blank line, a # comment and a Markdown fence. */
bool line_has_content(Span line);

/* Recognises a spreadsheet's #N/A, #DIV/0! or #NAME?, which is a cell and no comment. */
bool starts_with_error_code(Span text);

/* Names and labels go on into JSON, HTML and HDF5, which take nothing else. */
static inline bool span_is_utf8(Span span) {
    return text_is_utf8(span.text, span.length);
}

Span span_of(const char *text);
Span span_trim(Span span);

/* Takes the first word off `rest`; empty where there is none. */
Span span_next_word(Span *rest);

/* Ignores the case of ASCII letters. */
bool span_is(Span span, const char *text);

#endif
