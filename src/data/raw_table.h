/* A raw table holds rows in the user's units, on their way from a source to the scaling. */
#ifndef DATA_RAW_TABLE_H
#define DATA_RAW_TABLE_H

#include "base/rows.h"
#include "config/sections/data.h"
#include "data/cells.h"
#include "data/dictionary.h"

enum { COLUMNS_MOST = 1 << 20, ROWS_MOST = 2000000000, NO_COLUMN = -1, NO_LABEL = -1 };
enum { NO_VALUE = -1 };

typedef struct RawTable RawTable;
typedef struct TextColumn TextColumn;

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
    bool leaves_text_out;       /* where it would give inputs */
} Request;

typedef enum {
    COLUMN_NUMBERS,
    COLUMN_TEXT,
    COLUMN_NOMINAL, /* text whose values the file declares, which may be digits */
    COLUMN_EMPTY,
    COLUMN_ROW_NAMES, /* the unnamed first column that pandas and R write */
    COLUMN_LEFT_OUT,  /* as the file itself says */
} ColumnKind;

/* A heading describes a source's columns. The table keeps the pointers. */
typedef struct {
    int64_t count;
    const char **names;  /* or NULL */
    ColumnKind *kinds;   /* NULL where all are numbers */
    Range targets;       /* where the format says so */
    int64_t label;       /* likewise, counted from 1 */
    int64_t usual_label; /* counted from 1; the label only if the keys name none */
    bool binary;         /* has rows, not lines */
    bool keeps_text;     /* labels that are text stay so, even if they read as numbers */
} Heading;

/* A slab holds rows in the narrowest type that holds them exactly, so that images stay bytes. */
typedef struct {
    int64_t rows;
    CellType type;
    void *cells;
} Slab;

/* These cover a column's values that are there. */
typedef struct {
    double least, most, sum;
    int64_t missing;
} Statistics;

/* A grid gives a codebook's nodes, or zeros. */
typedef struct {
    int64_t rows, columns;
    bool is_hexagonal;
} Grid;

/* This describes an input or a target of a table whose text has been expanded. */
typedef struct {
    int64_t stored; /* its place in a stored row */
    int32_t value;  /* the number of the text that sets it, or NO_VALUE for a number */
} Expansion;

/* It starts as {.request = ...}, and ends with arena_free(&table.arena). */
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

    /* For inputs of text. The first three are per column of the source, or NULL. */
    TextColumn **text_columns;
    Span *texts; /* the next row's; a cell without text is known by its value */
    double *numbered;
    Expansion *expansion;
    double *expanded_row;

    int64_t stored_width;
    double *stage; /* the rows of one slab */
    Range staged;
    int64_t slab_rows;
    Arena arena;
};

static inline int64_t raw_table_width(const RawTable *table) {
    return table->inputs + table->targets;
}

/* Tells whether this column of the source is an input of text, whose cell goes in `texts`. */
static inline bool raw_table_takes_text(const RawTable *table, int64_t column) {
    return table->text_columns && table->text_columns[column];
}

enum { PLACE_BYTES = 96 };

/* Gives "column 2 (name)", in `place`. */
const char *raw_table_place(const RawTable *table, int64_t column, char place[PLACE_BYTES]);

/* Refuses a cell, a line (NO_COLUMN) or a column (line 0), as "file, line 3, column 2: cause". */
#define TABLE_INVALID(...) (raw_table_blame(__VA_ARGS__), PNSIM_INVALID)
void raw_table_blame(const RawTable *table, int64_t line, int64_t column, const char *format, ...)
    PRINTF_LIKE(4);

/* ---- The table must be finished for these. ---- */

bool raw_table_has_text_inputs(const RawTable *table);

/* Gives the inputs, then targets, for the caller to use up. It is quickest in ascending order. */
double *raw_table_row(RawTable *table, int64_t row);

/* Adds the table's values and labels to a hash. */
uint64_t raw_table_digest(const RawTable *table, uint64_t hash);

#endif
