#include "kernels/prototypes_sketch.h"

#include <string.h>

enum { INPUTS_PER_AXIS = 4, SAMPLED_PER_AXIS = 8 };

static const double longest = 1.01;

Status sketcher_create(int64_t inputs, Isa isa, Arena *arena, Sketcher *sketcher) {
    const PrototypeShape shape = {inputs, .format = {.is_float = true, .is_signed = true}};
    sketcher->axis_count = min64(inputs / INPUTS_PER_AXIS | 1, MOST_AXES);
    TRY(prototypes_create(shape, isa, arena, &sketcher->axes));
    TRY(prototypes_reserve(&sketcher->axes, sketcher->axis_count, arena));
    for (int64_t axis = 0; axis < sketcher->axis_count; axis++)
        prototypes_set_threshold(&sketcher->axes, axis, -INFINITY);
    return ARENA_NEW(arena, sketcher->coordinates, BLOCK_ROWS);
}

PrototypeShape sketch_shape(const Sketcher *sketcher) {
    return (PrototypeShape){sketcher->axis_count + 1,
                            .format = {.is_signed = true, .whole = 1, .fraction = SKETCH_FRACTION}};
}

static void on_coordinate(void *context, int row, int64_t axis, double sum) {
    ((Sketcher *)context)->coordinates[row][axis] = (float)sum;
}

static void find_coordinates(Sketcher *sketcher, const Word *vectors, int count) {
    Prototypes *axes = &sketcher->axes;
    for (int row = 0; row < count; row++)
        prototypes_load_row(axes, row, vectors + row * axes->shape.inputs);
    prototypes_scan(axes, &(Scan){{0, sketcher->axis_count}, {0, count}, on_coordinate, sketcher});
}

static double dot(const double *a, const double *b, int64_t count) {
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Gram-Schmidt, twice over. An axis that the earlier ones nearly span becomes zero. */
static void orthonormalize(const double *earlier, double *axis, int64_t inputs) {
    const double before = dot(axis, axis, inputs);
    for (int pass = 0; pass < 2; pass++)
        for (const double *other = earlier; other < axis; other += inputs) {
            const double shared = dot(axis, other, inputs);
            for (int64_t input = 0; input < inputs; input++)
                axis[input] -= shared * other[input];
        }
    const double after = dot(axis, axis, inputs);
    for (int64_t input = 0; input < inputs; input++)
        axis[input] = after > 1e-12 * before ? axis[input] / sqrt(after) : 0;
}

static void set_axes(Sketcher *sketcher, double *axes, Word *words) {
    const int64_t inputs = sketcher->axes.shape.inputs;
    for (int64_t axis = 0; axis < sketcher->axis_count; axis++) {
        orthonormalize(axes, axes + axis * inputs, inputs);
        for (int64_t input = 0; input < inputs; input++)
            words[input].real = (float)axes[axis * inputs + input];
        prototypes_load_row(&sketcher->axes, 0, words);
        prototypes_copy_row(&sketcher->axes, axis, 0);
    }
}

static void add_multiple(double *to, double factor, const Word *from, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        to[i] += factor * from[i].real;
}

/* It starts from some of the prototypes, and takes one step of subspace iteration on a sample. */
Status sketcher_fit(Sketcher *sketcher, const Prototypes *set, int64_t count, Arena *scratch) {
    const int64_t inputs = set->shape.inputs, axis_count = sketcher->axis_count;
    double *axes;
    Word *weights;
    TRY(ARENA_NEW(scratch, axes, axis_count * inputs));
    TRY(ARENA_NEW(scratch, weights, BLOCK_ROWS * inputs));
    for (int64_t axis = 0; axis < axis_count; axis++) {
        prototypes_get_weights(set, split_start(count, axis_count, axis), weights);
        add_multiple(axes + axis * inputs, 1, weights, inputs);
    }
    set_axes(sketcher, axes, weights);

    memset(axes, 0, (size_t)(axis_count * inputs) * sizeof *axes);
    const int64_t sampled = round_up(SAMPLED_PER_AXIS * axis_count, BLOCK_ROWS);
    for (int64_t first = 0; first < sampled; first += BLOCK_ROWS) {
        for (int row = 0; row < BLOCK_ROWS; row++)
            prototypes_get_weights(set, split_start(count, sampled, first + row),
                                   weights + row * inputs);
        find_coordinates(sketcher, weights, BLOCK_ROWS);
        for (int64_t axis = 0; axis < axis_count; axis++)
            for (int row = 0; row < BLOCK_ROWS; row++)
                add_multiple(axes + axis * inputs, sketcher->coordinates[row][axis],
                             weights + row * inputs, inputs);
    }
    set_axes(sketcher, axes, weights);
    return PNSIM_OK;
}

/* Each coordinate is a sum in float, along an axis that is itself rounded. */
static double coordinates_error(const Sketcher *sketcher) {
    const double roundings = (double)sketcher->axes.shape.inputs + 2;
    return sqrt((double)sketcher->axis_count) * roundings * 0x1p-24 * longest * longest;
}

double sketch_error(const Sketcher *sketcher) {
    return coordinates_error(sketcher) + sketch_rounding_error(sketcher->axis_count + 1);
}

bool sketch_rows(Sketcher *sketcher, const Word *vectors, int count, Prototypes *sketches) {
    const int64_t inputs = sketcher->axes.shape.inputs, axis_count = sketcher->axis_count;
    find_coordinates(sketcher, vectors, count);
    for (int row = 0; row < count; row++, vectors += inputs) {
        double squares = 0, squares_along = 0;
        for (int64_t input = 0; input < inputs; input++)
            squares += (double)vectors[input].real * vectors[input].real;
        if (!(squares <= longest * longest))
            return false;
        Word sketch[MOST_AXES + 1];
        for (int64_t axis = 0; axis < axis_count; axis++) {
            const double coordinate = sketcher->coordinates[row][axis];
            squares_along += coordinate * coordinate;
            sketch[axis].raw = (int32_t)lrint(coordinate * SKETCH_ONE);
        }
        const double least_along = fmax(0, sqrt(squares_along) - coordinates_error(sketcher));
        const double left_out = sqrt(fmax(0, squares - least_along * least_along));
        sketch[axis_count].raw = (int32_t)lrint(left_out * SKETCH_ONE);
        prototypes_load_row(sketches, row, sketch);
    }
    return true;
}
