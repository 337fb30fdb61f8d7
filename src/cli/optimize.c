#include "pnsim/optimize.h"

#include "cli/progress.h"
#include "cli/query.h"
#include "cli/resources.h"

static PnsimStatus print_json(const PnsimTable *designs, const PnsimSummary *findings) {
    fputs("{\"designs\": ", stdout);
    PnsimStatus status = pnsim_table_write(designs, PNSIM_JSON, stdout);
    fputs(", \"findings\": ", stdout);
    if (status == PNSIM_OK)
        status = pnsim_summary_write(findings, "", PNSIM_JSON, stdout);
    puts("}");
    return status;
}

static PnsimStatus print(PnsimStyle style, const PnsimTable *designs,
                         const PnsimSummary *findings) {
    if (style == PNSIM_JSON)
        return print_json(designs, findings);
    const PnsimStatus status = pnsim_table_write(designs, style, stdout);
    fprintf(style == PNSIM_TEXT ? stdout : stderr, "%s%s", style == PNSIM_TEXT ? "\n" : "",
            pnsim_summary_text(findings, "verdict"));
    return status;
}

static PnsimStatus optimize(const Arguments *arguments) {
    char example[PATH_MAX];
    PnsimSearch search = {.space = {.path = resource_config(arguments->operands[0], example),
                                    .sets = arguments->values[OPTION_SET],
                                    .varies = arguments->values[OPTION_VARY]}};
    const PnsimJob job = arguments_job(arguments, "estimates");
    PnsimTable *designs = NULL;
    PnsimSummary *findings = NULL;
    const PnsimStatus asked = arguments_query(arguments, &search.query);
    PnsimStatus status =
        pnsim_same_text("the query", asked == PNSIM_OK ? "valid" : "invalid", pnsim_world());
    if (status == PNSIM_OK)
        status = asked;
    if (status == PNSIM_OK)
        status = pnsim_same_text("-o", job.output, pnsim_world());
    if (status == PNSIM_OK)
        status = option_same_count(arguments, OPTION_SEEDS, &search.space.seeds);
    if (status == PNSIM_OK)
        status = option_same_count(arguments, OPTION_BUDGET, &search.budget);
    if (status == PNSIM_OK)
        status = pnsim_same_sweep(&search.space, pnsim_world());
    if (status == PNSIM_OK)
        status = pnsim_optimize(&search, &job, pnsim_world(), &designs, &findings);
    progress_clear();
    const PnsimStatus shown =
        designs ? print(arguments_style(arguments), designs, findings) : PNSIM_OK;
    pnsim_table_destroy(designs);
    pnsim_summary_destroy(findings);
    return status != PNSIM_OK ? status : shown;
}

const Command optimize_command = {
    .name = "optimize",
    .synopsis = "CONFIG [--set KEY=VALUE]... --vary KEY=A,B,C... QUERY [--budget N] [--seeds N] "
                "[-o STUDY.h5] [--force] [--json | --csv] [--no-mpi]",
    .purpose = "Search a large space for the best design, and say how firm the answer is.",
    .least_operands = 1,
    .most_operands = 1,
    .options = TAKES(SET) | TAKES(VARY) | (TAKES_QUERY & ~TAKES(BASELINE)) | TAKES(BUDGET) |
               TAKES(SEEDS) | TAKES(OUTPUT) | TAKES(FORCE) | TAKES(JSON) | TAKES(CSV) |
               TAKES(NO_MPI),
    .main = optimize,
};
