#include "config/document.h"

#include <stdio.h>
#include <string.h>

void document_close(Document *document) {
    yaml_document_delete(&document->yaml);
}

const yaml_node_t *document_root(Document *document) {
    return yaml_document_get_root_node(&document->yaml);
}

const yaml_node_t *document_node(Document *document, int id) {
    return yaml_document_get_node(&document->yaml, id);
}

int64_t node_item_count(const yaml_node_t *node) {
    return node->type == YAML_SEQUENCE_NODE
               ? node->data.sequence.items.top - node->data.sequence.items.start
               : 1;
}

const yaml_node_t *document_item(Document *document, const yaml_node_t *node, int64_t index) {
    return node->type == YAML_SEQUENCE_NODE
               ? document_node(document, node->data.sequence.items.start[index])
               : node;
}

const char *document_place(const Document *document, const yaml_node_t *node,
                           char place[MESSAGE_BYTES]) {
    if (!document->has_lines)
        return document->name;
    snprintf(place, MESSAGE_BYTES, "%s:%zu", document->name, node->start_mark.line + 1);
    return place;
}

void document_locate(const Document *document, const yaml_node_t *node) {
    char place[MESSAGE_BYTES];
    error_set("%s: %s", document_place(document, node, place), pnsim_error());
}

const char *node_text(const yaml_node_t *node) {
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

bool node_is_plain(const yaml_node_t *node, const char *text) {
    return node_text(node) && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           strcmp(node_text(node), text) == 0;
}

bool node_is_null(const yaml_node_t *node) {
    return node_is_plain(node, "null") || node_is_plain(node, "Null") ||
           node_is_plain(node, "NULL") || node_is_plain(node, "~");
}
