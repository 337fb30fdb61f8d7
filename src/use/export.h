/* This writes weights in the forms that other programs read. */
#ifndef USE_EXPORT_H
#define USE_EXPORT_H

#include "record/table.h"
#include "run/stored.h"
#include "use/units.h"

/* This is one array of weights, on its way into one file. */
typedef struct {
    const Stored *stored;
    const WeightLayout *layout;
    const char *array; /* in the result file */
    const char *path;
    Draft draft;
    Table table;
    bool is_float;
    int bits; /* of a raw value; one bit stands for -1 or +1 in a bipolar network */
    WeightUnits units;
    FILE *file;
} ExportFile;

typedef struct {
    const char *extension;
    void (*write_head)(const ExportFile *part); /* or NULL */
    void (*write_row)(const ExportFile *part, const double *raw);
} ExportForm;

/* Ends with a NULL extension. */
extern const ExportForm export_forms[];

#endif
