/* The options that put a query to a table of variants. */
#ifndef CLI_QUERY_H
#define CLI_QUERY_H

#include "cli/cli.h"
#include "pnsim/table.h"

#define TAKES_QUERY                                                                    \
    (TAKES(BASELINE) | TAKES(WHERE) | TAKES(BEST_OVER) | TAKES(PARETO) | TAKES(SORT) | \
     TAKES(TOP) | TAKES(COLUMNS))

bool arguments_have_query(const Arguments *arguments);

/* The query points into the arguments. */
PnsimStatus arguments_query(const Arguments *arguments, PnsimQuery *query);

/*
 * Prints the table's answer to the query, in the style that was asked for. Without a query, a table
 * in which nothing is varied is printed as one summary.
 */
PnsimStatus print_answer(const Arguments *arguments, const PnsimTable *table);

#endif
