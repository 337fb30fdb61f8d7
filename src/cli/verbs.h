/* The verbs are the commands of `pnsim shell`. */
#ifndef CLI_VERBS_H
#define CLI_VERBS_H

#include "cli/cli.h"

enum { SHELL_WORD_BYTES = 128 };

typedef struct {
    Pnsim *simulation;
    char traced[SHELL_WORD_BYTES]; /* "" for nothing */
    int64_t trace_every;
    bool is_done;
    bool is_broken; /* training failed, so the simulation cannot go on */
} Shell;

typedef struct {
    const char *name, *operands, *purpose;
    PnsimStatus (*obey)(Shell *shell, const char *operands);
} Verb;

/* Ends with a NULL name. */
extern const Verb verbs[];

#endif
