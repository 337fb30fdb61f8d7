#include "base/principal_axes.h"

#include <math.h>
#include <string.h>

#include "base/random.h"

static double dot(const double *a, const double *b, int64_t count) {
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static void add_multiple(double *to, double factor, const double *from, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        to[i] += factor * from[i];
}

Status cloud_create(int64_t rows, int64_t inputs, Arena *arena, Cloud *cloud) {
    *cloud = (Cloud){.rows = rows, .inputs = inputs};
    TRY(ARENA_NEW(arena, cloud->values, rows * inputs));
    TRY(ARENA_NEW(arena, cloud->mean, inputs));
    TRY(ARENA_NEW(arena, cloud->axis, inputs));
    return ARENA_NEW(arena, cloud->image, inputs);
}

/* One at random from each stretch, so that no period in the file can bias the sample. */
int64_t cloud_source_row(const Cloud *cloud, int64_t table_rows, int64_t row) {
    const Range stretch = split_share(table_rows, cloud->rows, (Range){row, 1});
    return stretch.first + random_bits(0, RANDOM_DATA, 0, row) % stretch.count;
}

void cloud_centre(Cloud *cloud) {
    const int64_t inputs = cloud->inputs;
    for (int64_t row = 0; row < cloud->rows; row++)
        add_multiple(cloud->mean, 1 / (double)cloud->rows, cloud->values + row * inputs, inputs);
    for (int64_t row = 0; row < cloud->rows; row++)
        add_multiple(cloud->values + row * inputs, -1, cloud->mean, inputs);
}

/* By power iteration. */
double cloud_remove_axis(Cloud *cloud, int iterations) {
    const int64_t inputs = cloud->inputs, attempt = cloud->axes_removed++;
    double *axis = cloud->axis, *image = cloud->image, *end = cloud->values + cloud->rows * inputs;
    for (int64_t i = 0; i < inputs; i++)
        axis[i] = random_unit(0, RANDOM_INIT, attempt, i) - 0.5;
    double squares = 0;
    for (int iteration = 0; iteration < iterations; iteration++) {
        memset(image, 0, (size_t)inputs * sizeof *image);
        for (const double *row = cloud->values; row < end; row += inputs)
            add_multiple(image, dot(row, axis, inputs), row, inputs);
        squares = sqrt(dot(image, image, inputs));
        if (!(squares > 0))
            return 0;
        for (int64_t i = 0; i < inputs; i++)
            axis[i] = image[i] / squares;
    }
    for (double *row = cloud->values; row < end; row += inputs)
        add_multiple(row, -dot(row, axis, inputs), axis, inputs);
    return squares;
}
