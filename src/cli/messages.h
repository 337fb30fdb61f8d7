/* Writes failures and notices to the standard error. */
#ifndef CLI_MESSAGES_H
#define CLI_MESSAGES_H

#include <stdbool.h>

#include "pnsim/status.h"

enum { CLI_MESSAGE_BYTES = 1024 };

void cli_set_rank(int rank);

/* False on all ranks but 0, which speaks for them. */
bool cli_speaks(void);

/* Fails with the command's own message, in place of pnsim_error(). */
PnsimStatus cli_fail(PnsimStatus status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
const char *cli_message(void);

/* Prints the latest failure on rank 0, as "pnsim: ...". */
void cli_report(void);

/* A handler for pnsim_on_notice. */
void cli_notice(const char *notice, void *context);

#endif
