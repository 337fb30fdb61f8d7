/* Reads the options of a query, and prints its answer. */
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
 * Prints the answer of a table, which may be NULL, and destroys it. Passes on `status`, with which
 * the table was made. Where nothing is varied, JSON is one summary, and so is text without a query.
 */
PnsimStatus print_answer(const Arguments *arguments, PnsimStatus status, PnsimTable *table);

#endif
