/* The keys of `kohonen.stop` and `backprop.stop`. Each target has the name of a metric. */
#ifndef CONFIG_SECTIONS_STOP_H
#define CONFIG_SECTIONS_STOP_H

#include "config/key.h"

typedef enum { ROWS_TRAINING, ROWS_VALIDATION, ROWS_TEST, ROW_SETS } RowSet;

typedef struct {
    double accuracy, rms_error, quantization_error, topographic_error;
    int64_t every;
    RowSet rows;
} StopConfig;

/* clang-format off */
#define STOP_ERROR_KEY(field, largest)                                                           \
    {KEY(field, KEY_REAL, CHANGES_LEARNING), .derived = "no target", .most = (largest),          \
     .is_target = true, .meaning = "Stop once this error, and any other target, is reached."}

/* The keys that every such section has. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is part of a name */
#define STOP_KEYS(stop)                                                                          \
    {KEY(stop.accuracy, KEY_REAL, CHANGES_LEARNING), .derived = "no target", .most = 1,          \
     .is_target = true,                                                                          \
     .meaning = "Stop once this accuracy, and any other target, is reached."},                   \
    {KEY(stop.every, KEY_INTEGER, CHANGES_LEARNING), .derived = "an epoch, if there is a target",\
     .least = 1, .most = MOST_PRESENTATIONS,                                                     \
     .meaning = "Presentations between checks. Without a target, checks only record the curve."},\
    {KEY(stop.rows, KEY_CHOICE, CHANGES_LEARNING), .need = NEED_CHECKS,                          \
     .derived = "validation if there are such rows, else test, else training",                   \
     .words = WORDS("training", "validation", "test"),                                           \
     .meaning = "The rows that a check measures."}
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
