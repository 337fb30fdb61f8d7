#include "cli/query.h"

#include <string.h>

bool arguments_have_query(const Arguments *arguments) {
    for (int option = 0; option < OPTION_COUNT; option++)
        if (TAKES_QUERY & 1U << option && option_value(arguments, option))
            return true;
    return false;
}

PnsimStatus arguments_query(const Arguments *arguments, PnsimQuery *query) {
    for (int option = 0; option < OPTION_COUNT; option++)
        if (TAKES_QUERY & ~TAKES(WHERE) & 1U << option && arguments->values[option][0] &&
            arguments->values[option][1])
            return cli_fail(
                PNSIM_INVALID,
                "--%s is given twice; of a query's options, only --where may be repeated",
                option_name(option));
    *query = (PnsimQuery){.baseline = option_value(arguments, OPTION_BASELINE),
                          .where = arguments->values[OPTION_WHERE],
                          .best_over = option_value(arguments, OPTION_BEST_OVER),
                          .pareto = option_value(arguments, OPTION_PARETO),
                          .sort = option_value(arguments, OPTION_SORT),
                          .columns = option_value(arguments, OPTION_COLUMNS)};
    return option_count(arguments, OPTION_TOP, &query->top);
}

PnsimStatus print_answer(const Arguments *arguments, const PnsimTable *table) {
    if (!arguments_have_query(arguments) && strcmp(pnsim_table_heading(table, 0), "variant") != 0) {
        const PnsimSummary *only = pnsim_table_row(table, 0);
        return only ? pnsim_summary_write(only, "", arguments_style(arguments), stdout)
                    : PNSIM_FAILED;
    }
    PnsimQuery query;
    PnsimTable *answer = NULL;
    PnsimStatus status = arguments_query(arguments, &query);
    if (status == PNSIM_OK)
        status = pnsim_table_query(table, &query, &answer);
    if (status == PNSIM_OK)
        status = pnsim_table_write(answer, arguments_style(arguments), stdout);
    pnsim_table_destroy(answer);
    return status;
}
