#include "models/model.h"

const ModelKind *model_kind(const Config *config) {
    static const ModelKind *const kinds[] = {[MODEL_KOHONEN] = &kohonen_model,
                                             [MODEL_BACKPROP] = &backprop_model,
                                             [MODEL_CATEGORY] = &category_model};
    return kinds[config->model];
}
