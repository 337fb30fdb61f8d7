#include "models/model.h"

const ModelKind *model_kind(const Config *config) {
    static const ModelKind *const kinds[] = {[MODEL_KOHONEN] = &kohonen_model,
                                             [MODEL_BACKPROP] = &backprop_model,
                                             [MODEL_CATEGORY] = &category_model};
    return kinds[config->model];
}

Status model_refuse_tiles(const Config *config) {
    if (config->machine.placement != PLACEMENT_TILES)
        return PNSIM_OK;
    return CONFIG_INVALID(config, &config->machine.placement, "only a map can be cut into tiles");
}
