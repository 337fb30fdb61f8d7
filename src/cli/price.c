#include "pnsim/price.h"
#include "cli/query.h"

static PnsimStatus price(const Arguments *arguments) {
    PnsimTable *table = NULL;
    const PnsimStatus status = pnsim_price(arguments->operands[0], arguments->values[OPTION_SET],
                                           arguments->values[OPTION_VARY], &table);
    return print_answer(arguments, status, table);
}

const Command price_command = {
    .name = "price",
    .synopsis =
        "{RUN.h5 | TRACE.csv} [--set KEY=VALUE]... [--vary KEY=A,B,C]... [QUERY] [--json | --csv]",
    .purpose = "Compute what a finished run, or a message trace, would cost on other machines.",
    .least_operands = 1,
    .most_operands = 1,
    .options = TAKES(SET) | TAKES(VARY) | TAKES_QUERY | TAKES(JSON) | TAKES(CSV),
    .main = price,
};
