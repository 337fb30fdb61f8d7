/* A trace names its machine's layout in comment lines, such as "# machine.pns: 64". */
#ifndef PRICE_TRACE_LAYOUT_H
#define PRICE_TRACE_LAYOUT_H

#include "config/config.h"

/* `config` has its derived keys. */
Status trace_layout_write(const Config *config, Arena *scratch, FILE *file);

/* `lines` are the file's, from its first. Those that name no `machine` key are passed over. */
Status trace_layout_read(const char *path, TextList lines, Config *layout);

/* Takes out of `config`, which is `layout` with options, what no longer fits their machine. */
Status trace_layout_yield(const Config *layout, Config *config);

#endif
