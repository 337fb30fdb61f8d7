/*
 * The table of results, which has named columns of one length. It holds a run's trace, a study's
 * runs, the variants of any command and the answer to a query. A row need not have every figure.
 */
#ifndef RECORD_FRAME_H
#define RECORD_FRAME_H

#include "base/summary.h"
#include "data/dictionary.h"
#include "pnsim/table.h"
#include "record/figures.h"
#include "record/file.h"

enum { CELL_EMPTY = SUMMARY_GROUP };

/* It is packed, since a study may have a hundred million cells. */
typedef struct __attribute__((packed)) {
    uint8_t kind; /* A SummaryKind, or CELL_EMPTY. */
    union {
        int64_t count;
        double real;
        const char *text;
    };
} Cell;

/* A column's path starts with the prefix of its role. */
typedef enum {
    ROLE_FIGURE,
    ROLE_KEY,    /* It holds a key in which variants differ. */
    ROLE_NUMBER, /* It holds such a key as a number. */
    ROLE_RATIO,  /* It holds a figure over the baseline's. */
    ROLE_LOW,    /* This and the next hold the ends of the 95% interval of a figure's median. */
    ROLE_HIGH,
    ROLES
} ColumnRole;

extern const char *const role_prefixes[ROLES];

typedef struct {
    const char *path; /* It is dotted, as in cost.joules or keys.machine.pns. */
    ColumnRole role;
    const Figure *figure;
    SummaryKind kind; /* It is the widest of the kinds that it was given, and its type in a file. */
    bool is_axis;     /* The axes, which are the varied keys and `name`, tell variants apart. */
    bool is_headline; /* The table's text shows it. */
    bool is_formula;  /* A query has computed it, and its path is the arithmetic. */
    Cell *cells;
} Column;

/* It starts as {.rows = N}, and freeing its arena frees it all. */
typedef struct PnsimTable {
    int64_t rows, count; /* There are `count` columns. */
    Column **columns;
    int64_t row_room, column_room;
    bool is_sample; /* Its rows are only some of the variants of a space. */
    int64_t next;   /* Rows repeat their order, so this column is likely to be set next. */
    Dictionary paths,
        texts;           /* These are the columns' paths in order, and the texts of all cells. */
    Summary **summaries; /* These are the rows that pnsim_table_row has made. */
    Arena arena;
} Frame;

/* Makes a frame for pnsim_table_destroy, which must be called whatever the status. */
Status frame_create(int64_t rows, Frame **frame);

/* Passes `status` on. After a failure it destroys the frame and leaves NULL. */
Status frame_keep_if(Status status, Frame **frame);

/* ---- Columns ---- */

ColumnRole role_of(const char *path);

/* These give NULL where there is no such column. */
Column *frame_find(const Frame *frame, const char *path);
Column *frame_find_as(const Frame *frame, ColumnRole role, const char *name);

/* These find a column, or append an empty one. */
Status frame_column(Frame *frame, const char *path, Column **column);
Status frame_column_as(Frame *frame, ColumnRole role, const char *name, Column **column);

/* Adds a column like `other` that shares its cells, in place of any with that path. */
Status frame_borrow(Frame *frame, const Column *other, Column **column);

/* Call this after reordering `columns`, or after lowering `count`. */
Status frame_reindex(Frame *frame);

/* Gives the path without its role's prefix. */
const char *column_name(const Column *column);

/* Gives the path without its groups. A key's own dots separate no groups. */
const char *column_leaf(const Column *column);

static inline bool column_is(const Column *column, FigureTrait trait) {
    return column->figure->traits & trait;
}

/* ---- Cells ---- */

static inline Cell count_cell(int64_t count) {
    return (Cell){.kind = SUMMARY_COUNT, .count = count};
}

static inline Cell real_cell(double real) {
    return (Cell){.kind = SUMMARY_REAL, .real = real};
}

static inline Cell text_cell(const char *text) {
    return (Cell){.kind = SUMMARY_TEXT, .text = text};
}

/* Gives a count where the number is whole, and otherwise a real. */
Cell number_cell(double number);

/* These convert between a cell and a figure of a summary. */
Cell cell_of(const Summary *figure);
Summary cell_figure(Cell cell);

/* These copy their texts. */
Status frame_set(Frame *frame, Column *column, int64_t row, Cell cell);
Status frame_put(Frame *frame, int64_t row, const char *path, Cell cell);
Status frame_put_summary(Frame *frame, int64_t row, const Summary *summary);

/* Sets a cell as a file holds it, where a negative count, NAN and "" stand for no value. */
Status frame_set_stored(Frame *frame, Column *column, int64_t row, Cell cell);

Status frame_add_row(Frame *frame);

/* These give NAN or NULL for any other kind of cell, and for a NULL column. */
double column_number(const Column *column, int64_t row);
const char *column_text(const Column *column, int64_t row);

bool column_has_numbers(const Frame *frame, const Column *column);

/* Makes a summary of the row, which the caller destroys. */
Status frame_summarise(const Frame *frame, int64_t row, Summary **summary);

/* ---- Files, which have a dataset for each column ---- */

/* Gives the path of a column's dataset below `group`. */
const char *column_dataset(const Column *column, const char *group, char path[MESSAGE_BYTES]);

void column_save(File *file, const char *path, const Column *column, int64_t rows,
                 const char *unit);

/* Adds a column for each dataset in and below a group. Their paths gain `prefix`. */
void frame_load(File *file, const char *group, const char *prefix, Frame *frame);

#endif
