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

static PnsimStatus print_only_row(const PnsimTable *table, PnsimStyle style) {
    if (pnsim_table_rows(table) == 0) {
        puts("null");
        return PNSIM_OK;
    }
    const PnsimSummary *only = pnsim_table_row(table, 0);
    return only ? pnsim_summary_write(only, "", style, stdout) : PNSIM_FAILED;
}

static PnsimStatus print_table(const Arguments *arguments, const PnsimTable *table) {
    const PnsimStyle style = arguments_style(arguments);
    const bool is_varied = strcmp(pnsim_table_heading(table, 0), "variant") == 0;
    const bool is_summary = !is_varied && (style == PNSIM_JSON || !arguments_have_query(arguments));
    PnsimQuery query;
    PnsimTable *answer = NULL;
    PnsimStatus status = arguments_query(arguments, &query);
    if (status == PNSIM_OK)
        status = pnsim_table_query(table, &query, &answer);
    if (status == PNSIM_OK)
        status =
            is_summary ? print_only_row(answer, style) : pnsim_table_write(answer, style, stdout);
    pnsim_table_destroy(answer);
    return status;
}

PnsimStatus print_answer(const Arguments *arguments, PnsimStatus status, PnsimTable *table) {
    const PnsimStatus shown = table ? print_table(arguments, table) : PNSIM_OK;
    pnsim_table_destroy(table);
    return shown != PNSIM_OK ? shown : status;
}
