#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/integer.h"
#include "record/print.h"
#include "study/print_table.h"

enum { NUMBER_BYTES = 24, CELL_BYTES = 64, WIDEST_LABEL = 72, REMARKS_SHOWN = 5 };

static const struct {
    const char *heading, *figure;
} costs[] = {{"presentations", "presentations"},
             {"messages", "messages"},
             {"bits", "bits"},
             {"cycles", "cost/cycles"},
             {"joules", "cost/joules"},
             {"leaked", "cost/static_joules"},
             {"watts", "cost/watts"}};

enum {
    OUTCOME_COLUMN,
    FIRST_COST,
    CYCLES_COLUMN = FIRST_COST + 3,
    AREA_COLUMN = FIRST_COST + COUNT_OF(costs),
    QUALITY_COLUMN,
    COLUMNS
};

static const char *const OBSTACLES = "machine/cannot_be_built";

/* Two lines of the table: values above, and their intervals below. */
typedef struct {
    char above[COLUMNS][CELL_BYTES], below[COLUMNS][CELL_BYTES];
} TableRow;

/* Three digits, with an SI prefix for a cost. */
static const char *rounded(double value, bool is_cost, char text[NUMBER_BYTES]) {
    static const char *const prefixes[] = {"p", "n", "u", "m", "", "k", "M", "G", "T", "P", "E"};
    int prefix = 4;
    for (; is_cost && isfinite(value) && value >= 999.5 && prefix < COUNT_OF(prefixes) - 1;
         prefix++)
        value /= 1000;
    for (; is_cost && value > 0 && value < 0.9995 && prefix > 0; prefix--)
        value *= 1000;
    const bool is_whole = value >= 999.5 && value < 1e6;
    snprintf(text, NUMBER_BYTES, is_whole ? "%.0f%s" : "%.3g%s", value, prefixes[prefix]);
    return isinf(value) ? "never" : isnan(value) ? "-" : text;
}

static void fill_interval(TableRow *entry, int column, MedianInterval interval, bool is_cost) {
    char low[NUMBER_BYTES], high[NUMBER_BYTES];
    snprintf(entry->above[column], CELL_BYTES, "%s", rounded(interval.median, is_cost, low));
    if (interval.low < interval.high)
        snprintf(entry->below[column], CELL_BYTES, "%s..%s", rounded(interval.low, is_cost, low),
                 rounded(interval.high, is_cost, high));
}

static MedianInterval interval_of(const Study *study, const char *name, int64_t variant) {
    return study_interval(study, frame_find(&study->runs, name), variant);
}

static bool is_bound(const Study *study, int64_t variant) {
    const char *timing = study_first_text(study, "cost/timing", variant);
    return timing && strcmp(timing, "bound") == 0;
}

/* Variant -1 gives the headings. */
static TableRow entry_of(const Study *study, int64_t variant) {
    TableRow entry = {.above = {[OUTCOME_COLUMN] = "converged", [AREA_COLUMN] = "mm2"}};
    if (variant < 0) {
        for (int i = 0; i < COUNT_OF(costs); i++)
            snprintf(entry.above[FIRST_COST + i], CELL_BYTES, "%s", costs[i].heading);
        const char *quality =
            study->quality ? study->quality->name + strlen("metrics/") : "quality";
        snprintf(entry.above[QUALITY_COLUMN], CELL_BYTES, "%s", quality);
        return entry;
    }
    snprintf(entry.above[OUTCOME_COLUMN], CELL_BYTES, "%.0f/%.0f",
             study_of_variant(study, "converged", variant),
             study_of_variant(study, "runs", variant));
    if (isnan(study_of_variant(study, "converged_share", variant)))
        snprintf(entry.above[OUTCOME_COLUMN], CELL_BYTES, "-");
    if (study_of_variant(study, "failed", variant) > 0)
        snprintf(entry.below[OUTCOME_COLUMN], CELL_BYTES, "%.0f failed",
                 study_of_variant(study, "failed", variant));
    for (int i = 0; i < COUNT_OF(costs); i++)
        fill_interval(&entry, FIRST_COST + i, interval_of(study, costs[i].figure, variant), true);
    if (is_bound(study, variant)) {
        char *cycles = entry.above[CYCLES_COLUMN];
        memmove(cycles + 1, cycles, strlen(cycles) + 1);
        *cycles = '>';
    }
    fill_interval(&entry, AREA_COLUMN, interval_of(study, "cost/area_mm2", variant), false);
    if (study_first_text(study, OBSTACLES, variant)) {
        char *area = entry.above[AREA_COLUMN];
        snprintf(area + strlen(area), CELL_BYTES - strlen(area), "!");
    }
    fill_interval(&entry, QUALITY_COLUMN, study_interval(study, study->quality, variant), false);
    return entry;
}

static void put_line(FILE *out, const char *label, int label_width, char cells[][CELL_BYTES],
                     const int *widths) {
    int used = COLUMNS;
    while (used > 0 && !*cells[used - 1])
        used--;
    if (used == 0)
        return;
    print_padded(out, label, -label_width);
    for (int column = 0; column < used; column++)
        fprintf(out, "  %*s", widths[column], cells[column]);
    fputc('\n', out);
}

static const char *label_of(const Study *study, int64_t variant) {
    return variant < 0 ? "variant" : study->labels->cells[variant].text;
}

static void print_table(FILE *out, const Study *study) {
    int label_width = 0, widths[COLUMNS] = {0};
    for (int64_t variant = -1; variant < study->variants.rows; variant++) {
        const TableRow entry = entry_of(study, variant);
        label_width =
            (int)clamp64(print_width(label_of(study, variant)), label_width, WIDEST_LABEL);
        for (int column = 0; column < COLUMNS; column++)
            widths[column] = (int)max64(widths[column], max64(print_width(entry.above[column]),
                                                              print_width(entry.below[column])));
    }
    for (int64_t variant = -1; variant < study->variants.rows; variant++) {
        TableRow entry = entry_of(study, variant);
        put_line(out, label_of(study, variant), label_width, entry.above, widths);
        put_line(out, "", label_width, entry.below, widths);
    }
}

/* The first text of each of the first few variants that have any. */
static void print_remarks(FILE *out, const Study *study, const char *name, const char *heading) {
    const Column *texts = frame_find(&study->runs, name);
    int64_t runs = 0, variants = 0, last = -1;
    for (int64_t run = 0; texts && texts->kind == SUMMARY_TEXT && run < study->runs.rows; run++) {
        if (!*texts->cells[run].text)
            continue;
        if (runs++ == 0)
            fprintf(out, "\n%s\n", heading);
        if (run / study->seeds == last)
            continue;
        last = run / study->seeds;
        if (variants++ >= REMARKS_SHOWN)
            continue;
        fputs("  ", out);
        print_padded(out, label_of(study, last), 0);
        fprintf(out, ", seed %.0f: ", column_number(frame_find(&study->runs, "seed"), run));
        print_padded(out, texts->cells[run].text, 0);
        fputc('\n', out);
    }
    if (runs <= min64(variants, REMARKS_SHOWN))
        return;
    fprintf(out, "  and %" PRId64 " more, in the column '", runs - min64(variants, REMARKS_SHOWN));
    for (; *name; name++)
        fputc(*name == '/' ? '.' : *name, out);
    fputs("' of `pnsim show --csv`\n", out);
}

static bool has_map_target(const Study *study) {
    return frame_find(&study->runs, "stop/target") &&
           frame_find(&study->runs, "cost/winner_search/cycles");
}

static bool has_bounds(const Study *study) {
    for (int64_t variant = 0; variant < study->variants.rows; variant++)
        if (is_bound(study, variant))
            return true;
    return false;
}

static bool is_stopped_by_test_rows(const Study *study) {
    for (int64_t variant = 0; variant < study->variants.rows; variant++) {
        const char *rows = study_first_text(study, "stop/rows", variant);
        if (rows && strcmp(rows, "test") == 0 && study_first_text(study, "stop/target", variant))
            return true;
    }
    return false;
}

void study_print_table(FILE *out, const Study *study) {
    print_table(out, study);
    if (study->seeds > 1)
        fprintf(out, "\nMedians of %" PRId64 " seeds%s.\n", study->seeds,
                study->seeds > 5 ? ". Where runs differ, the 95% interval is on the next line"
                                 : "; a 95% interval needs at least 6 seeds");
    bool is_censored = false;
    for (int64_t run = 0; run < study->runs.rows; run++)
        is_censored |= study_outcome(study, run) == RUN_UNCONVERGED;
    if (is_censored)
        fputs(
            "A run that did not converge counts as infinitely costly, which is shown as 'never'.\n"
            "To see what such runs cost, sweep without a stop rule (for backprop, epsilon 0).\n",
            out);
    if (has_bounds(study))
        fputs("Cycles marked > are only a lower bound, and so are the joules beside them.\n", out);
    if (is_stopped_by_test_rows(study))
        fputs("The test rows decided when to stop, so their score is too high. To avoid that, set\n"
              "data.validation.\n",
              out);
    if (has_map_target(study))
        fputs("A map's cost to reach a target depends on the length of its schedule. To find the\n"
              "lowest cost, sweep with --vary presentations=A,B,C, and then run\n"
              "`pnsim show STUDY.h5 --best-over presentations --sort FIGURE`.\n",
              out);
    if (study->pending > 0)
        fprintf(out, "%" PRId64 " of %" PRId64 " runs are still to come.\n", study->pending,
                study->runs.rows);
    char pricers[MESSAGE_BYTES];
    if (study_pricers(study, pricers)) {
        fputs("Priced by several versions of pnsim, whose cost models may differ: ", out);
        print_padded(out, pricers, 0);
        fputs(".\n", out);
    }
    print_remarks(out, study, "message", "Failed");
    print_remarks(out, study, OBSTACLES, "Cannot be built (marked !)");
    print_remarks(out, study, "notices", "Notes");
}
