/* This turns text into a document, within the limits. */
#include "config/document.h"

#include <errno.h>
#include <string.h>

#include "base/text.h"

static Status refuse_at(const Document *document, size_t line, const char *cause) {
    if (document->has_lines)
        return INVALID("%s:%zu: %s", document->name, line + 1, cause);
    return INVALID("%s: %s", document->name, cause);
}

static Status refuse_syntax(const Document *document, const yaml_parser_t *parser,
                            const char *text) {
    if (parser->error == YAML_MEMORY_ERROR)
        return FAILED("out of memory while reading %s", document->name);
    char cause[MESSAGE_BYTES];
    size_t line = parser->problem_mark.line;
    if (parser->error == YAML_READER_ERROR) {
        for (size_t at = 0; at < parser->problem_offset; at++)
            line += text[at] == '\n';
        snprintf(cause, sizeof cause, "%s; a config is text saved as UTF-8", parser->problem);
    } else if (parser->buffer.pointer && *parser->buffer.pointer == '\t') {
        snprintf(cause, sizeof cause, "found a tab; YAML is indented with spaces");
    } else if (parser->buffer.pointer && *parser->buffer.pointer == '`') {
        snprintf(cause, sizeof cause,
                 "found a backquote; remove the ``` lines of a Markdown block");
    } else if (parser->context && parser->context_mark.line != line) {
        snprintf(cause, sizeof cause, "not valid YAML: %s, %s from line %zu", parser->problem,
                 parser->context, parser->context_mark.line + 1);
    } else {
        snprintf(cause, sizeof cause, "not valid YAML: %s", parser->problem);
    }
    return refuse_at(document, line, cause);
}

/*
 * Text copied from a web page has no-break spaces, which YAML takes for letters. libyaml's time
 * grows with the square of the %TAG lines before it reports the first of them.
 */
static Status check_text(const Document *document, const char *text, size_t bytes) {
    size_t line = 0;
    bool is_bare = true; /* neither a comment nor a quotation has begun on this line */
    for (size_t at = 0; at + 1 < bytes; at++) {
        line += text[at] == '\n';
        is_bare = text[at] == '\n' || (is_bare && !strchr("#'\"", text[at]));
        if (is_bare && memcmp(text + at, "\xc2\xa0", 2) == 0)
            return refuse_at(document, line,
                             "found a no-break space; replace it with a plain space");
        if (bytes - at > 4 && memcmp(text + at, "%TAG", 4) == 0 &&
            (at == 0 || text[at - 1] == '\n' || text[at - 1] == '\r'))
            return refuse_at(document, line, "found a %TAG directive; a config needs no tags");
    }
    return PNSIM_OK;
}

static bool has_anchor(const yaml_event_t *event) {
    return (event->type == YAML_SCALAR_EVENT && event->data.scalar.anchor) ||
           (event->type == YAML_SEQUENCE_START_EVENT && event->data.sequence_start.anchor) ||
           (event->type == YAML_MAPPING_START_EVENT && event->data.mapping_start.anchor);
}

/* Runs before the document is built, since libyaml's time grows with the squares of these. */
static Status check_limits(Document *document, yaml_parser_t *parser, const char *text) {
    int depth = 0, anchors = 0, aliases = 0, documents = 0;
    for (;;) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event))
            return refuse_syntax(document, parser, text);
        const yaml_event_type_t type = event.type;
        const size_t line = event.start_mark.line;
        const bool is_empty = type == YAML_SCALAR_EVENT && event.data.scalar.length == 0;
        anchors += has_anchor(&event);
        yaml_event_delete(&event);

        documents += type == YAML_DOCUMENT_START_EVENT;
        aliases += type == YAML_ALIAS_EVENT;
        depth += type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT;
        if (documents > 1 && (depth > 0 || (type == YAML_SCALAR_EVENT && !is_empty)))
            return refuse_at(document, line,
                             "found a second YAML document; remove the --- above it");
        depth -= type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT;
        if (depth > YAML_MOST_DEPTH)
            return refuse_at(document, line, "nested deeper than the limit of 32 levels");
        if (anchors > YAML_MOST_ANCHORS)
            return refuse_at(document, line, "more anchors than the limit of 1,000");
        if (aliases > YAML_MOST_ALIASES)
            return refuse_at(document, line, "more aliases than the limit of 1,000");
        if (type == YAML_STREAM_END_EVENT)
            return PNSIM_OK;
    }
}

/* Says whether two items of a list were typed as one number, such as 4,096. */
static bool are_one_number(const yaml_node_t *first, const yaml_node_t *second) {
    static const char digits[] = "0123456789";
    const char *before = node_text(first), *after = node_text(second);
    return before && after && first->end_mark.index + 1 == second->start_mark.index &&
           node_is_plain(first, before) && node_is_plain(second, after) && *before != '0' &&
           strspn(before, digits) > 0 && *after == '0' && strspn(after, digits) == 3;
}

static Status check_lists(Document *document) {
    for (const yaml_node_t *list = document->yaml.nodes.start; list < document->yaml.nodes.top;
         list++)
        for (int64_t index = 1; index < node_item_count(list); index++) {
            const yaml_node_t *first = document_item(document, list, index - 1),
                              *second = document_item(document, list, index);
            if (are_one_number(first, second))
                return DOCUMENT_INVALID(document, first,
                                        "'%.40s,%.40s' would be two values; write a number without "
                                        "a thousands separator",
                                        node_text(first), node_text(second));
        }
    return PNSIM_OK;
}

static Status build(Document *document, yaml_parser_t *parser, const char *text) {
    if (!yaml_parser_load(parser, &document->yaml))
        return refuse_syntax(document, parser, text);
    Status status = check_lists(document);
    if (status == PNSIM_OK)
        status = aliases_resolve(document);
    if (status != PNSIM_OK)
        document_close(document);
    return status;
}

static Status run_pass(Document *document, const char *text, size_t bytes,
                       Status (*pass)(Document *, yaml_parser_t *, const char *)) {
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return FAILED("out of memory while reading %s", document->name);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, bytes);
    const Status status = pass(document, &parser, text);
    yaml_parser_delete(&parser);
    return status;
}

Status document_parse(Document *document, const char *name, bool has_lines, const char *text,
                      size_t bytes) {
    *document = (Document){.name = name, .has_lines = has_lines};
    if (bytes > 4 && memcmp(text, "\x89HDF", 4) == 0)
        return INVALID("%s is an HDF5 file, not a config; `pnsim show` reads a result", name);
    TRY(check_text(document, text, bytes));
    TRY(run_pass(document, text, bytes, check_limits));
    return run_pass(document, text, bytes, build);
}

/* Only a file has a limit: a stored config is spelt out in full, so it may be longer. */
static Status parse_file(Document *document, const char *path, FILE *file, char *text) {
    const size_t bytes = fread(text, 1, YAML_MOST_BYTES + 1, file);
    if (ferror(file))
        return INVALID("%s: %s", path, strerror(errno));
    if (bytes > YAML_MOST_BYTES)
        return INVALID("%s: larger than a config's limit of 4 MiB", path);
    return document_parse(document, path, true, text, bytes);
}

Status document_open(Document *document, const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return INVALID("%s: %s", path, strerror(errno));
    char *text = malloc(YAML_MOST_BYTES + 1);
    const Status status = text ? parse_file(document, path, file, text)
                               : FAILED("out of memory while reading %s", path);
    free(text);
    fclose(file);
    return status;
}
