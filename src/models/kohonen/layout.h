/* A map as its config describes it to files, plots and studies. See ModelKind for each function. */
#ifndef MODELS_KOHONEN_LAYOUT_H
#define MODELS_KOHONEN_LAYOUT_H

#include "models/model.h"

const char *kohonen_name(const Config *config, const Schema *schema, Arena *arena);
WeightLayout kohonen_layout(const Config *config);
void kohonen_take_shape(Config *config, WeightShape shape);
void kohonen_rescale(const Config *config, Rescaling input, double *weights);
Status kohonen_drawing(Config *config, const Schema *schema, Summary *geometry,
                       const Drawing **drawing);

#endif
