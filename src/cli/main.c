#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "cli/cli.h"
#include "cli/progress.h"
#include "cli/resources.h"

static const Command *const commands[] = {&run_command,      &sweep_command, &estimate_command,
                                          &optimize_command, &price_command, &show_command,
                                          &plot_command,     &apply_command, &export_command,
                                          &shell_command,    &keys_command,  NULL};

static void print_help(void) {
    puts("pnsim simulates an array of processor nodes that trains neural networks, and counts\n"
         "what that costs in messages, cycles and energy.\n");
    for (const Command *const *command = commands; *command; command++)
        printf("  pnsim %s %s\n      %s\n", (*command)->name, (*command)->synopsis,
               (*command)->purpose);
    char examples[PATH_MAX];
    if (resource_find("configs", "", "", examples))
        printf("\nA CONFIG is a YAML file, or the name of an example, such as lwta-band, in %s.",
               examples);
    puts("\nA QUERY is any of --baseline, --where, --best-over, --pareto, --sort, --top and "
         "--columns.\n"
         "The commands run, sweep, optimize and apply also work under mpirun.\n"
         "`pnsim COMMAND --help` explains a command's options.\n\n"
         "Exit status:\n"
         "  0  done\n"
         "  1  failed, for example because memory or disk space ran out\n"
         "  2  the command line, the config or the data is invalid\n"
         "  3  stopped early, with a checkpoint that --resume continues");
}

/* Leaves every rank with the same command, or with a failure. `usage` is how its parsing went. */
static PnsimStatus join_ranks(const char *name, PnsimStatus usage) {
    char asked[CLI_MESSAGE_BYTES + 16];
    snprintf(asked, sizeof asked, "invalid (%s)", cli_message());
    int rank = 0;
    PnsimStatus status = pnsim_join_tasks(&rank);
    cli_set_rank(rank);
    if (status == PNSIM_OK)
        status = pnsim_same_text("the command", usage == PNSIM_OK ? name : asked, pnsim_world());
    return status == PNSIM_OK ? usage : cli_fail(status, "%s", pnsim_error());
}

static PnsimStatus run_named(const Command *command, int count, char **words) {
    Arguments arguments;
    bool wants_help = false;
    PnsimStatus status = arguments_parse(command, count, words, &arguments, &wants_help);
    if (command->options & (TAKES(RESUME) | TAKES(BUDGET))) /* a signal asks for the work so far */
        progress_catch_signals();
    if (command_uses_mpi(command) && !wants_help && !option_value(&arguments, OPTION_NO_MPI))
        status = join_ranks(command->name, status);
    if (status == PNSIM_OK && !wants_help)
        status = command->main(&arguments);
    else if (status == PNSIM_OK)
        arguments_describe(command);
    arguments_free(&arguments);
    return status;
}

static PnsimStatus run_unnamed(const char *word) {
    if (strcmp(word, "--version") == 0)
        printf("pnsim %s\n", pnsim_version());
    else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0)
        print_help();
    else if (*word)
        return cli_fail(PNSIM_INVALID, "unknown command '%s'; `pnsim --help` lists them", word);
    else
        return cli_fail(PNSIM_INVALID, "a command is missing; `pnsim --help` lists them");
    return PNSIM_OK;
}

enum { STACK_BYTES = 1 << 21 };

/* Under `ulimit -v`, a stack that must grow once the heap is full ends the process in silence. */
static void reserve_stack(void) {
    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) != 0)
        return;
    const size_t bytes = stack.rlim_cur / 2 < STACK_BYTES ? stack.rlim_cur / 2 : STACK_BYTES;
    void *room = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room != MAP_FAILED && munmap(room, bytes) == 0)
        *(volatile char *)alloca(bytes) = 0;
}

int main(int count, char **words) {
    const char *name = count > 1 ? words[1] : "";
    const Command *const *command = commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;

    reserve_stack();
    signal(SIGXFSZ, SIG_IGN); /* past `ulimit -f`, a write then fails like any other */
    /* HDF5 1.10 locks a virtual dataset's sources, whatever it is asked. */
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", false);
    pnsim_on_notice(cli_notice, NULL);
    PnsimStatus status = *command ? run_named(*command, count - 1, words + 1) : run_unnamed(name);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == PNSIM_OK)
        status = cli_fail(PNSIM_FAILED, "cannot write the output: %s", strerror(errno));
    if (status != PNSIM_OK)
        cli_report();
    pnsim_end_mpi();
    /* After a failed write, HDF5 1.10 crashes in its exit handler. */
    if (status == PNSIM_FAILED)
        _Exit(status);
    return status;
}
