/* Writes a study as an overview with notes, as the JSON of its variants or the CSV of its runs. */
#include <inttypes.h>
#include <string.h>

#include "base/integer.h"
#include "record/print.h"
#include "study/study.h"

enum { REMARKS_SHOWN = 5 };

/* Prints the first text of each of the first few variants that have any. */
static void print_remarks(FILE *out, const Study *study, const char *name, const char *heading) {
    const Column *texts = frame_find(&study->runs, name);
    int64_t runs = 0, variants = 0, last = -1;
    for (int64_t run = 0; run < study->runs.rows; run++) {
        if (!column_text(texts, run))
            continue;
        if (runs++ == 0)
            fprintf(out, "\n%s\n", heading);
        if (run / study->seeds == last)
            continue;
        last = run / study->seeds;
        if (variants++ >= REMARKS_SHOWN)
            continue;
        fputs("  ", out);
        print_padded(out, study_text(study->labels, last), 0);
        fprintf(out, ", seed %.0f: ", column_number(frame_find(&study->runs, "seed"), run));
        print_padded(out, column_text(texts, run), 0);
        fputc('\n', out);
    }
    if (runs > min64(variants, REMARKS_SHOWN))
        fprintf(out, "  and %" PRId64 " more, in the column '%s' of `pnsim show --csv`\n",
                runs - min64(variants, REMARKS_SHOWN), name);
}

/* Says whether some run has this text in a column, and also has the figure `with`, if given. */
static bool some_run_has(const Study *study, const char *name, const char *text, const char *with) {
    const Column *texts = frame_find(&study->runs, name);
    const Column *other = with ? frame_find(&study->runs, with) : texts;
    for (int64_t run = 0; texts && other && run < study->runs.rows; run++)
        if (strcmp(study_text(texts, run), text) == 0 && other->cells[run].kind != CELL_EMPTY)
            return true;
    return false;
}

static void print_notes(FILE *out, const Study *study) {
    if (study->seeds > 1)
        fprintf(out, "\nMedians of %" PRId64 " seeds%s.\n", study->seeds,
                study->seeds > 5 ? ". Where runs differ, the 95% interval is on the next line"
                                 : "; a 95% interval needs at least 6 seeds");
    if (some_run_has(study, "status", outcome_words[RUN_UNCONVERGED], NULL))
        fputs(
            "A run that did not converge counts as infinitely costly, which is shown as 'never'.\n"
            "To see what such runs cost, sweep without a stop rule (for backprop, epsilon 0).\n",
            out);
    if (some_run_has(study, "cost.timing", "bound", NULL))
        fputs("Where the timing is 'bound', time and energy are only a lower bound.\n", out);
    if (some_run_has(study, "stop.rows", "test", "stop.target"))
        fputs("The test rows decided when to stop, so their score is too high. To avoid that, set\n"
              "data.validation.\n",
              out);
    if (some_run_has(study, "model", "kohonen", "stop.target"))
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
    print_remarks(out, study, "notices", "Notes");
}

static Status write_overview(const Study *study, Frame *table, FILE *out) {
    TRY(table_finish(table, IS_COST));
    if (some_run_has(study, "cost.timing", "bound", NULL))
        frame_find(table, "cost.timing")->is_headline = true;
    TRY(pnsim_table_write(table, PNSIM_BRIEF, out));
    print_notes(out, study);
    return PNSIM_OK;
}

/* An empty query adds the derived figures, so that any other query gives rows of the same form. */
static Status write_variants(const Frame *table, FILE *out) {
    Frame *answer;
    TRY(pnsim_table_query(table, &(PnsimQuery){0}, &answer));
    const Status status = pnsim_table_write(answer, PNSIM_JSON, out);
    pnsim_table_destroy(answer);
    return status;
}

/* Each run's row starts with its variant's label and keys, under the names that the file has. */
static Status write_runs(const Study *study, Frame *rows, FILE *out) {
    Column *column;
    for (int64_t i = 0; i < study->variants.count; i++) {
        const Column *name = study->variants.columns[i];
        if (name != study->labels && name->role != ROLE_KEY)
            continue;
        TRY(frame_column(rows, name->path, &column));
        column->role = ROLE_FIGURE;
        for (int64_t run = 0; run < rows->rows; run++)
            column->cells[run] = name->cells[run / study->seeds];
    }
    for (int64_t i = 0; i < study->runs.count; i++)
        TRY(frame_borrow(rows, study->runs.columns[i], &column));
    return pnsim_table_write(rows, PNSIM_CSV, out);
}

PnsimStatus pnsim_study_write(PnsimStudy *study, PnsimStyle style, FILE *out) {
    Frame *table = NULL;
    TRY(study_count(study));
    Status status = style == PNSIM_CSV ? frame_create(study->runs.rows, &table)
                                       : pnsim_study_table(study, &table);
    if (status == PNSIM_OK)
        status = style == PNSIM_CSV    ? write_runs(study, table, out)
                 : style == PNSIM_JSON ? write_variants(table, out)
                                       : write_overview(study, table, out);
    pnsim_table_destroy(table);
    return status;
}
