/*
 * This recursive descent works out each part for all rows as it reads it.
 *
 *   sum = product {("+" | "-") product}      product = power {("*" | "/") power}
 *   power = "-" power | atom ["^" power]     atom = number | name | "(" sum ")"
 */
#include "table/formula.h"

#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "config/key.h"
#include "table/names.h"

enum { MOST_DEPTH = 100 };

static const char blanks[] = " \t\r\n", word_ends[] = " \t\r\n()<>=!&|'\"", operators[] = "+-*/^";

static const Figure constant = {"", "1", 0};
static const Figure figures[2][2] = {{{"", "1", 0}, {"", "1", IS_TIMED}},
                                     {{"", "1", HIGH_IS_BEST}, {"", "1", HIGH_IS_BEST | IS_TIMED}}};

typedef struct {
    Frame *table;
    const char *at;
    int depth;
    bool is_timed;
} Formula;

typedef struct {
    double *values; /* per row */
    /* It is positive if the part rises as its deciding name gets better, and 0 without a name. */
    int sense;
    Column *named; /* where it is a name alone */
} Part;

typedef Status PartReader(Formula *formula, Part *part);

static char take_one_of(Formula *formula, const char *symbols) {
    const char *at = formula->at + strspn(formula->at, blanks);
    if (!*at || !strchr(symbols, *at))
        return 0;
    formula->at = at + 1;
    return *at;
}

static Status read_number(Formula *formula, Part *part) {
    const char *end = formula->at;
    while (*end && (!strchr(operators, *end) ? !strchr(word_ends, *end)
                                             : strchr("+-", *end) && tolower(end[-1]) == 'e'))
        end++;
    char text[MESSAGE_BYTES];
    double number;
    snprintf(text, sizeof text, "%.*s", (int)(end - formula->at), formula->at);
    if (!text_to_share(text, &number))
        return INVALID("expected a number without a unit, such as 100, 1e-3 or 85%%");
    for (int64_t row = 0; row < formula->table->rows; row++)
        part->values[row] = number;
    formula->at = end;
    return PNSIM_OK;
}

/* The name of a level or a class may hold an operator, so the longest name counts. */
static Status find_name(Formula *formula, Column **column) {
    const char *start = formula->at,
               *closing = strchr("'\"", *start) && *start ? strchr(start + 1, *start) : NULL;
    char name[MESSAGE_BYTES];
    if (closing) {
        snprintf(name, sizeof name, "%.*s", (int)(closing - start - 1), start + 1);
        TRY(table_resolve(formula->table, name, column));
        formula->at = closing + 1;
        return PNSIM_OK;
    }
    const int whole = (int)strnlen(start, strcspn(start, word_ends));
    if (whole == 0 || strchr(operators, *start))
        return INVALID("expected the name of a figure or a key");
    for (int length = whole < MESSAGE_BYTES / 4 ? whole : MESSAGE_BYTES / 4, first = length;
         length > 0; length--) {
        if (length < first && !strchr(operators, start[length]))
            continue;
        snprintf(name, sizeof name, "%.*s", length, start);
        if (table_resolve(formula->table, name, column) == PNSIM_OK) {
            formula->at += length;
            return PNSIM_OK;
        }
    }
    return PNSIM_INVALID;
}

/* The size of a job or a machine is no merit, so any other figure outweighs it. */
static int weight_of(const Column *column) {
    static const char *const sizes[] = {"keys.*", "machine.*", "data.*", "presentations",
                                        "cost.rows"};
    for (int i = 0; i < COUNT_OF(sizes); i++)
        if (fnmatch(sizes[i], column->path, 0) == 0)
            return 1;
    return 2;
}

static Status read_name(Formula *formula, Part *part) {
    TRY(find_name(formula, &part->named));
    const Column *column = part->named;
    part->sense = column_is(column, HIGH_IS_BEST) ? weight_of(column) : -weight_of(column);
    formula->is_timed |= column_is(column, IS_TIMED);
    for (int64_t row = 0; row < formula->table->rows; row++)
        part->values[row] = column_number(column, row);
    return PNSIM_OK;
}

static Status check_numbers(const Formula *formula, const Part *part) {
    const Frame *table = formula->table;
    if (!part->named || table->rows == 0 || table_takes_numbers(table, part->named))
        return PNSIM_OK;
    return INVALID("%s holds no numbers, so it takes no arithmetic",
                   column_heading(table, part->named));
}

static double operate(char symbol, double a, double b) {
    return symbol == '+'   ? a + b
           : symbol == '-' ? a - b
           : symbol == '*' ? a * b
           : symbol == '/' ? a / b
                           : pow(a, b);
}

/* Reads the part after an operator, and joins it to the one before. */
static Status join(Formula *formula, char symbol, PartReader *read, Part *left) {
    const int64_t rows = formula->table->rows;
    Arena own = {0};
    Part right = {0};
    TRY(check_numbers(formula, left));
    TRY(ARENA_NEW(&own, right.values, rows + 1));
    Status status = read(formula, &right);
    if (status == PNSIM_OK)
        status = check_numbers(formula, &right);
    const bool scales = symbol != '+' && symbol != '-', opposes = symbol == '-' || symbol == '/';
    if (abs(right.sense) > abs(left->sense))
        left->sense = opposes != (scales && *left->values < 0) ? -right.sense : right.sense;
    else if (right.sense == 0 && *right.values < 0 && scales)
        left->sense = -left->sense;
    for (int64_t row = 0; row < rows; row++)
        left->values[row] = operate(symbol, left->values[row], right.values[row]);
    left->named = NULL;
    arena_free(&own);
    return status;
}

static Status read_sum(Formula *formula, Part *part);

static Status read_atom(Formula *formula, Part *part) {
    formula->at += strspn(formula->at, blanks);
    if (isdigit((unsigned char)*formula->at) || *formula->at == '.')
        return read_number(formula, part);
    if (!take_one_of(formula, "("))
        return read_name(formula, part);
    TRY(read_sum(formula, part));
    return take_one_of(formula, ")") ? PNSIM_OK : INVALID("expected an operator or ')'");
}

static Status read_power(Formula *formula, Part *part) {
    if (++formula->depth > MOST_DEPTH)
        return INVALID("a formula may be nested at most %d deep", MOST_DEPTH);
    if (take_one_of(formula, "-")) {
        TRY(join(formula, '-', read_power, part));
    } else {
        TRY(read_atom(formula, part));
        if (take_one_of(formula, "^"))
            TRY(join(formula, '^', read_power, part));
    }
    formula->depth--;
    return PNSIM_OK;
}

static Status read_chain(Formula *formula, const char *symbols, PartReader *read, Part *part) {
    TRY(read(formula, part));
    for (char symbol; (symbol = take_one_of(formula, symbols));)
        TRY(join(formula, symbol, read, part));
    return PNSIM_OK;
}

static Status read_product(Formula *formula, Part *part) {
    return read_chain(formula, "*/", read_power, part);
}

static Status read_sum(Formula *formula, Part *part) {
    return read_chain(formula, "+-", read_product, part);
}

static Status make_column(const Formula *formula, const char *start, const Part *part,
                          Column **column) {
    Frame *table = formula->table;
    TRY(ARENA_NEW(&table->arena, *column, 1));
    Column *made = *column;
    *made =
        (Column){.path = arena_format(&table->arena, "%.*s", (int)(formula->at - start), start),
                 .figure = part->sense ? &figures[part->sense > 0][formula->is_timed] : &constant,
                 .kind = SUMMARY_REAL,
                 .is_formula = true};
    TRY(ARENA_NEW(&table->arena, made->cells, table->rows));
    for (int64_t row = 0; row < table->rows; row++)
        if (!isnan(part->values[row]))
            made->cells[row] = number_cell(part->values[row]);
    TRY(arena_status(&table->arena));
    if (is_constant(made))
        return PNSIM_OK;
    const Column *earlier = frame_find(table, made->path);
    made->is_headline = earlier && earlier->is_headline;
    return frame_borrow(table, made, column);
}

Status formula_read(Frame *table, const char **text, Column **column) {
    const char *start = *text + strspn(*text, blanks);
    Formula formula = {table, start, .depth = 0};
    Arena scratch = {0};
    Part part = {0};
    TRY(ARENA_NEW(&scratch, part.values, table->rows + 1));
    Status status = read_sum(&formula, &part);
    *column = part.named;
    if (status == PNSIM_OK && !part.named)
        status = make_column(&formula, start, &part, column);
    *text = formula.at;
    arena_free(&scratch);
    return status;
}

Status formula_read_all(Frame *table, const char *text, Column **column) {
    if (table_resolve(table, text, column) == PNSIM_OK)
        return PNSIM_OK;
    if (!strpbrk(text, "+-*/^()"))
        return PNSIM_INVALID;
    const char *rest = text;
    TRY(formula_read(table, &rest, column));
    if (rest[strspn(rest, blanks)])
        return INVALID("expected an operator before '%.80s'", rest + strspn(rest, blanks));
    return is_constant(*column) ? INVALID("'%.80s' names no figure", text) : PNSIM_OK;
}

bool is_constant(const Column *column) {
    return column->figure == &constant;
}
