#include "pnsim/price.h"
#include "cli/cli.h"

static PnsimStatus price(const Arguments *arguments) {
    PnsimTable *table = NULL;
    PnsimStatus status = pnsim_price(arguments->operands[0], arguments->values[OPTION_SET],
                                     arguments->values[OPTION_VARY], &table);
    const PnsimStyle style = arguments_style(arguments);
    if (status == PNSIM_OK)
        status = option_value(arguments, OPTION_VARY)
                     ? pnsim_table_write(table, style, stdout)
                     : pnsim_summary_write(pnsim_table_row(table, 0), "", style, stdout);
    pnsim_table_destroy(table);
    return status;
}

const Command price_command = {
    .name = "price",
    .synopsis = "{RUN.h5 | TRACE.csv} [--set KEY=VALUE]... [--vary KEY=A,B,C]... [--json | --csv]",
    .purpose = "Give the cost of a finished run, or of any tool's messages, on other machines.",
    .least_operands = 1,
    .most_operands = 1,
    .options = TAKES(SET) | TAKES(VARY) | TAKES(JSON) | TAKES(CSV),
    .main = price,
};
