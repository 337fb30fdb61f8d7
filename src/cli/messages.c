#include "cli/messages.h"

#include <stdarg.h>
#include <string.h>

#include "cli/progress.h"

static int own_rank;
static char own_message[CLI_MESSAGE_BYTES];

void cli_set_rank(int rank) {
    own_rank = rank;
}

bool cli_speaks(void) {
    return own_rank == 0;
}

PnsimStatus cli_fail(PnsimStatus status, const char *format, ...) {
    char message[sizeof own_message] = ""; /* an argument may be cli_message() */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(own_message, message, sizeof message);
    return status;
}

const char *cli_message(void) {
    return *own_message ? own_message : pnsim_error();
}

void cli_report(void) {
    progress_clear();
    if (cli_speaks())
        fprintf(stderr, "pnsim: %s\n", cli_message());
    *own_message = '\0';
}

void cli_notice(const char *notice, void *context) {
    (void)context;
    progress_clear();
    if (cli_speaks())
        fprintf(stderr, "pnsim: note: %s\n", notice);
}
