#include <string.h>

#include "cli/cli.h"

static const char markdown_head[] =
    "# Config keys\n\n"
    "`pnsim keys --markdown` writes this page from the table that parses configs.\n"
    "[Configs](configs.md) explains the syntax.\n\n"
    "The column **Changes** says what a key can affect:\n\n"
    "- `learning`: the weights, and so everything else too.\n"
    "- `price`: only the simulated traffic and cost, with\n"
    "  [two exceptions](commands.md#what-results-depend-on).\n"
    "- `host`: only what is recorded, and how fast pnsim runs.\n\n"
    "A `live` key can be changed during a run, from the shell or the library.\n";

static void print_entry(const PnsimKey *key) {
    printf("%s\n    %s\n    Takes %s.\n    Default: %s. Changes: %s%s.\n", key->name, key->meaning,
           key->accepts, key->fallback ? key->fallback : key->derived, key->changes,
           key->live ? "; live" : "");
}

static void print_row(const PnsimKey *key, const char *previous) {
    const int length = strchr(key->name, '.') ? (int)strcspn(key->name, ".") : 0;
    if (!previous || strncmp(key->name, previous, (size_t)length) != 0)
        printf("\n## %.*s%s\n\n| Key | Meaning | Takes | Default | Changes |\n"
               "| --- | --- | --- | --- | --- |\n",
               length, key->name, length ? "" : "The run");
    const char *quote = key->fallback ? "`" : "";
    printf("| `%s` | %s | %s | %s%s%s | %s%s |\n", key->name, key->meaning, key->accepts, quote,
           key->fallback ? key->fallback : key->derived, quote, key->changes,
           key->live ? ", live" : "");
}

static PnsimStatus keys(const Arguments *arguments) {
    const char *prefix = arguments->operands[0] ? arguments->operands[0] : "", *previous = NULL;
    const bool as_markdown = option_value(arguments, OPTION_MARKDOWN);
    if (as_markdown)
        fputs(markdown_head, stdout);
    PnsimKey key;
    for (int index = 0; pnsim_key(index, &key); index++) {
        if (strncmp(key.name, prefix, strlen(prefix)) != 0)
            continue;
        if (as_markdown)
            print_row(&key, previous);
        else
            print_entry(&key);
        previous = key.name;
    }
    return previous ? PNSIM_OK : cli_fail(PNSIM_INVALID, "no key begins with '%s'", prefix);
}

const Command keys_command = {
    .name = "keys",
    .synopsis = "[PREFIX] [--markdown]",
    .purpose = "List the config keys, with their types, defaults and meanings.",
    .most_operands = 1,
    .options = TAKES(MARKDOWN),
    .main = keys,
};
