#include "cli/verbs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/progress.h"

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* An empty text leaves `count` as it is. */
static PnsimStatus read_count(const char *text, int64_t *count) {
    char *end;
    const double number = strtod(text, &end);
    if (!*text)
        return PNSIM_OK;
    if (*end || !(number >= 0 && number <= 1e15) || number != (double)(int64_t)number)
        return cli_fail(PNSIM_INVALID, "expected a whole number, not '%.40s'", text);
    *count = (int64_t)number;
    return PNSIM_OK;
}

/* Copies the first word, and returns what follows it. */
static const char *take_word(const char *text, char word[SHELL_WORD_BYTES]) {
    const size_t length = strcspn(text, " \t");
    snprintf(word, SHELL_WORD_BYTES, "%.*s", (int)length, text);
    return text + length + strspn(text + length, " \t");
}

static PnsimStatus show(Shell *shell, const char *figure) {
    PnsimSummary *summary = NULL;
    PnsimStatus status =
        pnsim_summary(shell->simulation, !*figure || starts_with(figure, "metrics"), &summary);
    if (status == PNSIM_OK)
        status = pnsim_summary_write(summary, figure, *figure ? PNSIM_TEXT : PNSIM_BRIEF, stdout);
    pnsim_summary_destroy(summary);
    return status;
}

static PnsimStatus print_row(Shell *shell, const char *array, int64_t row) {
    int64_t rows, columns;
    PnsimStatus status = pnsim_shape(shell->simulation, array, &rows, &columns);
    if (status != PNSIM_OK)
        return status;
    double *values = calloc((size_t)columns, sizeof *values);
    if (!values)
        return cli_fail(PNSIM_FAILED, "out of memory");
    status = pnsim_read(shell->simulation, array, row, 1, values);
    for (int64_t column = 0; status == PNSIM_OK && column < columns; column++)
        printf("%.9g%c", values[column], column + 1 < columns ? ' ' : '\n');
    free(values);
    return status;
}

/* "NODE", or "LAYER NODE" as in "layer2 5". */
static PnsimStatus weights(Shell *shell, const char *operands) {
    char name[SHELL_WORD_BYTES], array[2 * SHELL_WORD_BYTES];
    const char *number = take_word(operands, name);
    const char *const *arrays;
    int64_t node = 0;
    if (!*name)
        return cli_fail(PNSIM_INVALID, "usage: weights [LAYER] NODE");
    snprintf(array, sizeof array, "weights/%s", name);
    PnsimStatus status = pnsim_weight_arrays(shell->simulation, &arrays);
    if (status == PNSIM_OK)
        status = read_count(*number ? number : name, &node);
    return status == PNSIM_OK ? print_row(shell, *number ? array : *arrays, node) : status;
}

static PnsimStatus print_traced(Shell *shell) {
    printf("%lld  ", (long long)pnsim_presentations(shell->simulation));
    return starts_with(shell->traced, "weights ")
               ? weights(shell, shell->traced + strlen("weights "))
               : show(shell, shell->traced);
}

static PnsimStatus advance(Shell *shell, int64_t until) {
    const PnsimWatcher watcher = progress_watcher("presentations", cli_speaks());
    Pnsim *simulation = shell->simulation;
    PnsimStatus status = PNSIM_OK;
    while (status == PNSIM_OK && !pnsim_is_over(simulation) &&
           pnsim_presentations(simulation) < until && !progress_take_signal()) {
        const int64_t now = pnsim_presentations(simulation);
        const int64_t to_trace = shell->trace_every - now % shell->trace_every;
        const bool traces = *shell->traced && to_trace <= until - now;
        status = pnsim_step(simulation, traces ? to_trace : until - now, &watcher);
        shell->is_broken = status != PNSIM_OK;
        progress_clear();
        if (status == PNSIM_OK && traces)
            status = print_traced(shell);
    }
    if (status == PNSIM_OK)
        printf("at presentation %lld%s\n", (long long)pnsim_presentations(simulation),
               pnsim_is_over(simulation) ? ", the end of the run" : "");
    return status;
}

static PnsimStatus step(Shell *shell, const char *operands) {
    int64_t count = 1;
    const PnsimStatus status = read_count(operands, &count);
    return status == PNSIM_OK ? advance(shell, pnsim_presentations(shell->simulation) + count)
                              : status;
}

static PnsimStatus run(Shell *shell, const char *operands) {
    int64_t until = INT64_MAX;
    const PnsimStatus status = read_count(operands, &until);
    if (status == PNSIM_OK && until < pnsim_presentations(shell->simulation))
        return cli_fail(PNSIM_INVALID, "presentation %s has already passed", operands);
    return status == PNSIM_OK ? advance(shell, until) : status;
}

static PnsimStatus trace(Shell *shell, const char *operands) {
    Shell trial = {.simulation = shell->simulation, .trace_every = 1};
    char *every = NULL;
    PnsimStatus status = PNSIM_OK;
    if (strcmp(operands, "off") != 0) {
        snprintf(trial.traced, sizeof trial.traced, "%s", operands);
        every = strstr(trial.traced, " every ");
    }
    if (every) {
        *every = '\0';
        status = read_count(every + strlen(" every "), &trial.trace_every);
    }
    if (status == PNSIM_OK && (!*operands || trial.trace_every == 0))
        status = cli_fail(PNSIM_INVALID, "usage: trace VALUE [every N], or trace off");
    if (status == PNSIM_OK && *trial.traced)
        status = print_traced(&trial);
    if (status == PNSIM_OK)
        *shell = trial;
    return status;
}

static PnsimStatus set(Shell *shell, const char *operands) {
    char key[SHELL_WORD_BYTES], *assignment;
    const char *value = take_word(operands, key);
    if (strchr(operands, '=') || !*value)
        return pnsim_set(shell->simulation, operands);
    if (asprintf(&assignment, "%s=%s", key, value) < 0)
        return cli_fail(PNSIM_FAILED, "out of memory");
    const PnsimStatus status = pnsim_set(shell->simulation, assignment);
    free(assignment);
    return status;
}

static PnsimStatus save(Shell *shell, const char *operands) {
    const bool force = starts_with(operands, "--force ");
    const char *path = force ? operands + strlen("--force ") : operands;
    if (!*path || strstr(path, "--force"))
        return cli_fail(PNSIM_INVALID, "usage: save [--force] FILE");
    if (!force && access(path, F_OK) == 0)
        return cli_fail(PNSIM_INVALID, "%s exists: `save --force FILE` replaces it", path);
    return pnsim_save(shell->simulation, path);
}

static PnsimStatus metrics(Shell *shell, const char *operands) {
    (void)operands;
    return show(shell, "metrics");
}

static PnsimStatus traffic(Shell *shell, const char *operands) {
    (void)operands;
    return show(shell, "traffic");
}

static PnsimStatus quit(Shell *shell, const char *operands) {
    (void)operands;
    shell->is_done = true;
    return PNSIM_OK;
}

static PnsimStatus help(Shell *shell, const char *operands) {
    (void)shell, (void)operands;
    for (const Verb *verb = verbs; verb->name; verb++)
        printf("  %-8s %-16s %s\n", verb->name, verb->operands, verb->purpose);
    return PNSIM_OK;
}

const Verb verbs[] = {
    {"step", "[N]", "train on the next N rows; N is 1 by default", step},
    {"run", "[PRESENTATION]", "train up to that presentation, or to the end; Ctrl-C stops", run},
    {"metrics", "", "evaluate the network now", metrics},
    {"traffic", "", "print the counts of simulated messages so far", traffic},
    {"show", "[FIGURE]", "print the summary, or a part such as cost or cost.cycles", show},
    {"weights", "[LAYER] NODE", "print a node's raw weights: `weights 3`, `weights layer2 3`",
     weights},
    {"set", "KEY=VALUE", "change a key that `pnsim keys` marks as live", set},
    {"trace", "VALUE [every N]",
     "print a FIGURE or `weights NODE` during training; `trace off` ends it", trace},
    {"save", "[--force] FILE", "write a result file, which can be resumed", save},
    {"help", "", "print this list", help},
    {"quit", "", "leave without saving; Ctrl-D does the same", quit},
    {0},
};
