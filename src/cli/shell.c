/* Reads the lines of the shell and chooses their verbs. verbs.c has what each verb does. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/progress.h"
#include "cli/verbs.h"

static PnsimStatus obey(Shell *shell, char *line) {
    static const char blanks[] = " \t\r\n";
    line += strspn(line, blanks);
    for (char *end = strchr(line, '\0'); end > line && strchr(blanks, end[-1]);)
        *--end = '\0';
    if (*line == '\0' || *line == '#')
        return PNSIM_OK;
    char *rest = line + strcspn(line, blanks);
    if (*rest)
        *rest++ = '\0';
    for (const Verb *verb = verbs; verb->name; verb++)
        if (strcmp(verb->name, line) == 0)
            return verb->obey(shell, rest + strspn(rest, blanks));
    return cli_fail(PNSIM_INVALID, "unknown command '%.40s'; `help` lists them", line);
}

/* A person can retype a bad line; a script's later lines would build on it, so it ends there. */
static PnsimStatus converse(Shell *shell) {
    const bool is_person = isatty(STDIN_FILENO);
    PnsimStatus status = PNSIM_OK;
    char *line = NULL;
    size_t room = 0;
    for (long number = 1; status == PNSIM_OK && !shell->is_done; number++) {
        if (is_person)
            printf("pnsim %lld> ", (long long)pnsim_presentations(shell->simulation));
        fflush(stdout);
        errno = 0;
        if (getline(&line, &room, stdin) < 0) {
            shell->is_done = errno != EINTR || !is_person;
            clearerr(stdin);
            fputs(is_person ? "\n" : "", stdout);
            continue;
        }
        progress_take_signal();
        status = obey(shell, line);
        progress_clear();
        if (status != PNSIM_OK && is_person && !shell->is_broken) {
            cli_report();
            status = PNSIM_OK;
        } else if (status != PNSIM_OK) {
            status = cli_fail(status, "line %ld: %s", number, cli_message());
        }
    }
    free(line);
    return status;
}

static PnsimStatus open_simulation(const Arguments *arguments, Pnsim **simulation) {
    const char *path = arguments->operands[0], *ending = strrchr(path, '.');
    if (ending && strcmp(ending, ".h5") == 0) {
        if (option_value(arguments, OPTION_SET))
            return cli_fail(PNSIM_INVALID, "--set is for a config; use `set` at the prompt");
        return pnsim_resume(path, NULL, NULL, MPI_COMM_NULL, simulation);
    }
    PnsimConfig *config = NULL;
    PnsimStatus status = arguments_config(arguments, &config);
    if (status == PNSIM_OK)
        status = pnsim_create(config, NULL, MPI_COMM_NULL, simulation);
    pnsim_config_destroy(config);
    return status;
}

static PnsimStatus run_shell(const Arguments *arguments) {
    Shell shell = {.trace_every = 1};
    PnsimStatus status = open_simulation(arguments, &shell.simulation);
    progress_catch_interrupts();
    if (status == PNSIM_OK)
        status = converse(&shell);
    pnsim_destroy(shell.simulation);
    return status;
}

const Command shell_command = {
    .name = "shell",
    .synopsis = "CONFIG|RUN.h5 [--set KEY=VALUE]...",
    .purpose =
        "Step through, inspect and change a simulation, with commands from a prompt or a pipe.",
    .least_operands = 1,
    .most_operands = 1,
    .options = TAKES(SET),
    .main = run_shell,
};
