#include "data/input.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <zlib.h>

#include "base/integer.h"

enum { MIB = 1 << 20, READ_BYTES = 1 << 16, HELD_MOST_MIB = 4 * LINE_MOST_MIB };

/* Not gzread, which takes a damaged member for the end of the file. */
struct Gzip {
    z_stream stream;
    bool is_between_members;
    double stored_bytes, bytes;
    unsigned char block[READ_BYTES];
};

static Status read_block(Input *input, void *block, int64_t *count) {
    *count = (int64_t)fread(block, 1, READ_BYTES, input->file);
    return ferror(input->file) ? INVALID("%s: %s", input->name, strerror(errno)) : PNSIM_OK;
}

/* Takes over the block that has been read as if it were plain. */
static Status begin_gzip(Input *input) {
    TRY(ARENA_NEW(&input->arena, input->gzip, 1));
    Gzip *gzip = input->gzip;
    gzip->stream.next_in = memcpy(gzip->block, input->buffer, (size_t)input->end);
    gzip->stream.avail_in = (uInt)input->end;
    gzip->stored_bytes = ftell(input->file) < 0 ? INFINITY : (double)input->end; /* of a pipe */
    input->end = 0;
    input->ended = false;
    memset(input->buffer, 0, INPUT_PADDING);
    return inflateInit2(&gzip->stream, 16 + MAX_WBITS) == Z_OK
               ? PNSIM_OK
               : FAILED("out of memory while reading %s", input->name);
}

static Status inflate_block(Input *input, void *block, int64_t *count) {
    Gzip *gzip = input->gzip;
    z_stream *stream = &gzip->stream;
    stream->next_out = block;
    stream->avail_out = READ_BYTES;
    while (stream->avail_out > 0) {
        if (stream->avail_in == 0) {
            TRY(read_block(input, gzip->block, count));
            if (*count == 0 && gzip->is_between_members)
                break;
            stream->next_in = gzip->block;
            stream->avail_in = (uInt)*count;
            gzip->stored_bytes += (double)*count;
        }
        if (gzip->is_between_members && *stream->next_in == 0) { /* padding, as on a tape */
            stream->next_in++;
            stream->avail_in--;
            continue;
        }
        const int result = inflate(stream, Z_NO_FLUSH);
        if (result == Z_MEM_ERROR)
            return FAILED("out of memory while reading %s", input->name);
        if (result != Z_OK && result != Z_STREAM_END)
            return INVALID("%s: the gzip data is damaged or cut short", input->name);
        gzip->is_between_members = result == Z_STREAM_END;
        if (gzip->is_between_members)
            inflateReset(stream);
    }
    *count = READ_BYTES - stream->avail_out;
    gzip->bytes += (double)*count;
    return expansion_check(input->name, gzip->stored_bytes - stream->avail_in, gzip->bytes);
}

static Status read_more(Input *input);

Status input_open(const char *path, Input *input) {
    *input = (Input){.name = path, .holding = true, .file = fopen(path, "rbe")};
    if (!input->file)
        return INVALID("%s: %s", path, strerror(errno));
    TRY(read_more(input));
    return strncmp(input->buffer, "\x1f\x8b", 2) == 0 ? begin_gzip(input) : PNSIM_OK;
}

Status input_open_memory(const char *name, const void *bytes, int64_t size, Input *input) {
    *input = (Input){.name = name, .holding = true, .ended = true, .end = size};
    TRY(ARENA_NEW(&input->arena, input->buffer, size + INPUT_PADDING));
    memcpy(input->buffer, bytes, (size_t)size);
    return PNSIM_OK;
}

void input_close(Input *input) {
    if (input->gzip)
        inflateEnd(&input->gzip->stream);
    if (input->file)
        fclose(input->file);
    arena_free(&input->arena);
}

Status expansion_check(const char *name, double stored_bytes, double bytes) {
    if (bytes > (double)EXPANSION_FREE_MIB * MIB + EXPANSION_MOST * stored_bytes)
        return INVALID("%s: expands to over %d times its stored size, which is the limit; if that "
                       "is right, store it uncompressed",
                       name, EXPANSION_MOST);
    return PNSIM_OK;
}

static Status make_room(Input *input) {
    if (input->holding && input->at > (int64_t)HELD_MOST_MIB * MIB)
        return INVALID("%s: has no table in its first %d MiB", input->name, HELD_MOST_MIB);
    if (!input->holding && input->at > 0) {
        input->end -= input->at;
        memmove(input->buffer, input->buffer + input->at, (size_t)input->end);
        input->at = 0;
    }
    if (input->end + READ_BYTES + INPUT_PADDING <= input->capacity)
        return PNSIM_OK;
    input->capacity = input->end + input->end / 2 + READ_BYTES + READ_BYTES / 2;
    return ARENA_RESIZE(&input->arena, input->buffer, input->capacity);
}

static Status read_more(Input *input) {
    TRY(make_room(input));
    int64_t count;
    TRY((input->gzip ? inflate_block : read_block)(input, input->buffer + input->end, &count));
    input->end += count;
    memset(input->buffer + input->end, 0, INPUT_PADDING);
    input->ended = count < READ_BYTES;
    return PNSIM_OK;
}

Status input_peek(Input *input, int64_t count, Span *bytes) {
    while (input->end - input->at < count && !input->ended)
        TRY(read_more(input));
    *bytes = (Span){input->buffer + input->at, min64(count, input->end - input->at)};
    return PNSIM_OK;
}

Status input_take(Input *input, int64_t count, Span *bytes) {
    TRY(input_peek(input, count, bytes));
    if (bytes->length < count)
        return INVALID("%s: is cut short: it holds less than its header promises", input->name);
    input->at += count;
    return PNSIM_OK;
}

/* Reads on until the byte after the line's end is there too, since it may be the LF of a CRLF. */
static Status measure_line(Input *input, int64_t *length) {
    for (*length = 0;;) {
        *length += (int64_t)strcspn(input->buffer + input->at + *length, "\r\n");
        if (*length > (int64_t)LINE_MOST_MIB * MIB)
            return INVALID("%s, line %ld: is longer than the limit of %d MiB", input->name,
                           input->line + 1, LINE_MOST_MIB);
        if (input->at + *length + 1 < input->end || input->ended)
            return PNSIM_OK;
        TRY(read_more(input));
    }
}

Status input_any_line(Input *input, Span *line) {
    int64_t length;
    TRY(measure_line(input, &length));
    *line = (Span){0};
    if (input->at == input->end)
        return PNSIM_OK;
    const char *text = input->buffer + input->at;
    input->line++;
    input->at += length;
    if (input->at < input->end) {
        if (text[length] == '\0')
            return INVALID("%s, line %ld: holds a zero byte, so it is not plain text; save a table "
                           "as \"CSV UTF-8\"",
                           input->name, input->line);
        input->at += text[length] == '\r' && text[length + 1] == '\n' ? 2 : 1;
    }
    const int mark = text[0] == '\xEF' && strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    *line = (Span){text + mark, length - mark};
    return PNSIM_OK;
}

bool starts_with_error_code(Span text) {
    if (text.length < 4 || text.text[0] != '#')
        return false;
    const size_t code = strspn(text.text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    const char after = text.text[1 + code];
    return code >= 3 && (after == '!' || after == '?' || strncmp(text.text, "#N/A", 4) == 0);
}

bool line_has_content(Span line) {
    line = span_trim(line);
    if (line.length > 0 && line.text[0] == '#')
        return starts_with_error_code(line);
    return line.length > 0 && (line.text[0] != '`' || strncmp(line.text, "```", 3) != 0);
}

Status input_line(Input *input, Span *line) {
    do
        TRY(input_any_line(input, line));
    while (line->text && !line_has_content(*line));
    return PNSIM_OK;
}

void input_rewind(Input *input) {
    input->at = input->line = 0;
}

void input_release(Input *input) {
    input->holding = false;
}

Span span_of(const char *text) {
    return (Span){text, (int64_t)strlen(text)};
}

Span span_trim(Span span) {
    while (span.length > 0 && is_blank(span.text[0]))
        span = (Span){span.text + 1, span.length - 1};
    while (span.length > 0 && is_blank(span.text[span.length - 1]))
        span.length--;
    return span;
}

Span span_next_word(Span *rest) {
    int64_t first = 0;
    while (first < rest->length && is_blank(rest->text[first]))
        first++;
    int64_t end = first;
    while (end < rest->length && !is_blank(rest->text[end]))
        end++;
    const Span word = {rest->text + first, end - first};
    *rest = (Span){rest->text + end, rest->length - end};
    return word;
}

bool span_is(Span span, const char *text) {
    return (int64_t)strlen(text) == span.length &&
           strncasecmp(span.text, text, (size_t)span.length) == 0;
}

Status input_starts_with(Input *input, Span magic, bool *starts) {
    Span head;
    TRY(input_peek(input, magic.length, &head));
    *starts = head.length == magic.length && !memcmp(head.text, magic.text, (size_t)magic.length);
    return PNSIM_OK;
}

bool input_has_extension(const Input *input, const char *extension) {
    char gzipped[16];
    snprintf(gzipped, sizeof gzipped, "%s.gz", extension);
    return text_ends_with(input->name, extension) || text_ends_with(input->name, gzipped);
}
