/*
 * Rows in the user's units, on their way from a source to the scaling. A source describes its
 * columns, then adds its rows; the table picks out inputs, targets and labels, and deals with
 * missing values, in the same way for every format.
 */
#ifndef DATA_RAW_TABLE_H
#define DATA_RAW_TABLE_H

#include "base/rows.h"
#include "config/sections/data.h"
#include "data/cells.h"
#include "data/dictionary.h"

enum { COLUMNS_MOST = 1 << 20, ROWS_MOST = 2000000000, NO_COLUMN = -1, NO_LABEL = -1 };

typedef struct RawTable RawTable;

typedef enum {
    WANT_INPUTS,
    WANT_ANY_LABELS, /* inputs, and labels if there are some */
    WANT_LABELS,
    WANT_TARGETS, /* real ones, or else labels */
    WANT_ONLY_LABELS,
} Want;

typedef struct {
    const char *name; /* a path, or what messages call the source */
    const DataConfig *keys;
    Want want;
    const RawTable *labels;     /* a label file, or NULL */
    const Schema *trained;      /* the columns to match; NULL for the training data itself */
    const RawTable *training;   /* where they came from, or NULL */
    const char *label_file_key; /* with `training`: the key that would give these rows labels */
} Request;

typedef enum {
    COLUMN_NUMBERS,
    COLUMN_TEXT,
    COLUMN_EMPTY,
    COLUMN_ROW_NAMES, /* the unnamed first column that pandas and R write */
    COLUMN_LEFT_OUT,  /* as the file itself says */
} ColumnKind;

/* A source's columns. The table keeps the pointers. */
typedef struct {
    int64_t count;
    const char **names; /* or NULL */
    ColumnKind *kinds;  /* NULL where all are numbers */
    Range targets;      /* where the format says so */
    int64_t label;      /* likewise, counted from 1; such a format's other text is left out */
    bool binary;        /* has rows, not lines */
    bool keeps_text;    /* labels that are text stay so, even if they read as numbers */
} Heading;

/* Rows in the narrowest type that holds them exactly, so that images stay bytes. */
typedef struct {
    int64_t rows;
    CellType type;
    void *cells;
} Slab;

/* Over a column's values that are there. */
typedef struct {
    double least, most, sum;
    int64_t missing;
} Statistics;

/* A codebook's nodes, or zeros. */
typedef struct {
    int64_t rows, columns;
    bool is_hexagonal;
} Grid;

/* Starts as {.request = ...}, and ends with arena_free(&table.arena). */
struct RawTable {
    Request request;
    Heading heading;
    Grid grid;

    int64_t inputs, targets;
    int64_t *columns;     /* the source's column for each input, then for each target */
    int64_t label_column; /* or NO_COLUMN */

    bool has_known_range; /* its statistics hold a generated source's range, not its rows' */
    int64_t rows;
    Slab *slabs; /* of inputs, then targets; NAN stands for the column's mean */
    int64_t slab_count;
    Statistics *statistics;
    int64_t *lines;
    int32_t *labels; /* NULL where none are kept */
    Dictionary classes;
    int64_t *dropped; /* the places of rows left out, counted from 0 among all rows */
    int64_t dropped_count;

    double *stage; /* the rows of one slab */
    Range staged;
    int64_t slab_rows;
    Arena arena;
};

static inline int64_t raw_table_width(const RawTable *table) {
    return table->inputs + table->targets;
}

/* ---- For sources ---- */

Status raw_table_begin(RawTable *table, Heading heading);

/* A value for each of the source's columns, NAN if missing. Without text, the label is a value. */
Status raw_table_add(RawTable *table, const double *values, Span label, int64_t line);

Status raw_table_finish(RawTable *table);

/* ---- Once finished ---- */

/* Inputs, then targets, for the caller to use up. Quickest in ascending order. */
double *raw_table_row(RawTable *table, int64_t row);

/*
 * Fills a table that has only its request with the rows whose flag equals `wanted`, and with their
 * statistics. It borrows the columns and classes of `whole`.
 */
Status raw_table_select(RawTable *whole, const bool *flags, bool wanted, RawTable *part);

/* Adds the table's values and labels to a hash. */
uint64_t raw_table_digest(const RawTable *table, uint64_t hash);

#endif
