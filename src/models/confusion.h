/* A confusion counts a network's answers to the rows of each class, and gives the accuracies. */
#ifndef MODELS_CONFUSION_H
#define MODELS_CONFUSION_H

#include "base/rows.h"
#include "base/summary.h"
#include "base/tensor.h"
#include "transport/transport.h"

typedef struct {
    int64_t classes;
    int64_t *counts, length;            /* one block, of which the arrays below are parts */
    int64_t *wanted, *right, *answered; /* [classes]: rows that have it, get it rightly, get it */
    int64_t *matrix; /* [classes][classes + 1], the last column for no answer; or NULL */
} Confusion;

/* Too many classes get no matrix. Without labels, each target may stand for a class. */
Status confusion_create(const Schema *schema, bool wants_matrix, Arena *arena,
                        Confusion *confusion);

void confusion_clear(Confusion *confusion);

/* A row without a known class is left out. A negative answer is none. */
void confusion_count(Confusion *confusion, int64_t wanted, int64_t answer);

/* Ranks that have counted different rows call this together. */
void confusion_add_up(Confusion *confusion, Transport *transport);

int64_t confusion_right_rows(const Confusion *confusion);

/* Adds `accuracy` and `balanced_accuracy`. A class that training never saw is always missed. */
void confusion_report(const Confusion *confusion, const Rows *rows, Summary *metrics);

/*
 * Says whether the rows have several classes, but the answers name one at most. `answer` then gets
 * that class, or -1 if no row had an answer.
 */
bool confusion_answers_one_class(const Confusion *confusion, int64_t *answer);

/* Lists the matrix and each class's recall as reports in this group of the result file. */
void confusion_list(const Confusion *confusion, const char *group, TensorList *list);

#endif
