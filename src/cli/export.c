#include <stdlib.h>

#include "cli/cli.h"
#include "pnsim/price.h"

static PnsimStatus read_presentations(const char *text, int64_t *count) {
    char *end;
    const double number = strtod(text, &end);
    *count = number >= 1 && number <= 1e18 ? (int64_t)number : 0;
    if (*end || *count == 0 || (double)*count != number)
        return cli_fail(PNSIM_INVALID,
                        "--presentations: expected a whole number from 1 up, not '%.80s'", text);
    return PNSIM_OK;
}

static PnsimStatus export_run(const Arguments *arguments) {
    const char *run = arguments->operands[0], *path = option_value(arguments, OPTION_OUTPUT);
    const char *limit = option_value(arguments, OPTION_PRESENTATIONS);
    const bool force = option_value(arguments, OPTION_FORCE);
    const bool verilog = option_value(arguments, OPTION_VERILOG);
    if (option_value(arguments, OPTION_SET) && !verilog)
        return cli_fail(PNSIM_INVALID, "--set needs --verilog");
    if (!option_value(arguments, OPTION_MESSAGES))
        return limit     ? cli_fail(PNSIM_INVALID, "--presentations needs --messages")
               : verilog ? pnsim_export_verilog(run, arguments->values[OPTION_SET], path, force)
                         : pnsim_export(run, path, force);
    if (verilog)
        return cli_fail(PNSIM_INVALID, "give --messages or --verilog, not both");
    int64_t presentations = 0;
    const PnsimStatus status = limit ? read_presentations(limit, &presentations) : PNSIM_OK;
    return status == PNSIM_OK ? pnsim_export_messages(run, path, presentations, force) : status;
}

const Command export_command = {
    .name = "export",
    .synopsis = "RUN.h5 -o FILE.{csv,npy,cod,hex}|DIR [--messages [--presentations N]|--verilog "
                "[--set KEY=PATH]...] [--force]",
    .purpose = "Write a run's weights, its message trace, or its machine as Verilog.",
    .least_operands = 1,
    .most_operands = 1,
    .options = TAKES(OUTPUT) | TAKES(MESSAGES) | TAKES(VERILOG) | TAKES(SET) |
               TAKES(PRESENTATIONS) | TAKES(FORCE),
    .required = TAKES(OUTPUT),
    .main = export_run,
};
