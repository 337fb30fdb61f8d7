/* Works out what there is to draw, then becomes the Python program that draws it. */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/query.h"
#include "cli/resources.h"

enum { MOST_RUNS = 100 };

/* Run without arguments, the package only says whether this Python has what it needs. */
static bool can_draw(const char *python, const char *package) {
    const char *words[] = {python, "-B", package, NULL};
    posix_spawn_file_actions_t quiet;
    pid_t child;
    int status = -1;
    if (posix_spawn_file_actions_init(&quiet) != 0)
        return false;
    if (posix_spawn_file_actions_addopen(&quiet, STDERR_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
        posix_spawnp(&child, python, &quiet, NULL, (char *const *)words, environ) == 0)
        waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&quiet);
    return status == 0;
}

static const char *find_python(const char *package) {
    const char *const pythons[] = {getenv("PNSIM_PYTHON"), "python3", PNSIM_BUILD_PYTHON,
                                   "/usr/bin/python3"};
    for (size_t i = 0; i < sizeof pythons / sizeof *pythons; i++)
        if (pythons[i] && can_draw(pythons[i], package))
            return pythons[i];
    return NULL;
}

/* Returns only on failure. */
static PnsimStatus draw(const Arguments *arguments, FILE *numbers) {
    char package[PATH_MAX];
    if (!resource_find("plot", "", "", package))
        return cli_fail(PNSIM_FAILED, "the drawing code is missing: `make install` puts it in "
                                      "share/pnsim/plot, beside the program's folder");
    const char *python = find_python(package);
    if (!python)
        return cli_fail(PNSIM_FAILED,
                        "plot needs Python 3.9+ with h5py and matplotlib 3.6+: run `apt install "
                        "python3-h5py python3-matplotlib` or `pip install h5py matplotlib`, or set "
                        "PNSIM_PYTHON to a Python that has them");
    const char *chart = option_value(arguments, OPTION_CHART);
    const char *words[MOST_RUNS + 7] = {python,
                                        "-B",
                                        package,
                                        option_value(arguments, OPTION_OUTPUT),
                                        option_value(arguments, OPTION_FORCE) ? "replace" : "keep",
                                        chart ? chart : ""};
    memcpy(words + 6, arguments->operands, (size_t)arguments->operand_count * sizeof *words);
    if (lseek(fileno(numbers), 0, SEEK_SET) == 0 && dup2(fileno(numbers), STDIN_FILENO) >= 0)
        execvp(python, (char *const *)words);
    return cli_fail(PNSIM_FAILED, "cannot start %s: %s", python, strerror(errno));
}

static PnsimStatus plot(const Arguments *arguments) {
    FILE *numbers = tmpfile(); /* it has no name, so nothing is left however the command ends */
    if (!numbers)
        return cli_fail(PNSIM_FAILED, "cannot make a temporary file: %s", strerror(errno));
    PnsimQuery query;
    PnsimStatus status = arguments_query(arguments, &query);
    for (int i = 0; status == PNSIM_OK && i < arguments->operand_count; i++)
        status = pnsim_plot_check(arguments->operands[i], option_value(arguments, OPTION_OUTPUT));
    if (status == PNSIM_OK)
        status = pnsim_plot_compare(arguments->operands, arguments->operand_count,
                                    arguments->values[OPTION_TARGET],
                                    arguments_have_query(arguments) ? &query : NULL, numbers);
    if (status == PNSIM_OK)
        status = draw(arguments, numbers);
    fclose(numbers);
    return status;
}

const Command plot_command = {
    .name = "plot",
    .synopsis = "FILE.h5... -o REPORT.html [--figure NAME] [--target METRIC=X] [QUERY] [--force]",
    .purpose = "Draw runs or a study: a report, or one chart as .png, .svg, .pdf or .csv.",
    .least_operands = 1,
    .most_operands = MOST_RUNS,
    .options = TAKES(OUTPUT) | TAKES(CHART) | TAKES(TARGET) | TAKES_QUERY | TAKES(FORCE),
    .required = TAKES(OUTPUT),
    .main = plot,
};
