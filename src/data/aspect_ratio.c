#include "data/aspect_ratio.h"

#include "base/principal_axes.h"
#include "data/scaling.h"

enum { MOST_ROWS = 1000, MOST_VALUES = 1 << 18, FEWEST_ROWS = 8, ITERATIONS = 12 };

static void take_rows(RawTable *table, const Columns *inputs, const Cloud *cloud) {
    for (int64_t row = 0; row < cloud->rows; row++) {
        const double *read = raw_table_row(table, cloud_source_row(cloud, table->rows, row));
        double *values = cloud->values + row * cloud->inputs;
        for (int64_t i = 0; i < cloud->inputs; i++)
            values[i] = scale_to_format(inputs, i, isnan(read[i]) ? inputs->mean[i] : read[i]);
    }
}

Status aspect_ratio_of(RawTable *table, const Columns *inputs, double *aspect_ratio) {
    const int64_t rows = clamp64(MOST_VALUES / inputs->count, FEWEST_ROWS, MOST_ROWS);
    Cloud cloud;
    TRY(cloud_create(min64(rows, table->rows), inputs->count, &table->arena, &cloud));
    take_rows(table, inputs, &cloud);
    cloud_centre(&cloud);
    const double first = cloud_remove_axis(&cloud, ITERATIONS);
    const double second = cloud_remove_axis(&cloud, ITERATIONS);
    *aspect_ratio = first > second ? sqrt(first / second) : 1;
    return PNSIM_OK;
}
