/* The pnsim command has one file per subcommand, and uses the public API alone. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "cli/messages.h"
#include "pnsim/pnsim.h"
#include "pnsim/same_job.h"

typedef enum {
    OPTION_OUTPUT,
    OPTION_SET,
    OPTION_VARY,
    OPTION_SEEDS,
    OPTION_GROUP,
    OPTION_BUDGET,
    OPTION_CHART,
    OPTION_MESSAGES,
    OPTION_VERILOG,
    OPTION_PRESENTATIONS,
    OPTION_TARGET,
    OPTION_BASELINE,
    OPTION_WHERE,
    OPTION_BEST_OVER,
    OPTION_PARETO,
    OPTION_SORT,
    OPTION_TOP,
    OPTION_COLUMNS,
    OPTION_FORCE,
    OPTION_RESUME,
    OPTION_NO_MPI,
    OPTION_JSON,
    OPTION_CSV,
    OPTION_MARKDOWN,
    OPTION_COUNT,
} Option;

#define TAKES(option) (1U << OPTION_##option)

typedef struct {
    const char *const *operands; /* then NULL */
    int operand_count;
    /* Each option's values in order, then NULL. A flag's value is "". */
    const char **values[OPTION_COUNT];
} Arguments;

typedef struct {
    const char *name, *synopsis, *purpose;
    int least_operands, most_operands;
    unsigned options, required; /* sets of TAKES() */
    PnsimStatus (*main)(const Arguments *arguments);
} Command;

/* Such a command joins the other tasks of its launch. */
static inline bool command_uses_mpi(const Command *command) {
    return command->options & TAKES(NO_MPI);
}

extern const Command run_command, sweep_command, estimate_command, optimize_command, price_command,
    show_command, apply_command, export_command, plot_command, shell_command, keys_command;

/* Without its dashes. */
const char *option_name(Option option);

/* The option's last value, or NULL. */
const char *option_value(const Arguments *arguments, Option option);

/* Its value as a whole number from 1 up. Leaves `count` alone without the option. */
PnsimStatus option_count(const Arguments *arguments, Option option, int64_t *count);

/* The same, but collective, so that all ranks fail together. */
PnsimStatus option_same_count(const Arguments *arguments, Option option, int64_t *count);

/* Whatever its status, the options that it knows have their values. */
PnsimStatus arguments_parse(const Command *command, int count, char **words, Arguments *arguments,
                            bool *wants_help);
void arguments_free(Arguments *arguments);
void arguments_describe(const Command *command);

/* The first operand as a config, with each --set applied. */
PnsimStatus arguments_config(const Arguments *arguments, PnsimConfig **config);
/* What --json and --csv ask for. */
PnsimStyle arguments_style(const Arguments *arguments);
/* The job that -o, --force and --resume describe, with a progress line and an ear for signals. */
PnsimJob arguments_job(const Arguments *arguments, const char *unit);

#endif
