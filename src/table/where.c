/*
 * This recursive descent works out each part for all rows as it reads it.
 *
 *   either = both {"or" both}        both = term {"and" term}
 *   term = "not" term | "(" either ")" | formula [comparison (text | formula)]
 */
#include "table/where.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "config/key.h"
#include "record/print.h"
#include "table/formula.h"
#include "table/names.h"

enum { MOST_DEPTH = 100 };

/* A comparison is the set of the outcomes that satisfy it. */
enum { LESS = 1, EQUAL = 2, GREATER = 4 };

static const char blanks[] = " \t\r\n", word_ends[] = " \t\r\n()<>=!&|'\"";

typedef struct {
    Frame *table;
    const char *at;    /* the rest of the condition */
    const char *token; /* where the latest one starts, for messages */
    int depth;
    Arena *scratch;
} Condition;

typedef struct {
    const char *text;
    double number;        /* or NAN */
    const Column *figure; /* in place of both, where two figures are compared */
} Operand;

static const char *next_token(Condition *condition) {
    return condition->token = condition->at += strspn(condition->at, blanks);
}

/* Takes the symbol or the whole word, if it comes next. */
static bool take(Condition *condition, const char *token) {
    const char *at = next_token(condition);
    const size_t length = strlen(token);
    const bool is_word = !strchr(word_ends, *token);
    if (strncasecmp(at, token, length) != 0 || (is_word && strcspn(at, word_ends) != length))
        return false;
    condition->at += length;
    return true;
}

/* A word, a text in quotes, or a list in brackets. */
static Status read_text(Condition *condition, const char *expected, const char **text) {
    const char *start = next_token(condition), *end = start + strcspn(start, word_ends);
    const bool is_quoted = *start == '\'' || *start == '"';
    if (is_quoted || *start == '[') {
        const char *closing = strchr(start + 1, is_quoted ? *start : ']');
        if (!closing)
            return INVALID("this %s is never closed", is_quoted ? "quote" : "bracket");
        end = closing + 1;
    }
    if (end == start)
        return INVALID("expected %s", expected);
    condition->at = end;
    *text = arena_format(condition->scratch, "%.*s", (int)(end - start) - 2 * is_quoted,
                         start + is_quoted);
    return arena_status(condition->scratch);
}

static double number_in(const char *text) {
    double number;
    return text_to_share(text, &number) ? number : NAN;
}

static bool is_count(const Column *column) {
    const char *unit = column->figure->unit;
    return unit &&
           text_is_among(unit, WORDS("runs", "PNs", "chips", "links", "nodes", "weights", "rows"));
}

/* A share and a count look alike, but one of them taken for the other gives a wrong answer. */
static Status check_share(const Column *column, const Operand *operand) {
    if (column->role == ROLE_RATIO)
        return PNSIM_OK;
    const Key *key = column_key(column);
    if (operand->number > 1 && (column_is(column, IS_SHARE) || (key && key->type == KEY_PARTS)))
        return INVALID("%s lies between 0 and 1, so give a value such as 0.85 or 85%%",
                       column->path);
    if (text_ends_with(operand->text, "%") && is_count(column))
        return INVALID("%s is a number of %s, so divide it to get a share, as in 'converged / "
                       "runs' or 'dead_pns / pns'",
                       column->path, column->figure->unit);
    return PNSIM_OK;
}

static int read_comparison(Condition *condition) {
    static const struct {
        const char *symbol;
        int outcomes;
    } comparisons[] = {{"<=", LESS | EQUAL},   {">=", GREATER | EQUAL},
                       {"!=", LESS | GREATER}, {"==", EQUAL},
                       {"=", EQUAL},           {"<", LESS},
                       {">", GREATER}};
    for (int i = 0; i < COUNT_OF(comparisons); i++)
        if (take(condition, comparisons[i].symbol))
            return comparisons[i].outcomes;
    return 0;
}

static bool is_order(int outcomes) {
    return outcomes != EQUAL && outcomes != (LESS | GREATER);
}

static Fit plain_match(bool holds) {
    return holds ? (Fit){TRUTH_YES, -1} : (Fit){TRUTH_NO, 1};
}

static double distance_between(double a, double b) {
    if (a == b || isinf(a) || isinf(b))
        return a != b;
    /* Numbers that differ in sign, or from 0, have no ratio. */
    return a / b > 0 && b != 0 ? fabs(log(a / b)) : log1p(fabs(a - b));
}

static Fit compare(const Column *column, int64_t row, int outcomes, const Operand *operand) {
    const double left = column_number(column, row);
    const double right = operand->figure ? column_number(operand->figure, row) : operand->number;
    if (!isnan(left) && !isnan(right)) {
        Fit match = plain_match(outcomes & (left < right ? LESS : left > right ? GREATER : EQUAL));
        match.miss *= distance_between(left, right) + 1e-9;
        return match;
    }
    if (is_order(outcomes) || operand->figure || (isnan(left) && !column_text(column, row)))
        return (Fit){TRUTH_UNKNOWN, 1};
    return plain_match(table_cell_is(column, row, operand->text, NAN) == (outcomes == EQUAL));
}

/* Whether the next token goes on with a formula, or with `comparisons` also compares one. */
static bool formula_goes_on(const char *at, bool comparisons) {
    at += strspn(at, blanks);
    return *at && (strchr("+-*/^", *at) || (comparisons && strchr("<>=!", *at)));
}

/* A failure names the place in the formula. */
static Status read_formula(Condition *condition, Column **column) {
    next_token(condition);
    const Status status = formula_read(condition->table, &condition->at, column);
    if (status != PNSIM_OK)
        condition->token = condition->at;
    return status;
}

/* The varied key of a column's name, such as machine.pns, which can be per-node; or NULL. */
static Column *key_of(const Frame *table, Column *column) {
    return column->is_axis || column->role == ROLE_KEY
               ? column
               : frame_find_as(table, ROLE_KEY, column->path);
}

static bool is_formula(Frame *table, const char *text) {
    return formula_read(table, &text, &(Column *){0}) == PNSIM_OK;
}

/* A word that is no number is a text where the column can hold one, and else another figure. */
static Status read_operand(Condition *condition, int outcomes, Column **column, Operand *operand) {
    Frame *table = condition->table;
    const bool has_numbers = table_takes_numbers(table, *column);
    if (is_order(outcomes) && !has_numbers)
        return INVALID("%s holds no numbers, so compare it with = or !=",
                       column_heading(table, *column));
    const char *start = next_token(condition);
    Column *key = is_order(outcomes) ? NULL : key_of(table, *column), *figure;
    if (*start != '(' || !has_numbers) {
        TRY(read_text(condition, "a value", &operand->text));
        const bool is_alone = !has_numbers || !formula_goes_on(condition->at, false);
        if (is_alone && !isnan(operand->number = number_in(operand->text)))
            return check_share(*column, operand);
        if (!has_numbers && !key)
            return PNSIM_OK;
        if (key && is_alone &&
            (!has_numbers || table_has_text(table, key, operand->text) ||
             !is_formula(table, start))) {
            *column = key;
            return table_check_value(table, key, operand->text);
        }
    }
    condition->at = start;
    TRY(read_formula(condition, &figure));
    figure->is_headline |= !figure->is_axis && !is_constant(figure);
    operand->figure = figure;
    return PNSIM_OK;
}

/* A name alone holds where its text is there, and is not `false` or `null`. */
static Status test_flag(const Condition *condition, const Column *column, Fit *matches) {
    if (column_has_numbers(condition->table, column))
        return INVALID("expected <, <=, =, !=, >= or >; in a shell, put the condition in quotes");
    for (int64_t row = 0; row < condition->table->rows; row++) {
        const char *text = column_text(column, row);
        const bool holds = text && *text && strcmp(text, "false") != 0 && strcmp(text, "null") != 0;
        matches[row] = plain_match(holds);
    }
    return PNSIM_OK;
}

/* Whether a row that cannot win has only a bound for this figure, which may be NULL. */
static bool bound_leaves_open(const Frame *table, const Column *column, int64_t row) {
    const char *problem = column_text(frame_find(table, "problem"), row);
    return problem && column && row_is_bound(table, row) && column_is(column, IS_TIMED);
}

static Status read_test(Condition *condition, Fit *matches) {
    Column *column;
    const char *start = next_token(condition);
    TRY(read_formula(condition, &column));
    if (is_constant(column)) {
        condition->token = start;
        return INVALID("expected the name of a figure or a key, and the number after it");
    }
    const int outcomes = read_comparison(condition);
    if (!outcomes)
        return test_flag(condition, column, matches);
    Operand operand = {0};
    TRY(read_operand(condition, outcomes, &column, &operand));
    column->is_headline |= !column->is_axis;
    const Column *key = key_of(condition->table, column); /* a failed variant still has it */
    for (int64_t row = 0; row < condition->table->rows; row++) {
        const bool is_open = bound_leaves_open(condition->table, column, row) ||
                             bound_leaves_open(condition->table, operand.figure, row);
        const Column *left = key && column->cells[row].kind == CELL_EMPTY ? key : column;
        matches[row] = compare(left, row, outcomes, &operand);
        if (is_open)
            matches[row].truth = TRUTH_UNKNOWN;
    }
    return PNSIM_OK;
}

/* A bracket holds arithmetic if more of that, or a comparison, follows it. */
static bool opens_formula(const char *at) {
    if (*at != '(')
        return false;
    for (int depth = 0; *at; at++)
        if ((depth += (*at == '(') - (*at == ')')) == 0)
            return formula_goes_on(at + 1, true);
    return false;
}

static Status read_either(Condition *condition, Fit *matches);

static Status read_term(Condition *condition, Fit *matches) {
    if (++condition->depth > MOST_DEPTH)
        return INVALID("a condition may be nested at most %d deep", MOST_DEPTH);
    if (take(condition, "not") || take(condition, "!")) {
        TRY(read_term(condition, matches));
        for (int64_t row = 0; row < condition->table->rows; row++)
            matches[row] = (Fit){TRUTH_YES - matches[row].truth, -matches[row].miss};
    } else if (!opens_formula(next_token(condition)) && take(condition, "(")) {
        TRY(read_either(condition, matches));
        if (!take(condition, ")"))
            return INVALID("expected 'and', 'or' or ')'");
    } else {
        TRY(read_test(condition, matches));
    }
    condition->depth--;
    return PNSIM_OK;
}

/* Reads one more part, and keeps each row's lower truth for `and`, or its higher one for `or`. */
static Status join_part(Condition *condition, Status (*read)(Condition *, Fit *), bool is_and,
                        Fit *matches) {
    Arena own = {0};
    Fit *others;
    TRY(ARENA_NEW(&own, others, condition->table->rows));
    const Status status = read(condition, others);
    for (int64_t row = 0; row < condition->table->rows; row++) {
        if ((others[row].truth < matches[row].truth) == is_and)
            matches[row].truth = others[row].truth;
        if ((others[row].miss > matches[row].miss) == is_and)
            matches[row].miss = others[row].miss;
    }
    arena_free(&own);
    return status;
}

static Status read_both(Condition *condition, Fit *matches) {
    TRY(read_term(condition, matches));
    while (take(condition, "and") || take(condition, "&&"))
        TRY(join_part(condition, read_term, true, matches));
    return PNSIM_OK;
}

static Status read_either(Condition *condition, Fit *matches) {
    TRY(read_both(condition, matches));
    while (take(condition, "or") || take(condition, "||"))
        TRY(join_part(condition, read_both, false, matches));
    return PNSIM_OK;
}

static Status apply_one(Frame *table, const char *text, Fit *matches, Arena *scratch) {
    Condition condition = {.table = table, .at = text, .token = text, .scratch = scratch};
    Status status = join_part(&condition, read_either, true, matches);
    if (status == PNSIM_OK && *next_token(&condition))
        status = INVALID("expected 'and', 'or' or the end of the condition");
    if (status != PNSIM_INVALID)
        return status;
    if (!*condition.token)
        return INVALID("at the end of '%.200s': %s", text, pnsim_error());
    return INVALID("at character %d of '%.200s': %s",
                   print_width(text) - print_width(condition.token) + 1, text, pnsim_error());
}

Status where_apply(Frame *table, const char *const *conditions, Arena *scratch, Fit **matches) {
    TRY(ARENA_NEW(scratch, *matches, table->rows));
    for (int64_t row = 0; row < table->rows; row++)
        (*matches)[row] = (Fit){TRUTH_YES, -INFINITY};
    for (; conditions && *conditions; conditions++)
        TRY(apply_one(table, *conditions, *matches, scratch));
    return PNSIM_OK;
}

/* Moves past the next `and` or `or` outside brackets and quotes, and gives its start. Or the end.
 */
static const char *pass_joint(Condition *condition, bool *is_or) {
    for (int depth = 0; *next_token(condition);) {
        const char *start = condition->at;
        if (depth == 0 && ((*is_or = take(condition, "or") || take(condition, "||")) ||
                           take(condition, "and") || take(condition, "&&")))
            return start;
        depth += (*start == '(') - (*start == ')');
        if (read_text(condition, "", &(const char *){0}) != PNSIM_OK)
            condition->at = start + 1;
    }
    return condition->at;
}

/* One with an `or` stays whole, and so does one with an empty part, for the sake of its message. */
static Status add_parts(const char *text, Arena *arena, const char **parts, int64_t *count) {
    Condition condition = {.at = text, .scratch = arena};
    const int64_t first = *count;
    for (bool goes_on = true, is_or = false; goes_on;) {
        const char *start = condition.at, *end = pass_joint(&condition, &is_or);
        const Span part = span_trim((Span){start, end - start});
        if (is_or || part.length == 0) {
            parts[first] = text;
            *count = first + 1;
            break;
        }
        parts[(*count)++] = arena_format(arena, "%.*s", (int)part.length, part.text);
        goes_on = *end;
    }
    return arena_status(arena);
}

Status where_split(const char *const *conditions, Arena *arena, const char *const **parts) {
    int64_t room = 1, count = 0;
    const char **found;
    for (int64_t i = 0; conditions && conditions[i]; i++)
        room += (int64_t)strlen(conditions[i]) + 1;
    TRY(ARENA_NEW(arena, found, room));
    for (int64_t i = 0; conditions && conditions[i]; i++)
        TRY(add_parts(conditions[i], arena, found, &count));
    *parts = found;
    return PNSIM_OK;
}
