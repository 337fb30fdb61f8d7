#include "models/confusion.h"

#include "models/common.h"

static void get_recall(const Tensor *tensor, Range classes, void *values) {
    const Confusion *confusion = tensor->owner;
    double *recall = values;
    for (int64_t wanted = classes.first; wanted < range_end(classes); wanted++) {
        const int64_t *answers = confusion->rows + wanted * (confusion->classes + 1);
        int64_t rows = 0;
        for (int64_t answer = 0; answer <= confusion->classes; answer++)
            rows += answers[answer];
        *recall++ = share_of(answers[wanted], rows);
    }
}

void confusion_list(const Confusion *confusion, const char *group, TensorList *list) {
    Tensor matrix = counts_tensor(arena_format(list->arena, "%s/confusion", group), "rows",
                                  confusion->classes, confusion->rows);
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
