/* A study's statistics as JSON and its runs as CSV, with every digit. */
#include <math.h>
#include <string.h>

#include "data/csv_text.h"
#include "record/print.h"
#include "study/figures.h"
#include "study/print_table.h"

static void put_heading(FILE *out, const char *path) {
    fputc(',', out);
    for (; *path; path++)
        fputc(*path == '/' ? '.' : *path, out);
}

static void put_cell(FILE *out, const Column *column, int64_t row) {
    const Summary figure = column_figure(column, row);
    fputc(',', out);
    if (figure.count >= 0)
        print_csv_cell(out, &figure);
}

/* A key such as `presentations` can share its name with a figure, so keys are marked as such. */
static void print_rows(FILE *out, const Study *study) {
    fputs("label", out);
    for (const Column *column = study->variants.first; column; column = column->next)
        if (study_key_name(column))
            put_heading(out, column->name);
    for (const Column *column = study->runs.first; column; column = column->next)
        put_heading(out, column->name);
    fputc('\n', out);
    for (int64_t run = 0; run < study->runs.rows; run++) {
        csv_write_text(out, study->labels->cells[run / study->seeds].text);
        for (const Column *column = study->variants.first; column; column = column->next)
            if (study_key_name(column))
                put_cell(out, column, run / study->seeds);
        for (const Column *column = study->runs.first; column; column = column->next)
            put_cell(out, column, run);
        fputc('\n', out);
    }
}

/* Makes the groups of all but the last part of a path, and leaves that part. */
static Summary *group_for(Summary *group, const char **path) {
    for (const char *slash; (slash = strchr(*path, '/')); *path = slash + 1) {
        char name[MESSAGE_BYTES];
        snprintf(name, sizeof name, "%.*s", (int)(slash - *path), *path);
        group = summary_group(group, name);
    }
    return group;
}

static void describe_variant(const Study *study, int64_t variant, Summary *root) {
    for (const Column *column = study->variants.first; column; column = column->next) {
        if (strncmp(column->name, "numbers/", strlen("numbers/")) == 0)
            continue;
        const char *name = column->name;
        Summary *group = group_for(root, &name);
        if (column->kind == SUMMARY_TEXT)
            summary_text(group, name, column->cells[variant].text);
        else if (column->kind == SUMMARY_COUNT)
            summary_count(group, name, column->cells[variant].count);
        else
            summary_real(group, name, column->cells[variant].real);
    }
    for (const Column *column = study->runs.first; column; column = column->next) {
        const MedianInterval interval =
            study_interval(study, figure_named(column->name)->unit ? column : NULL, variant);
        if (isnan(interval.median))
            continue;
        const char *name = column->name;
        Summary *parent = group_for(root, &name), *group = summary_group(parent, name);
        summary_real(group, "median", interval.median);
        summary_real(group, "low", interval.low);
        summary_real(group, "high", interval.high);
    }
    const char *obstacle = study_first_text(study, "machine/cannot_be_built", variant);
    if (obstacle)
        summary_text(summary_group(root, "machine"), "cannot_be_built", obstacle);
}

/* A variant at a time, so that memory does not grow with the study. */
static Status print_statistics(FILE *out, const Study *study) {
    for (int64_t variant = -1; variant < study->variants.rows; variant++) {
        Summary *root = summary_create();
        if (variant < 0)
            study_describe(study, root);
        else
            describe_variant(study, variant, root);
        TRY(summary_keep_if(root ? arena_status(root->arena) : PNSIM_FAILED, &root));
        fputs(variant < 0 ? "{\"study\": " : variant == 0 ? ", \"variants\": [" : ", ", out);
        print_json(out, root);
        summary_destroy(root);
    }
    fputs("]}\n", out);
    return PNSIM_OK;
}

PnsimStatus pnsim_study_write(PnsimStudy *study, PnsimStyle style, FILE *out) {
    TRY(study_tally(study));
    if (style == PNSIM_JSON)
        return print_statistics(out, study);
    if (style == PNSIM_CSV)
        print_rows(out, study);
    else
        study_print_table(out, study);
    return PNSIM_OK;
}
