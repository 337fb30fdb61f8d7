#include "config/config.h"

const Key category_keys[] = {
    {KEY(category.inputs, KEY_CHOICE, CHANGES_LEARNING), .fallback = "normalized",
     .words = WORDS("normalized", "bipolar"),
     .meaning = "Rows scaled to unit length, or binary rows with one-bit weights."},
    {KEY(category.format, KEY_FORMAT, CHANGES_LEARNING), .need = NEED_NORMALIZED_INPUTS,
     .derived = "float; U0.8 where data.scale is none",
     .meaning = "The number format of normalized inputs and weights."},
    {KEY(category.adjust, KEY_CHOICE, CHANGES_LEARNING), .fallback = "threshold",
     .words = WORDS("threshold", "length"),
     .meaning = "How a region shrinks: thesis equation 6.6, or 6.4 with its division."},
    {KEY(category.threshold, KEY_REAL, CHANGES_LEARNING), .fallback = "0.7", .least = -1, .most = 1,
     .meaning = "A new prototype's threshold, as a cosine."},
    {KEY(category.prototypes_per_pn, KEY_INTEGER, CHANGES_LEARNING), .derived = "no limit",
     .least = 1, .most = 2e9, .meaning = "The most prototypes that one PN can hold."},
    {0},
};
