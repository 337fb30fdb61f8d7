#include "models/confusion.h"

#include <string.h>

#include "models/common.h"

enum { MOST_MATRIX_CLASSES = 1024 };

Status confusion_create(const Schema *schema, bool wants_matrix, Arena *arena,
                        Confusion *confusion) {
    const int64_t classes = schema->classes.count ? schema->classes.count : schema->targets.count;
    const bool has_matrix = wants_matrix && is_between(classes, 1, MOST_MATRIX_CLASSES);
    const int64_t length = 3 * classes + (has_matrix ? classes * (classes + 1) : 0);
    int64_t *counts;
    TRY(ARENA_NEW(arena, counts, length));
    *confusion = (Confusion){.classes = classes,
                             .counts = counts,
                             .length = length,
                             .wanted = counts,
                             .right = counts + classes,
                             .answered = counts + 2 * classes,
                             .matrix = has_matrix ? counts + 3 * classes : NULL};
    return PNSIM_OK;
}

void confusion_clear(Confusion *confusion) {
    memset(confusion->counts, 0, (size_t)confusion->length * sizeof *confusion->counts);
}

void confusion_count(Confusion *confusion, int64_t wanted, int64_t answer) {
    const int64_t classes = confusion->classes;
    if (!is_between(wanted, 0, classes - 1))
        return;
    confusion->wanted[wanted]++;
    confusion->right[wanted] += answer == wanted;
    if (answer >= 0)
        confusion->answered[answer]++;
    if (confusion->matrix)
        confusion->matrix[wanted * (classes + 1) + (answer < 0 ? classes : answer)]++;
}

void confusion_add_up(Confusion *confusion, Transport *transport) {
    transport_reduce(transport, REDUCE_SUM, confusion->counts, confusion->length);
}

int64_t confusion_right_rows(const Confusion *confusion) {
    int64_t right = 0;
    for (int64_t number = 0; number < confusion->classes; number++)
        right += confusion->right[number];
    return right;
}

static double recall_of(const Confusion *confusion, int64_t number) {
    return share_of(confusion->right[number], confusion->wanted[number]);
}

void confusion_report(const Confusion *confusion, const Rows *rows, Summary *metrics) {
    int64_t occurring = rows->unseen_classes;
    double recalls = 0;
    for (int64_t number = 0; number < confusion->classes; number++) {
        if (confusion->wanted[number] == 0)
            continue;
        occurring++;
        recalls += recall_of(confusion, number);
    }
    summary_real(
        metrics, "accuracy",
        share_of(confusion_right_rows(confusion), rows->labels ? rows->labelled : rows->count));
    summary_real(metrics, "balanced_accuracy", occurring > 0 ? recalls / (double)occurring : NAN);
}

bool confusion_answers_one_class(const Confusion *confusion, int64_t *answer) {
    int64_t occurring = 0, answered = 0;
    *answer = -1;
    for (int64_t number = 0; number < confusion->classes; number++) {
        occurring += confusion->wanted[number] > 0;
        answered += confusion->answered[number] > 0;
        *answer = confusion->answered[number] > 0 ? number : *answer;
    }
    return occurring > 1 && answered <= 1;
}

static void get_recall(const Tensor *tensor, Range classes, void *values) {
    for (int64_t i = 0; i < classes.count; i++)
        ((double *)values)[i] = recall_of(tensor->owner, classes.first + i);
}

void confusion_list(const Confusion *confusion, const char *group, TensorList *list) {
    Tensor matrix = counts_tensor(arena_format(list->arena, "%s/confusion", group), "rows",
                                  confusion->classes, confusion->matrix);
    matrix.columns = confusion->classes + 1;
    matrix.derived = true;
    tensor_add(list, matrix);
    tensor_add(list, (Tensor){.path = arena_format(list->arena, "%s/recall", group),
                              .unit = "share of rows",
                              .element = ELEMENT_DOUBLE,
                              .rows = confusion->classes,
                              .derived = true,
                              .get = get_recall,
                              .owner = (void *)confusion});
}
