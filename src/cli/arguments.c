#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "cli/progress.h"
#include "cli/resources.h"

static const struct {
    const char *name, *value, *meaning;
} options[OPTION_COUNT] = {
    [OPTION_OUTPUT] = {"output", "FILE", "write to this file; -o is the short form"},
    [OPTION_SET] = {"set", "KEY=VALUE", "set a config key to a YAML value; may be repeated"},
    [OPTION_VARY] = {"vary", "KEY=A,B,C",
                     "try each value of a list, or of a range such as 1..64*2; may be repeated"},
    [OPTION_SEEDS] = {"seeds", "N", "run each variant with N seeds"},
    [OPTION_GROUP] = {"group", "N", "use N MPI ranks per run, for large networks"},
    [OPTION_BUDGET] = {"budget", "N",
                       "make at most N estimates for each combination of learning keys"},
    [OPTION_CHART] = {"figure", "NAME", "draw only this chart"},
    [OPTION_MESSAGES] = {"messages", NULL, "write the run's message trace instead of its weights"},
    [OPTION_VERILOG] = {"verilog", NULL, "write the run's machine as a folder of Verilog"},
    [OPTION_PRESENTATIONS] = {"presentations", "N",
                              "limit the message trace to the first N presentations"},
    [OPTION_TARGET] = {"target", "METRIC=X",
                       "show the cost of reaching this quality, such as accuracy=0.8"},
    [OPTION_BASELINE] = {"baseline", "VARIANT",
                         "compare each variant with this one, such as machine.pns=1"},
    [OPTION_WHERE] = {"where", "CONDITION",
                      "keep the variants that meet the condition; may be repeated"},
    [OPTION_BEST_OVER] = {"best-over", "KEY",
                          "among variants that differ only in KEY, keep the best by --sort"},
    [OPTION_PARETO] = {"pareto", "A,B", "keep the Pareto front of two or more figures"},
    [OPTION_SORT] = {"sort", "FIGURE",
                     "sort with the best first; add :min or :max to say which is best"},
    [OPTION_TOP] = {"top", "N", "keep the first N variants"},
    [OPTION_COLUMNS] = {"columns", "A,B", "print only these figures"},
    [OPTION_FORCE] = {"force", NULL, "replace the output file if it exists"},
    [OPTION_RESUME] = {"resume", NULL, "continue from the output file if it exists"},
    [OPTION_NO_MPI] = {"no-mpi", NULL, "run as an independent process, even under mpirun or srun"},
    [OPTION_JSON] = {"json", NULL, "print JSON"},
    [OPTION_CSV] = {"csv", NULL, "print CSV"},
    [OPTION_MARKDOWN] = {"markdown", NULL, "print the keys as Markdown tables"},
};

enum { FIRST_CODE = 256 }; /* getopt's code for option 0: beyond every letter */

const char *option_name(Option option) {
    return options[option].name;
}

const char *option_value(const Arguments *arguments, Option option) {
    const char *last = NULL;
    for (const char **value = arguments->values[option]; value && *value; value++)
        last = *value;
    return last;
}

PnsimStatus option_count(const Arguments *arguments, Option option, int64_t *count) {
    const char *text = option_value(arguments, option);
    if (!text)
        return PNSIM_OK;
    char *end;
    *count = strtoll(text, &end, 10);
    if (*end || *count < 1)
        return cli_fail(PNSIM_INVALID, "--%s: expected a whole number from 1 up, not '%.80s'",
                        options[option].name, text);
    return PNSIM_OK;
}

PnsimStatus option_same_count(const Arguments *arguments, Option option, int64_t *count) {
    char name[32];
    snprintf(name, sizeof name, "--%s", options[option].name);
    const PnsimStatus status =
        pnsim_same_text(name, option_value(arguments, option), pnsim_world());
    return status == PNSIM_OK ? option_count(arguments, option, count) : status;
}

static PnsimStatus misuse(const Command *command, const char *complaint, const char *word) {
    return cli_fail(PNSIM_INVALID, "%s%s; usage: pnsim %s %s", complaint, word, command->name,
                    command->synopsis);
}

static PnsimStatus read_options(const Command *command, int count, char **words,
                                Arguments *arguments, bool *wants_help) {
    struct option known[OPTION_COUNT + 2] = {{"help", no_argument, NULL, 'h'}};
    int known_count = 1, used[OPTION_COUNT] = {0};
    for (int option = 0; option < OPTION_COUNT; option++)
        if (command->options & 1U << option)
            known[known_count++] = (struct option){
                options[option].name, options[option].value != NULL, NULL, FIRST_CODE + option};
    const char *letters = command->options & TAKES(OUTPUT) ? ":ho:" : ":h";
    PnsimStatus status = PNSIM_OK; /* a mistake must not hide a later --no-mpi */
    for (int code; (code = getopt_long(count, words, letters, known, NULL)) != -1;) {
        const char letter[] = {'-', (char)optopt, '\0'};
        const int option = code == 'o' ? OPTION_OUTPUT : code - FIRST_CODE;
        if (option >= 0)
            arguments->values[option][used[option]++] = optarg ? optarg : "";
        else if (code == 'h')
            *wants_help = true;
        else if (status == PNSIM_OK && code == ':')
            status = misuse(command, "a value must follow ", words[optind - 1]);
        else if (status == PNSIM_OK)
            status = misuse(command, "unknown option ",
                            optopt > 0 && optopt < FIRST_CODE ? letter : words[optind - 1]);
    }
    return status;
}

PnsimStatus arguments_parse(const Command *command, int count, char **words, Arguments *arguments,
                            bool *wants_help) {
    const char **room = calloc((size_t)count * OPTION_COUNT, sizeof *room);
    *arguments = (Arguments){0};
    if (!room)
        return cli_fail(PNSIM_FAILED, "out of memory");
    for (int option = 0; option < OPTION_COUNT; option++)
        arguments->values[option] = room + (size_t)option * count;
    const PnsimStatus status = read_options(command, count, words, arguments, wants_help);
    if (status != PNSIM_OK || *wants_help)
        return status;

    if (count - optind > command->most_operands)
        return misuse(command, "unexpected argument ", words[optind + command->most_operands]);
    if (count - optind < command->least_operands)
        return misuse(command, "a file name is missing", "");
    arguments->operands = (const char *const *)words + optind;
    arguments->operand_count = count - optind;
    for (int option = 0; option < OPTION_COUNT; option++)
        if (command->required & 1U << option && !option_value(arguments, option))
            return misuse(command, "missing --", options[option].name);
    if (option_value(arguments, OPTION_JSON) && option_value(arguments, OPTION_CSV))
        return misuse(command, "give --json or --csv, not both", "");
    return PNSIM_OK;
}

void arguments_free(Arguments *arguments) {
    free(arguments->values[0]);
}

void arguments_describe(const Command *command) {
    printf("usage: %spnsim %s %s\n\n%s\n\n", command_uses_mpi(command) ? "[mpirun -n N] " : "",
           command->name, command->synopsis, command->purpose);
    for (int option = 0; option < OPTION_COUNT; option++)
        if (command->options & 1U << option)
            printf("  --%s %-*s  %s\n", options[option].name,
                   15 - (int)strlen(options[option].name),
                   options[option].value ? options[option].value : "", options[option].meaning);
}

PnsimStatus arguments_config(const Arguments *arguments, PnsimConfig **config) {
    char example[PATH_MAX];
    PnsimStatus status =
        pnsim_config_create(resource_config(arguments->operands[0], example), config);
    for (const char **set = arguments->values[OPTION_SET]; *set && status == PNSIM_OK; set++)
        status = pnsim_config_set(*config, *set, "--set");
    return status;
}

PnsimStyle arguments_style(const Arguments *arguments) {
    return option_value(arguments, OPTION_JSON)  ? PNSIM_JSON
           : option_value(arguments, OPTION_CSV) ? PNSIM_CSV
                                                 : PNSIM_TEXT;
}

PnsimJob arguments_job(const Arguments *arguments, const char *unit) {
    return (PnsimJob){.output = option_value(arguments, OPTION_OUTPUT),
                      .force = option_value(arguments, OPTION_FORCE),
                      .resume = option_value(arguments, OPTION_RESUME),
                      .watcher = progress_watcher(unit, cli_speaks())};
}
