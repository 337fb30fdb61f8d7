#include "run/data_outline.h"

#include <math.h>
#include <string.h>

#include "base/principal_axes.h"
#include "record/table.h"

enum {
    MOST_RANKED_INPUTS = 12,
    MOST_MEASURED_VALUES = 1 << 20,
    MOST_COUNTED_ROWS = 1 << 15,
    LEAST_ROWS_IN_A_CELL = 5, /* a cell with fewer is stored as empty */
    MOST_CELLS_ACROSS = 48,
    SIDE = MOST_CELLS_ACROSS + 2, /* the first and the last cell may be partly used */
    COARSENINGS = 10,
    DEVIATIONS = 4, /* rows further from the mean are not counted */
};

/* The grid is the finest whose stored cells hold this share of the rows. */
static const double wanted_share = 0.95;

/* Of one input, in the network's units. */
typedef struct {
    double mean, deviation, least, most;
} Spread;

/* Edges are whole multiples of a round width, so that they do not give away an extreme row. */
typedef struct {
    int64_t input, cells;
    double start, width;
} GridAxis;

typedef struct {
    GridAxis axes[2]; /* with one input, the second has no cells */
    int64_t counts[SIDE][SIDE];
} Density;

static const float *scaled_row(const Dataset *data, int64_t row) {
    return data->train.unrounded + row * data->schema.inputs.count;
}

/* One of `rows` that are drawn at random from all over the data. */
static const float *drawn_row(const Dataset *data, int64_t rows, int64_t row) {
    return scaled_row(data, cloud_source_row(&(Cloud){.rows = rows}, data->train.count, row));
}

static double in_data_units(const Columns *inputs, int64_t input, double value) {
    return value / inputs->factor[input] + inputs->offset[input];
}

static void measure(const Dataset *data, Spread *spreads) {
    const int64_t inputs = data->schema.inputs.count;
    const int64_t rows = min64(data->train.count, max64(MOST_MEASURED_VALUES / inputs, 16));
    for (int64_t i = 0; i < inputs; i++)
        spreads[i] = (Spread){.least = INFINITY, .most = -INFINITY};
    for (int64_t row = 0; row < rows; row++) {
        const float *values = drawn_row(data, rows, row);
        for (int64_t i = 0; i < inputs; i++) {
            Spread *spread = &spreads[i];
            const double step = values[i] - spread->mean;
            spread->mean += step / (double)(row + 1);
            spread->deviation += step * (values[i] - spread->mean);
            spread->least = values[i] < spread->least ? values[i] : spread->least;
            spread->most = values[i] > spread->most ? values[i] : spread->most;
        }
    }
    for (int64_t i = 0; i < inputs; i++)
        spreads[i].deviation = sqrt(spreads[i].deviation / (double)rows);
}

/* The widest input first; in a tie, the earlier one. */
static int64_t rank_inputs(const Spread *spreads, int64_t inputs, int64_t *widest) {
    int64_t count = 0;
    for (int64_t input = 0; input < inputs; input++) {
        int64_t place = count;
        for (; place > 0 && spreads[widest[place - 1]].deviation < spreads[input].deviation;
             place--)
            widest[place] = widest[place - 1];
        widest[place] = input;
        count = min64(count + 1, MOST_RANKED_INPUTS);
    }
    return count;
}

/* The next of 1, 1.5, 2, 3, 4, 6 and so on, or of their fractions. */
static double round_width_above(double width) {
    int exponent;
    return frexp(width, &exponent) < 0.75 ? ldexp(0.75, exponent) : ldexp(1, exponent);
}

static GridAxis grid_axis(const Spread *spreads, int64_t input, int coarsenings) {
    const Spread spread = spreads[input];
    const double least = fmax(spread.least, spread.mean - DEVIATIONS * spread.deviation);
    const double most = fmin(spread.most, spread.mean + DEVIATIONS * spread.deviation);
    double width = (most > least ? most - least : 1) / MOST_CELLS_ACROSS;
    for (int i = 0; i <= coarsenings; i++)
        width = round_width_above(width);
    return (GridAxis){input, SIDE, floor(least / width) * width, width};
}

static int64_t cell_of(const GridAxis *axis, const float *row) {
    if (axis->cells == 0)
        return 0;
    const double cell = (row[axis->input] - axis->start) / axis->width;
    return cell >= 0 && cell < SIDE ? (int64_t)cell : -1;
}

/* Gives the share of the counted rows that lie in cells with enough of them. */
static double count_rows(const Dataset *data, Density *density) {
    const int64_t rows = min64(data->train.count, MOST_COUNTED_ROWS);
    int64_t counted = 0, kept = 0;
    memset(density->counts, 0, sizeof density->counts);
    for (int64_t row = 0; row < rows; row++) {
        const float *values = drawn_row(data, rows, row);
        const int64_t x = cell_of(&density->axes[0], values),
                      y = cell_of(&density->axes[1], values);
        if (x >= 0 && y >= 0)
            density->counts[x][y]++;
    }
    for (int x = 0; x < SIDE; x++)
        for (int y = 0; y < SIDE; y++) {
            int64_t *count = &density->counts[x][y];
            counted += *count;
            *count = *count < LEAST_ROWS_IN_A_CELL ? 0 : *count;
            kept += *count;
        }
    return (double)kept / (double)max64(counted, 1);
}

/* From the first to the last cell that holds rows, so that the grid's size shows no others. */
static Range used_cells(const Density *density, int axis) {
    int64_t first = SIDE, end = 0;
    for (int x = 0; x < SIDE; x++)
        for (int y = 0; y < SIDE; y++)
            if (density->counts[x][y] > 0) {
                first = min64(first, axis ? y : x);
                end = max64(end, (axis ? y : x) + 1);
            }
    return (Range){first, max64(end - first, 0)};
}

static void write_edges(File *file, const char *path, const Columns *inputs, const GridAxis *axis,
                        Range used) {
    double edges[SIDE + 1];
    for (int64_t i = 0; i <= used.count; i++)
        edges[i] = in_data_units(inputs, axis->input,
                                 axis->start + (double)(used.first + i) * axis->width);
    table_save(file, &(Tensor){.path = path,
                               .unit = "data units",
                               .element = ELEMENT_DOUBLE,
                               .rows = used.count + 1,
                               .memory = edges});
}

static void write_density(File *file, const Columns *inputs, const Density *density) {
    const Range across = used_cells(density, 0), up = used_cells(density, 1);
    if (across.count == 0)
        return;
    int64_t counts[SIDE * SIDE];
    for (int64_t x = 0; x < across.count; x++)
        for (int64_t y = 0; y < up.count; y++)
            counts[x * up.count + y] = density->counts[across.first + x][up.first + y];
    Tensor tensor = counts_tensor("data/density/rows", "rows", across.count, counts);
    tensor.columns = up.count;
    table_save(file, &tensor);
    write_edges(file, "data/density/x", inputs, &density->axes[0], across);
    if (inputs->count > 1)
        write_edges(file, "data/density/y", inputs, &density->axes[1], up);
}

static Status write_sample(File *file, const Dataset *data, int64_t rows, Arena *scratch) {
    const Columns *inputs = &data->schema.inputs;
    double *values;
    TRY(ARENA_NEW(scratch, values, rows * inputs->count));
    for (int64_t row = 0; row < rows; row++) {
        const float *scaled = scaled_row(data, split_start(data->train.count, rows, row));
        for (int64_t i = 0; i < inputs->count; i++)
            values[row * inputs->count + i] = in_data_units(inputs, i, scaled[i]);
    }
    table_save(file, &(Tensor){.path = "data/sample",
                               .unit = "data units",
                               .element = ELEMENT_DOUBLE,
                               .rows = rows,
                               .columns = inputs->count,
                               .memory = values});
    return file->status;
}

Status data_outline_write(File *file, const Dataset *data, int64_t sample_rows, Arena *scratch) {
    const Columns *inputs = &data->schema.inputs;
    if (!data->train.unrounded)
        return PNSIM_OK;
    Spread *spreads;
    TRY(ARENA_NEW(scratch, spreads, inputs->count));
    measure(data, spreads);
    int64_t widest[MOST_RANKED_INPUTS + 1] = {0};
    const int64_t ranked = rank_inputs(spreads, inputs->count, widest);
    const Tensor ranking = counts_tensor("data/widest_inputs", "input, from 0", ranked, widest);
    table_save(file, &ranking);

    Density density = {0};
    const int64_t pair[] = {widest[0], widest[ranked > 1]};
    for (int coarsenings = 0; coarsenings <= COARSENINGS; coarsenings++) {
        density.axes[0] = grid_axis(spreads, min64(pair[0], pair[1]), coarsenings);
        if (ranked > 1)
            density.axes[1] = grid_axis(spreads, max64(pair[0], pair[1]), coarsenings);
        if (count_rows(data, &density) >= wanted_share)
            break;
    }
    write_density(file, inputs, &density);
    sample_rows = min64(sample_rows, data->train.count);
    return sample_rows > 0 ? write_sample(file, data, sample_rows, scratch) : file->status;
}
