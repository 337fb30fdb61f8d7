#include "data/aspect_ratio.h"

#include <string.h>

#include "base/random.h"
#include "data/scaling.h"

enum { MOST_ROWS = 1000, MOST_VALUES = 1 << 18, FEWEST_ROWS = 8, ITERATIONS = 12 };

typedef struct {
    int64_t rows, inputs;
    double *values; /* centred, with a row more for each of the two below */
    double *axis, *image;
} CentredRows;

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

/* One row at random from each stretch, so that no period in the file can bias the sample. */
static void take_rows(RawTable *table, const Columns *inputs, const CentredRows *sample) {
    double *mean = sample->image;
    for (int64_t row = 0; row < sample->rows; row++) {
        const Range stretch = split_share(table->rows, sample->rows, (Range){row, 1});
        const double *read = raw_table_row(
            table, stretch.first + random_bits(0, RANDOM_DATA, 0, row) % stretch.count);
        double *values = sample->values + row * sample->inputs;
        for (int64_t i = 0; i < sample->inputs; i++)
            values[i] = scale_to_format(inputs, i, isnan(read[i]) ? inputs->mean[i] : read[i]);
        add_multiple(mean, 1 / (double)sample->rows, values, sample->inputs);
    }
    for (int64_t row = 0; row < sample->rows; row++)
        add_multiple(sample->values + row * sample->inputs, -1, mean, sample->inputs);
}

/* Finds the principal axis by power iteration, removes it, and gives the sum of squares along it.
 */
static double remove_principal_axis(const CentredRows *sample, int64_t attempt) {
    const int64_t inputs = sample->inputs;
    double *axis = sample->axis, *image = sample->image,
           *end = sample->values + sample->rows * inputs;
    for (int64_t i = 0; i < inputs; i++)
        axis[i] = random_unit(0, RANDOM_INIT, attempt, i) - 0.5;
    double squares = 0;
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        memset(image, 0, (size_t)inputs * sizeof *image);
        for (const double *row = sample->values; row < end; row += inputs)
            add_multiple(image, dot(row, axis, inputs), row, inputs);
        squares = sqrt(dot(image, image, inputs));
        if (!(squares > 0))
            return 0;
        for (int64_t i = 0; i < inputs; i++)
            axis[i] = image[i] / squares;
    }
    for (double *row = sample->values; row < end; row += inputs)
        add_multiple(row, -dot(row, axis, inputs), axis, inputs);
    return squares;
}

Status aspect_ratio_of(RawTable *table, const Columns *inputs, double *aspect_ratio) {
    const int64_t rows = clamp64(MOST_VALUES / inputs->count, FEWEST_ROWS, MOST_ROWS);
    CentredRows sample = {.rows = min64(rows, table->rows), .inputs = inputs->count};
    TRY(ARENA_NEW(&table->arena, sample.values, (sample.rows + 2) * sample.inputs));
    sample.axis = sample.values + sample.rows * sample.inputs;
    sample.image = sample.axis + sample.inputs;
    take_rows(table, inputs, &sample);
    const double first = remove_principal_axis(&sample, 0);
    const double second = remove_principal_axis(&sample, 1);
    *aspect_ratio = first > second ? sqrt(first / second) : 1;
    return PNSIM_OK;
}
