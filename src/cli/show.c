#include <string.h>

#include "cli/query.h"

static PnsimStatus show_study(const Arguments *arguments) {
    PnsimStudy *study = NULL;
    PnsimTable *table = NULL;
    PnsimStatus status = pnsim_study_load(arguments->operands[0], &study);
    if (status == PNSIM_OK)
        status = pnsim_study_retarget(study, arguments->values[OPTION_TARGET]);
    if (status == PNSIM_OK)
        status = arguments_have_query(arguments)
                     ? pnsim_study_table(study, &table)
                     : pnsim_study_write(study, arguments_style(arguments), stdout);
    status = print_answer(arguments, status, table);
    pnsim_study_destroy(study);
    return status;
}

static PnsimStatus show_run(const Arguments *arguments, const PnsimSummary *summary) {
    if (option_value(arguments, OPTION_TARGET))
        return cli_fail(PNSIM_INVALID, "%s holds one run, and --target needs a study",
                        arguments->operands[0]);
    if (arguments_have_query(arguments))
        return cli_fail(PNSIM_INVALID,
                        "%s holds one run, and a query needs a study; `pnsim price --vary` "
                        "compares a run on several machines",
                        arguments->operands[0]);
    return pnsim_summary_write(summary, "", arguments_style(arguments), stdout);
}

static PnsimStatus show(const Arguments *arguments) {
    PnsimSummary *summary = NULL;
    PnsimStatus status = pnsim_summary_load(arguments->operands[0], &summary);
    if (status == PNSIM_OK)
        status = strcmp(pnsim_summary_text(summary, "kind"), "study") == 0
                     ? show_study(arguments)
                     : show_run(arguments, summary);
    pnsim_summary_destroy(summary);
    return status;
}

const Command show_command = {
    .name = "show",
    .synopsis = "FILE.h5 [--target METRIC=X] [QUERY] [--json | --csv]",
    .purpose = "Print the summary of a run or a study, or answer a query about a study.",
    .least_operands = 1,
    .most_operands = 1,
    .options = TAKES(TARGET) | TAKES_QUERY | TAKES(JSON) | TAKES(CSV),
    .main = show,
};
