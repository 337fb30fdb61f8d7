#include "config/config.h"

const char *const rounding_words[] = {"truncate", "nearest", "floor", "stochastic", NULL};

const Key run_keys[] = {
    {KEY(model, KEY_CHOICE, CHANGES_LEARNING), .fallback = "kohonen",
     .words = WORDS("kohonen", "backprop", "category"), .meaning = "The network to train."},
    {KEY(seed, KEY_INTEGER, CHANGES_LEARNING), .fallback = "1", .most = 0x1p53,
     .meaning = "Decides every random number: generated data, order, first weights, noise."},
    {KEY(presentations, KEY_INTEGER, CHANGES_LEARNING), .derived = "from the data and the network",
     .most = MOST_PRESENTATIONS, .meaning = "The most rows to present."},
    {0},
};

const Key host_keys[] = {
    {KEY(record.checkpoint_seconds, KEY_REAL, CHANGES_HOST), .fallback = "600", .most = 1e9,
     .per_launch = true, .meaning = "Seconds between checkpoints; 0 writes one only on a signal."},
    {KEY(record.trace_every, KEY_INTEGER, CHANGES_HOST), .derived = "about 100 rows per run",
     .least = 1, .most = MOST_PRESENTATIONS, .meaning = "Presentations between rows of /trace."},
    {KEY(record.evaluate_every, KEY_INTEGER, CHANGES_HOST), .fallback = "0",
     .most = MOST_PRESENTATIONS,
     .meaning = "Presentations between full evaluations of the metrics; 0 only at the end."},
    {KEY(record.snapshots, KEY_INTEGERS, CHANGES_HOST), .fallback = "[]",
     .most = MOST_PRESENTATIONS, .meaning = "Presentation counts at which to keep the weights."},
    {KEY(record.snapshot_every, KEY_INTEGER, CHANGES_HOST), .fallback = "0",
     .most = MOST_PRESENTATIONS, .meaning = "Presentations between further snapshots; 0 for none."},
    {KEY(record.winners, KEY_BOOLEAN, CHANGES_HOST), .need = NEED_MAP, .fallback = "false",
     .meaning = "Keep a map's input and winner at every presentation, for a test bench."},
    {KEY(host.transport, KEY_CHOICE, CHANGES_HOST), .need = NEED_MAP, .fallback = "auto",
     .words = WORDS("auto", "faithful", "collective"), .per_launch = true,
     .meaning = "Whether ranks find a winner by the simulated search or by one reduction; auto "
                "takes the search only where machine.pns is unset."},
    {KEY(host.isa, KEY_CHOICE, CHANGES_HOST), .fallback = "auto",
     .words = WORDS("auto", "plain", "baseline", "avx2", "avx512", "avx512icl"), .per_launch = true,
     .meaning = "The kernels' instruction set; baseline is SSE2 or NEON, and avx512icl "
                "adds the VNNI and VPOPCNTDQ of Ice Lake and Zen 4."},
    {0},
};
