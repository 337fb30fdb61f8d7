/* Each model has a `stop` section with these keys. Each target has the name of a metric. */
#ifndef CONFIG_SECTIONS_STOP_H
#define CONFIG_SECTIONS_STOP_H

#include "config/key.h"

typedef enum { ROWS_TRAINING, ROWS_VALIDATION, ROWS_TEST, ROW_SETS } RowSet;

typedef struct {
    double accuracy, balanced_accuracy, rms_error, quantization_error, topographic_error;
    int64_t every;
    RowSet rows;
} StopConfig;

/* clang-format off */
#define STOP_ERROR_KEY(field, largest)                                                             \
    {KEY(field, KEY_REAL, CHANGES_LEARNING), .derived = "no target", .most = (largest),            \
     .is_target = true,                                                                            \
     .meaning = "Stop when the error is this low and every other target is met."}

/* Every such section has these keys. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is part of a name */
#define STOP_KEYS(stop)                                                                            \
    {KEY(stop.accuracy, KEY_REAL, CHANGES_LEARNING), .derived = "no target", .most = 1,            \
     .is_target = true,                                                                            \
     .meaning = "Stop when the accuracy is this high and every other target is met."},             \
    {KEY(stop.balanced_accuracy, KEY_REAL, CHANGES_LEARNING), .derived = "no target", .most = 1,   \
     .is_target = true,                                                                            \
     .meaning = "Stop when the mean recall of the classes is this high and every other target "    \
                "is met."},                                                                        \
    {KEY(stop.every, KEY_INTEGER, CHANGES_LEARNING),                                               \
     .derived = "one epoch, if there is a target; 8 in a sweep without `stop` keys",               \
     .least = 1, .most = MOST_PRESENTATIONS,                                                       \
     .meaning = "The number of presentations between checks of the targets. "                      \
                "Without a target, the checks only record the learning curve."},                   \
    {KEY(stop.rows, KEY_CHOICE, CHANGES_LEARNING), .need = NEED_CHECKS,                            \
     .derived = "the first that exists of validation, test and training",                          \
     .words = WORDS("training", "validation", "test"),                                             \
     .meaning = "The rows on which a check measures the network."}
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
