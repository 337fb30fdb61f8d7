/* This resolves YAML's aliases and merge keys. */
#include "config/document.h"

#include <stdlib.h>
#include <string.h>

#include "base/integer.h"

enum { UNSEEN = 0, OPEN = -1 };

typedef struct {
    yaml_node_pair_t pair;
    const char *name; /* NULL once the pair is overridden */
    bool is_merged;
} MergedPair;

typedef struct {
    Document *document;
    int64_t *sizes;      /* a node's bytes with its aliases spelt out, by its id */
    int64_t repeated;    /* the bytes that aliases stand for */
    MergedPair *entries; /* of the mapping that is being merged, strongest first */
    MergedPair **sorted;
    int64_t count;
    Arena arena;
} Resolver;

static Status add_entries(Resolver *resolver, const yaml_node_t *mapping, bool is_merged) {
    const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
    const yaml_node_pair_t *end = mapping->data.mapping.pairs.top;
    TRY(ARENA_RESIZE(&resolver->arena, resolver->entries,
                     INT64_C(1) << bits_for((uint64_t)(resolver->count + (end - pair)))));
    for (; pair < end; pair++) {
        const yaml_node_t *key = document_node(resolver->document, pair->key);
        if (!node_is_plain(key, "<<"))
            resolver->entries[resolver->count++] =
                (MergedPair){*pair, node_text(key) ? node_text(key) : "", is_merged};
    }
    return PNSIM_OK;
}

static Status add_source(Resolver *resolver, const yaml_node_t *key, const yaml_node_t *source) {
    if (source->type != YAML_MAPPING_NODE)
        return DOCUMENT_INVALID(resolver->document, key,
                                "<< takes a mapping or a list of them, as in <<: *name");
    return add_entries(resolver, source, true);
}

static int compare_entries(const void *a, const void *b) {
    const MergedPair *left = *(MergedPair *const *)a, *right = *(MergedPair *const *)b;
    const int order = strcmp(left->name, right->name);
    return order ? order : (left > right) - (left < right);
}

/* A mapping's own repeated keys stay, for its reader to refuse. */
static Status drop_overridden(Resolver *resolver) {
    TRY(ARENA_RESIZE(&resolver->arena, resolver->sorted, resolver->count + 1));
    MergedPair **sorted = resolver->sorted;
    for (int64_t i = 0; i < resolver->count; i++)
        sorted[i] = &resolver->entries[i];
    qsort(sorted, (size_t)resolver->count, sizeof(MergedPair *), compare_entries);
    for (int64_t i = resolver->count - 1; i > 0; i--)
        if (sorted[i]->is_merged && strcmp(sorted[i]->name, sorted[i - 1]->name) == 0)
            sorted[i]->name = NULL;
    return PNSIM_OK;
}

static Status append_entries(Resolver *resolver, int id, bool merged) {
    Document *document = resolver->document;
    for (const MergedPair *entry = resolver->entries; entry < resolver->entries + resolver->count;
         entry++)
        if (entry->name && entry->is_merged == merged &&
            !yaml_document_append_mapping_pair(&document->yaml, id, entry->pair.key,
                                               entry->pair.value))
            return FAILED("out of memory while reading %s", document->name);
    return PNSIM_OK;
}

/* The mapping's own keys override merged ones, and an earlier source overrides a later one. */
static Status merge(Resolver *resolver, int id, yaml_node_pair_t pair) {
    Document *document = resolver->document;
    yaml_node_t *mapping = yaml_document_get_node(&document->yaml, id);
    const yaml_node_t *key = document_node(document, pair.key);
    const yaml_node_t *sources = document_node(document, pair.value);
    resolver->count = 0;
    TRY(add_entries(resolver, mapping, false));
    for (int64_t i = 0; i < node_item_count(sources); i++)
        TRY(add_source(resolver, key, document_item(document, sources, i)));
    TRY(drop_overridden(resolver));
    mapping->data.mapping.pairs.top = mapping->data.mapping.pairs.start;
    TRY(append_entries(resolver, id, true));
    return append_entries(resolver, id, false);
}

static Status visit(Resolver *resolver, int id, const yaml_node_t *parent, int64_t *total);

static Status visit_mapping(Resolver *resolver, int id, int64_t *size) {
    Document *document = resolver->document;
    const yaml_node_t *mapping = document_node(document, id);
    const yaml_node_pair_t *merging = NULL;
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++) {
        TRY(visit(resolver, pair->key, mapping, size));
        TRY(visit(resolver, pair->value, mapping, size));
        const yaml_node_t *key = document_node(document, pair->key);
        if (!node_is_plain(key, "<<"))
            continue;
        if (merging)
            return DOCUMENT_INVALID(document, key, "<< is given twice; write <<: [*one, *other]");
        merging = pair;
    }
    return merging ? merge(resolver, id, *merging) : PNSIM_OK;
}

/* Adds a node's size to `total`. A node that is met again is an alias. */
static Status visit(Resolver *resolver, int id, const yaml_node_t *parent, int64_t *total) {
    Document *document = resolver->document;
    const yaml_node_t *node = document_node(document, id);
    int64_t size = resolver->sizes[id];
    if (size == OPEN)
        return DOCUMENT_INVALID(document, parent, "an alias is used inside its own anchor");
    resolver->repeated += size;
    if (resolver->repeated > YAML_MOST_BYTES)
        return DOCUMENT_INVALID(document, parent, "aliases expand to more than the limit of 4 MiB");
    if (size == UNSEEN) {
        resolver->sizes[id] = OPEN;
        size = 1;
        if (node->type == YAML_SCALAR_NODE)
            size += (int64_t)node->data.scalar.length;
        else if (node->type == YAML_MAPPING_NODE)
            TRY(visit_mapping(resolver, id, &size));
        else
            for (int64_t i = 0; i < node_item_count(node); i++)
                TRY(visit(resolver, node->data.sequence.items.start[i], node, &size));
        resolver->sizes[id] = size;
    }
    *total += size;
    return PNSIM_OK;
}

Status aliases_resolve(Document *document) {
    const yaml_node_t *root = document_root(document);
    if (!root || node_text(root))
        return PNSIM_OK;
    Resolver resolver = {.document = document};
    int64_t size = 0;
    TRY(ARENA_NEW(&resolver.arena, resolver.sizes, document->yaml.nodes.top - root + 1));
    const Status status = visit(&resolver, 1, root, &size);
    arena_free(&resolver.arena);
    return status;
}
