#include "base/tensor.h"

#include <string.h>

void tensor_add(TensorList *list, Tensor tensor) {
    Tensor *added = arena_alloc(list->arena, 1, sizeof *added);
    if (!added || !tensor.path)
        return;
    *added = tensor;
    added->next = NULL;
    *(list->last ? &list->last->next : &list->first) = added;
    list->last = added;
}

Tensor *tensor_find(const TensorList *list, const char *path) {
    Tensor *tensor = list->first;
    while (tensor && strcmp(tensor->path, path) != 0)
        tensor = tensor->next;
    return tensor;
}

bool tensor_is_weights(const Tensor *tensor) {
    return strncmp(tensor->path, "weights/", strlen("weights/")) == 0;
}

void tensor_get(const Tensor *tensor, Range local_rows, void *values) {
    const int64_t row_bytes = tensor_row_bytes(tensor);
    if (local_rows.count == 0)
        return;
    if (tensor->memory)
        memcpy(values, (const char *)tensor->memory + local_rows.first * row_bytes,
               (size_t)(local_rows.count * row_bytes));
    else
        tensor->get(tensor, local_rows, values);
}

void tensor_put(const Tensor *tensor, Range local_rows, const void *values) {
    const int64_t row_bytes = tensor_row_bytes(tensor);
    if (local_rows.count == 0)
        return;
    if (tensor->memory)
        memcpy((char *)tensor->memory + local_rows.first * row_bytes, values,
               (size_t)(local_rows.count * row_bytes));
    else
        tensor->put(tensor, local_rows, values);
}
