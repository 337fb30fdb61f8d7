/* Gives programs their functions on summaries. */
#include "pnsim/pnsim.h"
#include "record/print.h"
#include "record/result.h"

PnsimStatus pnsim_summary_load(const char *path, PnsimSummary **summary) {
    File file;
    *summary = summary_create();
    Status status = result_open(&file, path, RESULT_ANY);
    if (status == PNSIM_OK)
        status = result_read_summary(&file, *summary, NULL);
    return summary_keep_if(file_close(&file, status), summary);
}

double pnsim_summary_number(const PnsimSummary *summary, const char *path) {
    return summary_number(summary_find(summary, path));
}

int64_t pnsim_summary_count(const PnsimSummary *summary, const char *path) {
    const Summary *figure = summary_find(summary, path);
    return figure && figure->kind == SUMMARY_COUNT ? figure->count : -1;
}

const char *pnsim_summary_text(const PnsimSummary *summary, const char *path) {
    const Summary *figure = summary_find(summary, path);
    return figure ? figure->text : NULL;
}

PnsimFigure pnsim_summary_figure(const PnsimSummary *part) {
    static const PnsimFigureKind kinds[] = {[SUMMARY_GROUP] = PNSIM_FIGURE_GROUP,
                                            [SUMMARY_COUNT] = PNSIM_FIGURE_COUNT,
                                            [SUMMARY_REAL] = PNSIM_FIGURE_REAL,
                                            [SUMMARY_TEXT] = PNSIM_FIGURE_TEXT};
    return (PnsimFigure){.name = part->name,
                         .kind = kinds[part->kind],
                         .first = part->first,
                         .count = part->count,
                         .real = part->real,
                         .text = part->text,
                         .next = part->next};
}

PnsimStatus pnsim_summary_write(const PnsimSummary *summary, const char *path, PnsimStyle style,
                                FILE *out) {
    const Summary *part = *path ? summary_find(summary, path) : summary;
    if (!part)
        return INVALID("the summary has no figure '%.80s'", path);
    if (style == PNSIM_JSON)
        print_json(out, part);
    else if (style == PNSIM_CSV)
        print_csv(out, part);
    else
        print_text(out, part, style == PNSIM_BRIEF);
    return PNSIM_OK;
}

void pnsim_summary_destroy(PnsimSummary *summary) {
    summary_destroy(summary);
}
