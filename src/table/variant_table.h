/* The figures of several variants, in columns. A row need not have every figure. */
#ifndef TABLE_VARIANT_TABLE_H
#define TABLE_VARIANT_TABLE_H

#include "base/summary.h"
#include "data/dictionary.h"
#include "pnsim/table.h"

typedef struct {
    SummaryKind kind; /* SUMMARY_GROUP where the row has no such figure */
    union {
        int64_t count;
        double real;
        const char *text;
    };
} TableCell;

typedef struct {
    const char *path; /* in a row's summary, such as cost.joules or keys.machine.pns */
    int leaf;         /* where the figure's own name starts in the path; a key's has dots */
    bool is_axis;     /* a varied key, or `name`: together the axes tell variants apart */
    bool is_headline; /* the text table shows it */
    TableCell *cells;
} TableColumn;

typedef struct PnsimTable {
    int64_t rows, count, room; /* `count` columns */
    TableColumn **columns;
    Dictionary paths, texts; /* of the columns, in their order; and of all cells */
    Summary **summaries;     /* the rows that pnsim_table_row has made */
    Arena arena;
} VariantTable;

/* It starts without columns. Whatever the status, call pnsim_table_destroy. */
Status variant_table_create(int64_t rows, VariantTable **table);

/* Passes `status` on; after a failure it destroys the table and leaves NULL. */
static inline Status variant_table_keep_if(Status status, VariantTable **table) {
    if (status != PNSIM_OK) {
        pnsim_table_destroy(*table);
        *table = NULL;
    }
    return status;
}

/* NULL where there is none. */
TableColumn *variant_table_find(const VariantTable *table, const char *path);

/* Finds the column of a figure in a dotted group, which may be "", or appends an empty one. */
Status variant_table_column(VariantTable *table, const char *group, const char *name,
                            TableColumn **column);

/* Gives a path the `cells` of every row, in place of any that it had. It does not copy them. */
Status variant_table_adopt(VariantTable *table, const char *path, int leaf, TableCell *cells,
                           TableColumn **column);

/* These copy their texts. */
Status variant_table_set(VariantTable *table, TableColumn *column, int64_t row, TableCell cell);
Status variant_table_put(VariantTable *table, int64_t row, const char *group, const char *name,
                         TableCell cell);
Status variant_table_put_summary(VariantTable *table, int64_t row, const Summary *summary);

/* Gives a row its `variant` and `index`, and the `name` of a named variant unless that is "". */
Status variant_table_name(VariantTable *table, int64_t row, const char *label, const char *name);

/* A key's value becomes a number if that loses nothing of its text. "" stands for null. */
Status variant_table_put_key(VariantTable *table, int64_t row, const char *key, const char *value,
                             bool is_axis);

/* Keeps a row from winning queries. `cause` may be NULL. */
Status variant_table_put_problem(VariantTable *table, int64_t row, const char *problem,
                                 const char *cause);

/* Whether a row's time is only a lower bound. */
bool row_is_bound(const VariantTable *table, int64_t row);

/* Marks bounds and what cannot be built, and has text show the headlines, which end in NULL. */
Status variant_table_finish(VariantTable *table, const char *const *headlines);

/* A row as a summary of its own, to be destroyed. */
Status variant_table_summarise(const VariantTable *table, int64_t row, Summary **summary);

/* The key's name without `keys.`; NULL for a figure. */
const char *table_column_key(const TableColumn *column);

/* A key goes under its own name, unless a figure has that name. */
const char *table_column_heading(const VariantTable *table, const TableColumn *column);

/* NAN for a text, for no value, and for a NULL column. */
double table_column_number(const TableColumn *column, int64_t row);

/* NULL for a number, for no value, and for a NULL column. */
const char *table_column_text(const TableColumn *column, int64_t row);

bool table_column_has_numbers(const VariantTable *table, const TableColumn *column);

/* A cell as a figure of a summary, without a name. */
Summary table_cell_figure(TableCell cell);

static inline TableCell count_cell(int64_t count) {
    return (TableCell){.kind = SUMMARY_COUNT, .count = count};
}

static inline TableCell real_cell(double real) {
    return (TableCell){.kind = SUMMARY_REAL, .real = real};
}

static inline TableCell text_cell(const char *text) {
    return (TableCell){.kind = SUMMARY_TEXT, .text = text};
}

/* A count where the number is whole, else a real. */
TableCell number_cell(double number);

#endif
