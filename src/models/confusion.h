/* A confusion matrix: how many rows of each class a network gave each answer. */
#ifndef MODELS_CONFUSION_H
#define MODELS_CONFUSION_H

#include "base/tensor.h"

typedef struct {
    int64_t classes; /* 0 where nothing is counted */
    int64_t *rows;   /* [classes][classes + 1]; the last column is for no answer */
} Confusion;

static inline int64_t confusion_cells(Confusion confusion) {
    return confusion.classes * (confusion.classes + 1);
}

/* A row without a known class is left out. A negative answer is none. */
static inline void confusion_count(Confusion confusion, int64_t wanted, int64_t answer) {
    if (wanted >= 0 && wanted < confusion.classes)
        confusion
            .rows[wanted * (confusion.classes + 1) + (answer < 0 ? confusion.classes : answer)]++;
}

/* Lists the matrix and each class's recall as reports in this group of the result file. */
void confusion_list(const Confusion *confusion, const char *group, TensorList *list);

#endif
