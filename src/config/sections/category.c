#include "config/config.h"

const Key category_keys[] = {
    {KEY(category.inputs, KEY_CHOICE, CHANGES_LEARNING), .fallback = "normalized",
     .words = WORDS("normalized", "bipolar"),
     .meaning = "With `normalized`, each row is scaled to unit length. With `bipolar`, inputs and "
                "weights have one bit each."},
    {KEY(category.format, KEY_FORMAT, CHANGES_LEARNING), .need = NEED_NORMALIZED_INPUTS,
     .derived = "float; U0.8 if data.scale is none",
     .meaning = "The number format of normalized inputs and weights."},
    {KEY(category.adjust, KEY_CHOICE, CHANGES_LEARNING), .fallback = "threshold",
     .words = WORDS("threshold", "length"),
     .meaning = "How a prototype's region shrinks: by raising its threshold (thesis equation 6.6), "
                "or by reducing its length, which needs a division (equation 6.4)."},
    {KEY(category.threshold, KEY_REAL, CHANGES_LEARNING), .fallback = "0.7", .least = -1, .most = 1,
     .meaning = "The firing threshold of a new prototype, as a cosine."},
    {KEY(category.prototypes_per_pn, KEY_INTEGER, CHANGES_LEARNING), .derived = "no limit",
     .least = 1, .most = 2e9,
     .meaning = "The largest number of prototypes that one PN can hold. If it is set, the number "
                "of PNs can change what is learned."},
    STOP_KEYS(category.stop),
    {0},
};
