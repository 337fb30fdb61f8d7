#include "data/builtin.h"

#include <string.h>

#include "base/embedded.h"
#include "data/arm.h"
#include "data/fill.h"
#include "data/readers/memory.h"
#include "data/readers/reader.h"
#include "data/scaling.h"

enum { CHARACTER_PIXELS = 12 * 12 };

/* The random numbers of one row. */
typedef struct {
    int64_t seed, row, used;
    RandomBlock block;
} Draws;

static double draw(Draws *draws) {
    if (draws->used % 4 == 0)
        draws->block = random_block(draws->seed, RANDOM_DATA, draws->row, draws->used / 4);
    return draws->block.v[draws->used++ % 4] * 0x1p-32;
}

static void uniform(Draws *draws, int64_t dims, double *point) {
    for (int64_t i = 0; i < dims; i++)
        point[i] = draw(draws);
}

/* Densest in the middle, and falling evenly to nothing at 0 and 1. */
static void centered(Draws *draws, int64_t dims, double *point) {
    uniform(draws, dims, point);
    for (int64_t i = 0; i < dims; i++)
        point[i] = (point[i] + draw(draws)) / 2;
}

static void disc(Draws *draws, int64_t dims, double *point) {
    do
        uniform(draws, dims, point);
    while ((point[0] - 0.5) * (point[0] - 0.5) + (point[1] - 0.5) * (point[1] - 0.5) > 0.25);
}

static void cross(Draws *draws, int64_t dims, double *point) {
    do
        uniform(draws, dims, point);
    while (fabs(point[0] - 0.5) > 1.0 / 6 && fabs(point[1] - 0.5) > 1.0 / 6);
}

static void band(Draws *draws, int64_t dims, double *point) {
    do
        for (int64_t i = 0; i < dims; i++)
            point[i] = floor(256 * draw(draws));
    while (fabs(point[0] - point[1]) > 25);
}

static void spiral(Draws *draws, int64_t dims, double *point) {
    (void)dims;
    const double angle = 5 * M_PI * draw(draws), radius = 30 * sqrt(angle);
    point[0] = round(125 + radius * cos(angle));
    point[1] = round(125 + radius * sin(angle));
}

typedef struct {
    const char *name;
    void (*make)(Draws *draws, int64_t dims, double *point);
    double top; /* each value lies from 0 to this */
    bool any_dims;
} Distribution;

static const Distribution shapes[] = {
    {"band", band, 255, false},    {"spiral", spiral, 255, false}, {"square", uniform, 1, false},
    {"disc", disc, 1, false},      {"cross", cross, 1, false},     {"centered", centered, 1, true},
    {"uniform", uniform, 1, true},
};

static const Distribution *shape_named(const char *name) {
    for (int i = 0; i < COUNT_OF(shapes); i++)
        if (strcmp(shapes[i].name, name) == 0)
            return &shapes[i];
    return NULL;
}

bool source_is_endless(const char *name) {
    return strcmp(name, "arm") == 0;
}

bool source_is_generated(const char *name) {
    return shape_named(name) || source_is_endless(name);
}

int64_t source_columns(const char *generated, int64_t dims) {
    const Distribution *shape = shape_named(generated);
    return !shape ? ARM_INPUTS + ARM_TARGETS : shape->any_dims ? dims : 2;
}

/* The scaling then follows the source's range, whichever rows were drawn. */
static Status finish_within(RawTable *table, double top) {
    TRY(raw_table_finish(table));
    table->has_known_range = true;
    for (int64_t i = 0; i < raw_table_width(table); i++) {
        const bool is_target = table->heading.targets.count > 0 && table->columns[i] >= ARM_INPUTS;
        table->statistics[i].least = is_target ? TARGET_LOW : 0;
        table->statistics[i].most = is_target ? TARGET_HIGH : top;
    }
    return PNSIM_OK;
}

static Status generate_shape(RawTable *table, const Distribution *shape, int64_t seed,
                             int64_t rows) {
    const int64_t dims = source_columns(shape->name, table->request.keys->dims);
    double *point;
    TRY(raw_table_begin(table, (Heading){.count = dims, .binary = true}));
    TRY(ARENA_NEW(&table->arena, point, dims));
    for (int64_t row = 0; row < rows; row++) {
        shape->make(&(Draws){.seed = seed, .row = row}, dims, point);
        TRY(raw_table_add(table, point, (Span){0}, row + 1));
    }
    return finish_within(table, shape->top);
}

/* Training draws fresh poses; these are the ones that metrics are taken on. */
static Status generate_poses(RawTable *table, int64_t seed, int64_t rows) {
    const DataConfig *keys = table->request.keys;
    if (keys->label || keys->label_file || keys->targets.count > 0 || keys->ignore.count > 0)
        return INVALID("arm: its columns are fixed; leave data.label, data.label_file, "
                       "data.targets and data.ignore unset");
    Arm arm;
    arm_prepare(&arm);
    TRY(raw_table_begin(table, (Heading){.count = ARM_INPUTS + ARM_TARGETS,
                                         .targets = {ARM_INPUTS, ARM_TARGETS},
                                         .binary = true}));
    for (int64_t row = 0; row < rows; row++) {
        Pose pose;
        arm_pose(&arm, random_block(seed, RANDOM_HELD_OUT, row, 0), &pose);
        double values[ARM_INPUTS + ARM_TARGETS] = {0};
        for (int i = 0; i < ARM_TARGETS; i++)
            values[ARM_INPUTS + i] = TARGET_LOW;
        for (int i = 0; i < ARM_ACTIVE; i++) {
            values[pose.inputs[i].node] = pose.inputs[i].value;
            values[ARM_INPUTS + pose.targets[i].node] = pose.targets[i].value;
        }
        TRY(raw_table_add(table, values, (Span){0}, row + 1));
    }
    return finish_within(table, 1);
}

Status raw_table_from_source(RawTable *table, int64_t seed, int64_t rows) {
    const char *name = table->request.name;
    const Distribution *shape = shape_named(name);
    if (shape)
        return generate_shape(table, shape, seed, rows);
    if (source_is_endless(name))
        return generate_poses(table, seed, rows);
    if (strcmp(name, "characters") != 0)
        return raw_table_read_file(table);
    const Embedded *file = embedded_find("characters.csv");
    table->heading.label = CHARACTER_PIXELS + 1;
    table->request.leaves_text_out = true; /* the font */
    return raw_table_read_memory(table, file->bytes, (int64_t)file->size);
}

static PnsimBlock block_of_doubles(const double *values, int64_t columns) {
    const int bytes = sizeof *values;
    return (PnsimBlock){
        values, PNSIM_CELL_REAL, bytes, columns, min64(columns, COLUMNS_MOST) * bytes, bytes};
}

Status raw_table_from_given(RawTable *table, const PnsimRows *given) {
    const bool has_labels = given->labels != NULL;
    const int64_t outputs = given->targets ? given->outputs : 0;
    const PnsimBlock blocks[] = {
        block_of_doubles(given->values, given->inputs),
        block_of_doubles(given->targets, outputs),
        {given->labels, PNSIM_CELL_TEXT, .columns = has_labels, .row_stride = sizeof(char *)},
    };
    return memory_read(&(PnsimSource){.rows = given->rows,
                                      .blocks = blocks,
                                      .block_count = COUNT_OF(blocks),
                                      .targets = outputs,
                                      .ends_in_label = has_labels},
                       table);
}
