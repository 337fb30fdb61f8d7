/* A spec says what a sweep is to run, and makes each variant's config when it is needed. */
#ifndef STUDY_SWEEP_SPEC_H
#define STUDY_SWEEP_SPEC_H

#include "config/read.h"
#include "pnsim/study.h"
#include "run/provenance.h"
#include "study/progression.h"

enum { MOST_VARIANTS = 100000, MOST_RUNS = 1000000 };

/* An item of an axis's YAML list: one value, or a range of them. */
typedef struct {
    const yaml_node_t *node;
    Progression range; /* its count is 0 for one value */
    int64_t first;     /* the number of its first value on the axis */
} AxisItem;

/* A key, and the values that it takes. */
typedef struct {
    int key;
    const char *name; /* as the user gave it: a level's key has several */
    Document *document;
    AxisItem *items;
    int64_t item_count, length;
} Axis;

/* Variants count through the named ones and then the axes, with the last axis fastest. */
typedef struct {
    int64_t variants, seeds;
    int64_t space;            /* all the combinations, each of which is a point */
    const int64_t *points;    /* the point of each variant; NULL where they are the whole space */
    Config *shared;           /* the files' keys with every --set */
    const yaml_node_t *named; /* a mapping from names to keys, or NULL */
    Axis *axes;
    int axis_count;
    bool *differs; /* per key: an axis or a named variant sets it */

    int64_t version; /* of the format whose defaults hold: an older one, where a study resumes */
    const char *const *sets;
    Document *documents; /* the file, then each --vary */
    int document_count;
    Arena arena;
} SweepSpec;

/* Whatever its status, call sweep_spec_close. The sweep's texts outlive the spec. */
Status sweep_spec_read(const PnsimSweep *sweep, SweepSpec *spec);
void sweep_spec_close(SweepSpec *spec);

/* Likewise, for a space that is too large to list. */
Status sweep_spec_read_space(const PnsimSweep *sweep, SweepSpec *spec);

/* The spec of some points of a space. It borrows all that it has, and is not to be closed. */
static inline SweepSpec sweep_spec_of_points(SweepSpec spec, const int64_t *points, int64_t count) {
    spec.points = points;
    spec.variants = count;
    return spec;
}

/* Reads options over a config in place of a file. Each list ends in NULL, or is NULL. */
Status sweep_spec_over(const Config *base, const char *const *sets, const char *const *varies,
                       SweepSpec *spec);

/* Whatever its status, destroy the config. Its seed is the variant's first. */
Status sweep_spec_config(const SweepSpec *spec, int64_t variant, Config **config);

Status sweep_spec_apply_sets(const SweepSpec *spec, Config *config);

/* Gives a config the axis's value of this number. */
Status axis_apply(const Axis *axis, int64_t index, Config *config);

/* Gives another config every --set, and the variant's value of each axis. */
Status sweep_spec_apply(const SweepSpec *spec, int64_t variant, Config *config);

/* Adds every file that some variant is made from. */
Status sweep_spec_list_inputs(const SweepSpec *spec, Provenance *inputs);

/* NULL unless the key is varied. */
const Axis *sweep_spec_axis(const SweepSpec *spec, int key);

/* A key's value as a person would write it: names and paths without quotes, and "" for none. */
const char *sweep_spec_key_text(const SweepSpec *spec, const Config *config, int index,
                                Arena *arena);

/* Such as "small, machine.pns=8", from the variant's config. NULL when memory runs out. */
const char *sweep_spec_label(const SweepSpec *spec, int64_t variant, const Config *config,
                             Arena *arena);

/* A key's name in the study's tables. */
const char *sweep_spec_key_name(const SweepSpec *spec, int key);

/* "" without named variants. */
const char *sweep_spec_name(const SweepSpec *spec, int64_t variant);

/* These read a YAML mapping, such as that of the named variants. */
static inline int64_t pair_count(const yaml_node_t *mapping) {
    return mapping ? mapping->data.mapping.pairs.top - mapping->data.mapping.pairs.start : 0;
}

static inline const yaml_node_t *label_at(Document *document, const yaml_node_t *mapping,
                                          int64_t index) {
    return document_node(document, mapping->data.mapping.pairs.start[index].key);
}

static inline const yaml_node_t *value_at(Document *document, const yaml_node_t *mapping,
                                          int64_t index) {
    return document_node(document, mapping->data.mapping.pairs.start[index].value);
}

#endif
