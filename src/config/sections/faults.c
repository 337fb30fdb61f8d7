#include "config/config.h"

const Key fault_keys[] = {
    {KEY(faults.pns, KEY_PARTS, CHANGES_PRICE), .fallback = "0", .most = MOST_PNS,
     .meaning = "The PNs that die. Their routers still work."},
    {KEY(faults.chips, KEY_PARTS, CHANGES_PRICE), .fallback = "0", .most = MOST_PNS,
     .meaning = "The chips that die, with their routers. A share takes the sequencer's chip last."},
    {KEY(faults.links, KEY_PARTS, CHANGES_PRICE), .fallback = "0", .most = INT32_MAX,
     .meaning = "The links between chips that die, or on a single chip those between PNs. Each "
                "dies in both directions."},
    {KEY(faults.defects_per_cm2, KEY_REAL, CHANGES_PRICE), .fallback = "0", .most = 1e9,
     .meaning = "The density of defects, each of which kills the PN that it lies in."},
    {KEY(faults.seed, KEY_INTEGER, CHANGES_PRICE), .need = NEED_FAULTS, .derived = "the run's seed",
     .most = 0x1p53, .meaning = "The seed from which faults are drawn."},
    {KEY(faults.at, KEY_INTEGER, CHANGES_PRICE), .need = NEED_DEAD_PARTS, .fallback = "0",
     .most = MOST_PRESENTATIONS, .words = WORDS("end"),
     .meaning = "The number of presentations after which the parts die. With `end`, they die after "
                "training and before the metrics."},
    {KEY(faults.remap, KEY_BOOLEAN, CHANGES_PRICE), .need = NEED_DEAD_PARTS,
     .derived = "true if faults.at is 0",
     .meaning = "Whether nodes are placed on the living PNs alone. Otherwise the nodes of dead PNs "
                "are lost, which also changes what is learned."},
    {KEY(faults.lost_messages, KEY_REAL, CHANGES_LEARNING), .need = NEED_WEIGHT_MESSAGES,
     .fallback = "0", .most = 1, .takes_share = true,
     .meaning = "The share of back propagation's `weight` messages that never arrive."},
    {0},
};
