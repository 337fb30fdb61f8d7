/* A document is YAML, loaded within stated limits and with `<<` merged. Nodes know their lines. */
#ifndef CONFIG_DOCUMENT_H
#define CONFIG_DOCUMENT_H

#include <yaml.h>

#include "base/arena.h"

enum {
    YAML_MOST_BYTES = 4 << 20, /* of a file, and again of what its aliases repeat */
    YAML_MOST_DEPTH = 32,
    YAML_MOST_ANCHORS = 1000,
    YAML_MOST_ALIASES = 1000,
};

typedef struct {
    const char *name; /* for messages */
    bool has_lines;   /* a file; else a value from a command line */
    yaml_document_t yaml;
} Document;

/* On success the document must be closed. `name` or `path` outlives it. */
Status document_parse(Document *document, const char *name, bool has_lines, const char *text,
                      size_t bytes);
Status document_open(Document *document, const char *path);
void document_close(Document *document);

/* Returns NULL for an empty document. */
const yaml_node_t *document_root(Document *document);
const yaml_node_t *document_node(Document *document, int id);

/* A lone value stands for a list of one. */
int64_t node_item_count(const yaml_node_t *node);
const yaml_node_t *document_item(Document *document, const yaml_node_t *node, int64_t index);

/* Returns "file:line", or the bare name. */
const char *document_place(const Document *document, const yaml_node_t *node,
                           char place[MESSAGE_BYTES]);

#define DOCUMENT_INVALID(document, node, ...) \
    (error_set(__VA_ARGS__), document_locate(document, node), PNSIM_INVALID)
void document_locate(const Document *document, const yaml_node_t *node);

/* Returns NULL unless the node is a scalar. */
const char *node_text(const yaml_node_t *node);

/* Says whether the node is this text, without quotes. */
bool node_is_plain(const yaml_node_t *node, const char *text);
bool node_is_null(const yaml_node_t *node);

/* Replaces each `<<` by the pairs that it names, and refuses aliases that repeat too much. */
Status aliases_resolve(Document *document);

#endif
