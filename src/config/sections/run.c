#include "config/config.h"

const char *const rounding_words[] = {"truncate", "nearest", "floor", "stochastic", NULL};

const Key run_keys[] = {
    {KEY(model, KEY_CHOICE, CHANGES_LEARNING), .fallback = "kohonen",
     .words = WORDS("kohonen", "backprop", "category"), .meaning = "The kind of network to train."},
    {KEY(seed, KEY_INTEGER, CHANGES_LEARNING), .fallback = "1", .most = 0x1p53,
     .meaning = "The seed of the random numbers for generated data, the order of rows, the first "
                "weights and noise."},
    {KEY(presentations, KEY_INTEGER, CHANGES_LEARNING),
     .derived = "chosen from the data and the network", .most = MOST_PRESENTATIONS,
     .meaning = "The largest number of presentations. In one presentation, the network is shown "
                "one row of data."},
    {0},
};

const Key host_keys[] = {
    {KEY(record.checkpoint_seconds, KEY_REAL, CHANGES_HOST), .fallback = "600", .most = 1e9,
     .per_launch = true,
     .meaning = "The seconds between checkpoints. With 0, only a signal causes a checkpoint."},
    {KEY(record.trace_every, KEY_INTEGER, CHANGES_HOST), .derived = "about 100 rows per run",
     .least = 1, .most = MOST_PRESENTATIONS,
     .meaning = "The number of presentations between rows of /trace in the result file."},
    {KEY(record.evaluate_every, KEY_INTEGER, CHANGES_HOST), .fallback = "0",
     .most = MOST_PRESENTATIONS,
     .meaning = "The number of presentations between full evaluations of the metrics. With 0, they "
                "are evaluated only at the end."},
    {KEY(record.snapshots, KEY_INTEGERS, CHANGES_HOST), .fallback = "[]",
     .most = MOST_PRESENTATIONS,
     .meaning = "The presentation counts at which to save a snapshot of the weights."},
    {KEY(record.snapshot_every, KEY_INTEGER, CHANGES_HOST), .fallback = "0",
     .most = MOST_PRESENTATIONS,
     .meaning = "The number of presentations between regular snapshots. 0 turns them off."},
    {KEY(record.sample_rows, KEY_INTEGER, CHANGES_HOST), .need = NEED_MAP, .fallback = "0",
     .most = 1e5,
     .meaning = "The number of training rows that a map's result file keeps, and its figure shows. "
                "Anyone who gets the file or the report can then see them."},
    {KEY(record.winners, KEY_BOOLEAN, CHANGES_HOST), .need = NEED_MAP, .fallback = "false",
     .meaning = "Whether to save a map's input and winner at every presentation, for a hardware "
                "test bench."},
    {KEY(host.transport, KEY_CHOICE, CHANGES_HOST), .need = NEED_MAP, .fallback = "auto",
     .words = WORDS("auto", "faithful", "collective"), .per_launch = true,
     .meaning = "How the MPI ranks agree on a map's winner. `faithful` sends the messages of the "
                "simulated search, and `collective` uses one reduction. `auto` is `faithful` only "
                "if machine.pns is unset. A shortlist always uses a reduction."},
    {KEY(host.isa, KEY_CHOICE, CHANGES_HOST), .fallback = "auto",
     .words = WORDS("auto", "plain", "baseline", "avx2", "avx512", "avx512icl"), .per_launch = true,
     .meaning = "The host's instruction set for the arithmetic. `plain` uses simple loops, and "
                "`baseline` is SSE2 or NEON. `avx512icl` adds the VNNI and VPOPCNTDQ instructions "
                "of Ice Lake and Zen 4."},
    {0},
};
